// Passes Pi's events to the hook dispatcher, and carries out its answers.
import { randomUUID } from "node:crypto";
import { DELEGATE } from "./agents.mjs";
import { dispatcher, overwrite } from "./shim.mjs";

export function tell(ctx, message) {
  ctx.hasUI ? ctx.ui.notify(message, "warning") : console.error(message);
}

function isApproved(ctx, tool, input, question) {
  return ctx.ui.confirm(`Allow this ${tool} call?`, `${input.command ?? input.path ?? JSON.stringify(input)}\n\n${question}`);
}

/** In the child that runs an `agent`, only tool calls reach the hooks, as part of the parent's session. */
export function addHooks(pi, bundle, agent) {
  const dispatch = dispatcher(bundle);
  let turn;

  function ask(event, ctx, fields) {
    const session = ctx.sessionManager;
    const identity = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), ...agent };
    const payload = { ...identity, cwd: ctx.cwd, turn_id: turn, ...fields };
    return dispatch(event, payload, (message) => tell(ctx, message), fields.tool_name);
  }

  const said = new Map(); // Pi has no way to add context before a call, so it waits for the result.
  const call = ({ toolName, toolCallId, input }) => ({
    tool_name: toolName.startsWith(`${DELEGATE}_`) && "subagent_type" in input ? DELEGATE : toolName,
    tool_input: input,
    tool_use_id: toolCallId,
  });

  pi.on("tool_call", async (event, ctx) => {
    const { deny, ask: question, context, rewrite } = await ask("PreToolUse", ctx, { ...call(event), has_ui: ctx.hasUI });
    if (deny) return { block: true, reason: deny };
    if (question && !(await isApproved(ctx, event.toolName, rewrite ?? event.input, question))) {
      return { block: true, reason: `The user did not approve this call. ${question}` };
    }
    if (rewrite) overwrite(event.input, rewrite);
    if (context) said.set(event.toolCallId, context);
  });

  pi.on("tool_result", async (event, ctx) => {
    const result = { tool_response: event.content.filter(({ type }) => type === "text"), is_error: event.isError };
    const { deny, context, output } = await ask("PostToolUse", ctx, { ...call(event), ...result });
    const text = [said.get(event.toolCallId), deny, context].filter(Boolean).join("\n\n");
    said.delete(event.toolCallId);
    if (output) return { content: [{ type: "text", text: [output, text].filter(Boolean).join("\n\n") }] };
    if (text) return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent };
  });

  if (agent) return;
  const notes = [];
  const message = (content) => ({ customType: `harnessc-${bundle.pack}`, content, display: false });
  let wasSentBack = false;
  let lastText = "";

  // Pi's shell and its agents inherit this process's environment.
  const replaced = new Map();
  async function start(ctx, source) {
    const { context, variables = {} } = await ask("SessionStart", ctx, { source });
    for (const name of Object.keys(variables)) if (!replaced.has(name)) replaced.set(name, process.env[name]);
    Object.assign(process.env, variables);
    return context;
  }

  function restoreVariables() {
    for (const [name, value] of replaced) value === undefined ? delete process.env[name] : (process.env[name] = value);
    replaced.clear();
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    if (reason === "reload") return;
    // `pi --continue` also gives the reason "startup".
    const hasHistory = ctx.sessionManager.getEntries().some(({ type }) => type === "message");
    const source = hasHistory ? "resume" : reason === "new" ? "clear" : "startup";
    notes.push(await start(ctx, source));
  });

  pi.on("input", async ({ text }, ctx) => {
    turn = randomUUID();
    wasSentBack = false;
    const { deny, context } = await ask("UserPromptSubmit", ctx, { prompt: text });
    if (deny) {
      tell(ctx, deny);
      return { action: "handled" };
    }
    notes.push(context);
  });

  pi.on("before_agent_start", () => {
    const text = notes.splice(0).filter(Boolean).join("\n\n");
    if (text) return { message: message(text) };
  });

  pi.on("message_end", ({ message: { role, content } }) => {
    if (role === "assistant") lastText = content.map((block) => block.text ?? "").join("");
  });

  pi.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome !== "completed") return;
    const { deny } = await ask("Stop", ctx, { stop_hook_active: wasSentBack, last_assistant_message: lastText });
    wasSentBack = Boolean(deny);
    if (deny) return { entries: [...entries, { type: "custom_message", ...message(deny) }], continue: true };
  });

  pi.on("session_before_compact", async ({ reason, customInstructions }, ctx) => {
    const fields = { trigger: reason === "manual" ? "manual" : "auto", custom_instructions: customInstructions };
    const { deny } = await ask("PreCompact", ctx, fields);
    if (!deny) return;
    tell(ctx, deny);
    return { cancel: true };
  });

  pi.on("session_compact", async (_, ctx) => {
    const context = await start(ctx, "compact");
    if (context) pi.sendMessage(message(context), { triggerTurn: false });
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason === "reload") return;
    await ask("SessionEnd", ctx, { reason: { new: "clear", resume: "resume" }[reason] ?? "other" });
    restoreVariables();
  });
}
