// Completes OpenCode's configuration with what is known only where the bundle runs.
import { expand, knownPaths, mapStrings } from "./shim.mjs";

const BY_STRICTNESS = ["allow", "ask", "deny"];
const QUESTIONS = "bash**"; // It matches `bash`, and is nobody else's key.

export function configure(config, bundle, directory, worktree) {
  const project = worktree === "/" ? directory : worktree;
  // Relative paths in `instructions` start at the project, not at the config file.
  if (bundle.context) config.instructions = [...(config.instructions ?? []), bundle.path(bundle.context)];
  for (const name of bundle.servers.filter((each) => config.mcp?.[each])) {
    const keep = (variable, fallback) => (fallback === undefined ? `\${${variable}}` : undefined);
    config.mcp[name] = mapStrings(config.mcp[name], (text) => expand(text, knownPaths(bundle, project), { keep }));
  }
  const user = asMap(config.permission ?? {});
  for (const name of bundle.agents) {
    const rules = config.agent?.[name]?.permission ?? {};
    for (const key of ["read", "edit"].filter((each) => project !== worktree && typeof rules[each] === "object")) {
      rules[key] = below(project, rules[key]);
    }
    if (rules.external_directory === "ask") {
      const theirs = asMap(user.external_directory ?? {});
      rules.external_directory = { "*": "ask", [`${bundle.path(bundle.skills)}/*`]: "allow", ...theirs };
    }
    for (const key of Object.keys(rules).filter((each) => each !== "*" && each !== "external_directory")) {
      const theirs = Object.entries(user).flatMap(([k, v]) => (matches(k, key) ? Object.entries(asMap(v)) : []));
      if (theirs.length && rules[key] !== "deny") rules[key] = narrowed(asMap(rules[key]), theirs);
    }
    // A whole server was allowed, and the user has rules for single tools of it.
    const servers = Object.keys(rules).filter((key) => key.endsWith("_*") && rules[key] !== "deny");
    for (const [key, action] of Object.entries(user)) {
      if (!(key in rules) && action !== "allow" && servers.some((server) => matches(server, key))) rules[key] = action;
    }
  }
}

/**
 * Has OpenCode ask about these commands, which a plugin cannot do for itself. The last match wins, so the user's denials
 * are repeated after ours. Returns whether an agent is then asked: where that cannot be arranged, the hook denies.
 */
export function addQuestions(config, commands) {
  const { [QUESTIONS]: earlier = {}, ...user } = asMap(config.permission ?? {});
  const theirs = forShell(user);
  const start = theirs.findIndex(([, action]) => action === "deny");
  const denials = start < 0 ? [] : theirs.slice(start);
  if (!commands.length || denials.some(([, action]) => action !== "deny")) return () => false;
  const patterns = [...Object.keys(earlier), ...commands.map((command) => `${command} *`)];
  const asked = patterns.filter((pattern) => !denials.some(([denied]) => denied === pattern));
  config.permission = { ...user, [QUESTIONS]: Object.fromEntries([...asked.map((each) => [each, "ask"]), ...denials]) };
  return (agent) => !forShell(asMap(config.agent?.[agent]?.permission ?? {})).length;
}

function forShell(rules) {
  return Object.entries(rules).flatMap(([key, rule]) => (matches(key, "bash") ? Object.entries(asMap(rule)) : []));
}

// Outside a git repository, OpenCode matches a file's path from the root of the disk.
function below(project, rule) {
  const placed = (pattern) => (pattern.startsWith("*") ? pattern : `${project.slice(1)}/${pattern}`);
  return Object.fromEntries(Object.entries(rule).map(([pattern, action]) => [placed(pattern), action]));
}

/**
 * An agent's rules come after the user's, so `bash: allow`, which only means that the agent has the tool, would undo
 * the user's `bash: ask`. This puts the user's rules back, inside what the agent has.
 */
function narrowed(own, theirs) {
  const start = theirs.findLastIndex(([pattern]) => pattern === "*");
  const special = theirs.slice(start + 1);
  const hasAll = own["*"] === "allow";
  // Two patterns cannot be intersected, so an agent with a scope asks wherever the user might want to be asked.
  const mayAsk = !hasAll && special.some(([, action]) => action === "ask");
  const usual = stricter(theirs[start]?.[1] ?? "allow", mayAsk ? "ask" : "allow");
  const [general, ...scoped] = Object.entries(own).map(([pattern, action]) => [pattern, stricter(action, usual)]);
  const denials = special.filter(([, action]) => action === "deny");
  const rules = {};
  for (const [pattern, action] of [general, ...(hasAll ? special : []), ...scoped, ...denials]) {
    delete rules[pattern];
    rules[pattern] = action;
  }
  return rules;
}

function stricter(one, other) {
  return BY_STRICTNESS.indexOf(one) > BY_STRICTNESS.indexOf(other) ? one : other;
}

function asMap(rule) {
  return typeof rule === "string" ? { "*": rule } : rule;
}

function matches(wildcard, name) {
  const pattern = wildcard.replace(/[^\w*?]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${pattern}$`).test(name);
}
