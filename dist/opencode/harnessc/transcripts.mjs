// OpenCode keeps a session in a database, and a pack's own hooks expect a file in Claude Code's format.
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One file for each session, in a private folder that is deleted when OpenCode ends. */
export function transcripts(isWanted) {
  let folder;
  const discard = () => folder && rmSync(folder, { recursive: true, force: true });

  function path(sessionId) {
    if (!isWanted) return undefined;
    try {
      if (!folder) process.once("exit", discard);
      folder ??= mkdtempSync(join(tmpdir(), "harnessc-transcripts-"));
      return join(folder, `${encodeURIComponent(sessionId)}.jsonl`);
    } catch {
      isWanted = false;
    }
  }

  function add({ isMain, identity: { session_id: sessionId } }, role, content) {
    const file = isMain && path(sessionId);
    if (!file) return;
    const line = { type: role, sessionId, timestamp: new Date().toISOString(), message: { role, content } };
    try {
      appendFileSync(file, `${JSON.stringify(line)}\n`, { mode: 0o600 });
    } catch {
      isWanted = false; // The hooks still run, without a transcript.
    }
  }

  return { path, add, discard };
}
