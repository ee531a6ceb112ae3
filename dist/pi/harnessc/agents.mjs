// Pi has no subagents. This tool runs one of the pack's agents as a child Pi, with its prompt and only its tools.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const DELEGATE = "delegate";
const IDENTITY = "HARNESSC_PI_AGENT";
// A child inherits no flag by itself. Without these it would lose the parent's guards, or regain what was turned off.
const SWITCHES = new Set(
  "--no-extensions -ne --no-mcp --no-skills -ns --no-context-files -nc --offline".split(" "),
);
const PATH_FLAGS = new Set(["--extension", "-e", "--skill"]);
const EXCLUDE_FLAGS = new Set(["--exclude-tools", "-xt"]);

/** In a child, who it is, in the words of a hook's payload. */
export function callingAgent() {
  return process.env[IDENTITY] ? JSON.parse(process.env[IDENTITY]) : undefined;
}

export function addAgents(pi, bundle, host, attempt) {
  const loaded = bundle.agents.map((path) => attempt(path, () => read(bundle.path(path), host)));
  const agents = new Map(loaded.filter(Boolean).map((agent) => [agent.name, agent]));
  if (!agents.size) return;
  const list = [...agents.values()].map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, " ")}`);
  pi.registerTool({
    name: `${DELEGATE}_${bundle.pack.replaceAll("-", "_")}`.slice(0, 64),
    label: "Delegate",
    description:
      "Hand a task to an agent, which works in a context of its own and returns one final message. " +
      `Calls in one batch run in parallel. The agents:\n${list.join("\n")}`,
    promptSnippet: `Hand a task to one of the agents of ${bundle.pack}`,
    parameters: {
      type: "object",
      required: ["subagent_type", "prompt"],
      properties: {
        subagent_type: { type: "string", description: "The agent's name" },
        prompt: { type: "string", description: "The whole task; the agent sees nothing of this conversation" },
      },
    },
    async execute(_id, { subagent_type: name, prompt }, signal, onUpdate, ctx) {
      if (!agents.has(name)) throw new Error(`There is no agent '${name}'. There are: ${[...agents.keys()].join(", ")}`);
      const result = (text) => ({ content: [{ type: "text", text }], details: { agent: name } });
      const report = (text) => onUpdate?.(result(text));
      return result(await delegate(agents.get(name), prompt, { ctx, signal, report, stub: host.stub }));
    },
  });
}

// A header that cannot be understood must not come to mean "every tool".
function read(path, host) {
  const { frontmatter, body } = host.parseFrontmatter(readFileSync(path, "utf8"));
  const { name, description = "", tools, disallowedTools = [], model, ...unknown } = frontmatter;
  if (typeof name !== "string" || typeof description !== "string") throw new Error("it needs a name and a description");
  if (Object.keys(unknown).length) throw new Error(`unknown key '${Object.keys(unknown)[0]}'`);
  if (![tools === undefined ? [] : tools, disallowedTools].every(Array.isArray)) throw new Error("tools must be a list");
  return { name, description, tools, disallowedTools, model, prompt: body || description };
}

async function delegate(agent, task, { ctx, signal, report, stub }) {
  const folder = mkdtempSync(join(tmpdir(), "harnessc-agent-"));
  try {
    writeFileSync(join(folder, "prompt.md"), agent.prompt);
    const args = ["--mode", "json", "--print", "--no-session", "--system-prompt", join(folder, "prompt.md")];
    args.push(...inheritedFlags(), "--extension", stub, ctx.isProjectTrusted() ? "--approve" : "--no-approve");
    args.push(...modelFlags(agent, ctx), ...toolFlags(agent));
    const identity = { session_id: ctx.sessionManager.getSessionId(), agent_id: randomUUID(), agent_type: agent.name };
    const env = { ...process.env, [IDENTITY]: JSON.stringify(identity) };
    // A compiled Pi is its own executable, and names a script that only it can see.
    const script = /^(\/\$bunfs|.:.~BUN)/.test(process.argv[1]) ? [] : [process.argv[1]];
    const child = spawn(process.execPath, [...script, ...args], { cwd: ctx.cwd, env, signal, windowsHide: true });
    // Pi would read a task that starts with "/" as a command.
    child.stdin.on("error", () => {}).end(`Task: ${task}`);
    return await finalMessage(child, report);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function parentValues(flags) {
  return process.argv.flatMap((flag, at) => (flags.has(flag) ? [[flag, process.argv[at + 1]]] : []));
}

function inheritedFlags() {
  const paths = parentValues(PATH_FLAGS).map(([flag, path]) => [flag, existsSync(path) ? resolve(path) : path]);
  return [...process.argv.filter((flag) => SWITCHES.has(flag)), ...paths.flat()];
}

function modelFlags({ model }, ctx) {
  const key = parentValues(new Set(["--api-key"])).flat();
  if (model) return ["--model", model, ...(model.startsWith(`${ctx.model.provider}/`) ? key : [])];
  const thinking = ctx.thinkingLevel ? ["--thinking", ctx.thinkingLevel] : [];
  return ["--model", `${ctx.model.provider}/${ctx.model.id}`, ...thinking, ...key];
}

function toolFlags({ tools, disallowedTools }) {
  const excluded = [...disallowedTools, ...parentValues(EXCLUDE_FLAGS).map(([, names]) => names)];
  const flags = excluded.length ? ["--exclude-tools", excluded.join(",")] : [];
  if (!tools) return [...flags, "--tools", "+grep,+find,+ls"];
  // `--tools` leaves MCP tools reachable unless it names one.
  if (!tools.some((tool) => tool.startsWith("mcp__"))) flags.push("--no-mcp");
  return [...flags, ...(tools.length ? ["--tools", tools.join(",")] : ["--no-tools"])];
}

function finalMessage(child, report) {
  return new Promise((done, fail) => {
    let last;
    let errors = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (errors = (errors + text).slice(-2000)));
    createInterface({ input: child.stdout }).on("line", (line) => {
      const event = parsed(line);
      if (event?.type === "message_end" && event.message.role === "assistant") last = event.message;
      if (event?.type === "tool_execution_start") report(`${event.toolName} ${JSON.stringify(event.args).slice(0, 200)}`);
    });
    child.on("error", fail).on("close", (code) => {
      if (code !== 0 || !last || ["error", "aborted"].includes(last.stopReason)) {
        return fail(new Error(`The agent failed: ${last?.errorMessage || errors.trim() || `exit code ${code}`}`));
      }
      done(last.content.map((block) => block.text ?? "").join("") || "(The agent said nothing.)");
    });
  });
}

function parsed(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined; // Another extension wrote to stdout.
  }
}
