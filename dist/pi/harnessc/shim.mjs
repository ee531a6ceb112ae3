// What the shims for OpenCode and Pi share. It decides nothing: hooks are run by the Python beside it.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const HERE = dirname(fileURLToPath(import.meta.url));
const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^${}]*))?\}/g;

/** The settings in shim.json, and `path`, which finds a file of the bundle wherever the bundle now lies. */
export function loadBundle() {
  const settings = JSON.parse(readFileSync(resolve(HERE, "shim.json"), "utf8"));
  if (settings.version !== 1) throw new Error(`shim.json has version ${settings.version}, and this shim reads 1`);
  return { ...settings, path: (relative) => resolve(HERE, settings.base, relative) };
}

/** Asks the dispatcher about an event. If it cannot answer, `tell` hears of it once, and only `refusal` stops a call. */
export function dispatcher(bundle) {
  let hasWarned = false;
  return async (event, payload, tell, tool) => {
    const hook = bundle.hooks[event];
    if (!hook || (hook.tools.length && !hook.tools.includes(tool))) return {};
    try {
      const argv = [...bundle.interpreter, bundle.path(bundle.entry), event];
      const answer = JSON.parse((await run(argv, JSON.stringify(payload), hook.timeout)) || "{}");
      if (answer.notice) tell(answer.notice);
      return answer;
    } catch (error) {
      if (!hasWarned) tell(`The hooks of ${bundle.pack} did not run (${error.message}): see harnessc doctor`);
      hasWarned = true;
      return event === "PreToolUse" && bundle.refusal ? { deny: bundle.refusal } : {};
    }
  };
}

function run([program, ...args], input, seconds) {
  return new Promise((done, fail) => {
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const timer = setTimeout(() => {
      child.kill();
      fail(new Error(`no answer in ${seconds} s`));
    }, seconds * 1000);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", (error) => {
      clearTimeout(timer);
      fail(error);
    });
    child.on("close", (code) => {
      clearTimeout(timer);
      code === 0 ? done(output) : fail(new Error(`${program} exited with ${code}`));
    });
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Both harnesses keep the object that they passed in, so a rewritten input has to be copied into it. */
export function overwrite(input, rewrite) {
  for (const key of Object.keys(input)) delete input[key];
  Object.assign(input, rewrite);
}

/**
 * Expands `${NAME}` and `${NAME:-default}` in a server's setting, as Claude Code does.
 * `keep` may return text to stand for a variable, in place of its value; `escape` is applied to all other text.
 */
export function expand(text, paths, { keep = () => undefined, escape = (plain) => plain } = {}) {
  let result = "";
  let done = 0;
  for (const { 0: written, 1: name, 2: fallback, index } of text.matchAll(REFERENCE)) {
    const value = process.env[name] || undefined;
    const fixed = Object.hasOwn(paths, name) ? paths[name] : value === undefined ? fallback : undefined;
    result += escape(text.slice(done, index));
    result += fixed === undefined ? (keep(name, fallback) ?? escape(value ?? written)) : escape(fixed);
    done = index + written.length;
  }
  return result + escape(text.slice(done));
}

/** The folders that a server's settings may name. */
export function knownPaths(bundle, project) {
  return { CLAUDE_PLUGIN_ROOT: bundle.path(bundle.carried), CLAUDE_PROJECT_DIR: project };
}

/** Applies `change` to each string in JSON data. */
export function mapStrings(value, change) {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}
