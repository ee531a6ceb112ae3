// Gives Pi what a package cannot declare: hooks, always-on rules, MCP servers and agents.
import { readFileSync } from "node:fs";
import { addAgents, callingAgent } from "./agents.mjs";
import { addHooks, tell } from "./hooks.mjs";
import { expand, knownPaths, loadBundle, mapStrings } from "./shim.mjs";

export function extension(pi, host) {
  const bundle = loadBundle();
  if (!isFirstCopy(pi, bundle.pack)) return;
  const problems = [];
  const attempt = (what, step) => {
    try {
      return step();
    } catch (error) {
      problems.push(`${bundle.pack}: ${what} did not load: ${error.message}`);
    }
  };
  pi.on("session_start", (_, ctx) => problems.splice(0).forEach((problem) => tell(ctx, problem)));

  const agent = callingAgent();
  addHooks(pi, bundle, agent);
  attempt(bundle.context, () => addRules(pi, bundle));
  for (const [name, server] of Object.entries(bundle.servers)) {
    attempt(`the MCP server ${name}`, () => pi.registerMcpServer(name, resolved(server, bundle)));
  }
  if (!agent) addAgents(pi, bundle, host, attempt);
}

// A pack may be installed for both the user and the project, and Pi refuses to start if a tool is registered twice.
function isFirstCopy(pi, pack) {
  const claim = { isFirst: true };
  pi.events.emit(`harnessc:${pack}`, claim);
  pi.events.on(`harnessc:${pack}`, (later) => (later.isFirst = false));
  return claim.isFirst;
}

function addRules(pi, bundle) {
  const rules = bundle.context && readFileSync(bundle.path(bundle.context), "utf8").trim();
  const root = bundle.rootName && `${bundle.rootName} stands for the folder ${bundle.path(".")}`;
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    systemPromptOptions.sections[`rules_${bundle.pack}`] = [rules, root].filter(Boolean).join("\n\n");
  });
}

/**
 * Pi expands variables only in `env` and `headers`, where they are left to it. It knows no defaults there, also
 * expands a bare `$NAME`, and runs a value that starts with `!`; so all other text in those is escaped.
 */
function resolved({ env, headers, description, ...rest }, bundle) {
  const paths = knownPaths(bundle, process.cwd());
  const forPi = { keep: (name) => `\${${name}}`, escape: (text) => text.replace(/[$!]/g, "$$$&") };
  return {
    ...mapStrings(rest, (text) => expand(text, paths)),
    ...mapStrings({ ...(env && { env }), ...(headers && { headers }) }, (text) => expand(text, paths, forPi)),
    ...(description && { description }),
  };
}
