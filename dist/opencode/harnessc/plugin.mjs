// Passes OpenCode's events to the hook dispatcher, and carries out its answers.
import { addQuestions, configure } from "./config.mjs";
import { dispatcher, loadBundle, overwrite } from "./shim.mjs";
import { transcripts } from "./transcripts.mjs";

export async function plugin({ client, directory, worktree }) {
  const bundle = loadBundle();
  const dispatch = dispatcher(bundle);
  const transcript = transcripts(bundle.transcript);
  const sessions = new Map();
  const running = new Map(); // The tool calls that were let through and have not ended.
  const observing = new Map(); // For each session, the work on its events, which OpenCode does not wait for.
  let servers = [];
  let isAsked = () => false;

  function tell(message) {
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    if (process.argv.includes("run")) console.error(message);
  }

  // A tool hook gets only an id, and a subagent has a session of its own.
  async function describe(id, created) {
    const info = created ?? (await client.session.get({ path: { id } }).catch(() => ({}))).data;
    const parent = info?.parentID && (await session(info.parentID));
    const identity = parent ? { session_id: parent.identity.session_id, agent_id: id, agent_type: info.agent } : {};
    const source = created ? "startup" : "resume";
    return { identity: { session_id: id, ...identity }, isMain: !parent, source, notes: [], prompts: 0 };
  }

  function session(id, created) {
    if (!sessions.has(id)) sessions.set(id, describe(id, created));
    return sessions.get(id);
  }

  function ask(event, state, fields) {
    const mode = state.speaker?.agent === "plan" ? "plan" : undefined;
    const about = { transcript_copy: transcript.path(state.identity.session_id), permission_mode: mode };
    const payload = { ...state.identity, ...about, cwd: directory, turn_id: state.turn, ...fields };
    return dispatch(event, payload, tell, fields.tool_name);
  }

  function start(state) {
    return (state.started ??= ask("SessionStart", state, { source: state.source }).then((answer) => {
      state.variables = { ...state.variables, ...answer.variables };
      return answer;
    }));
  }

  async function finish(callID, result) {
    const call = running.get(callID);
    if (!running.delete(callID)) return;
    const { deny, context, output } = await ask("PostToolUse", call.state, { ...call.fields, ...result });
    call.state.notes.push(call.context, deny, context);
    const content = output ?? result.tool_response ?? result.error;
    const failed = Boolean(result.error || result.exit_code);
    transcript.add(call.state, "user", [{ type: "tool_result", tool_use_id: callID, content, is_error: failed }]);
    return output;
  }

  // What hooks have said that the model has not been given yet.
  function takeNotes(state) {
    return state.notes.splice(0).filter(Boolean).join("\n\n");
  }

  async function stop(id) {
    const state = await session(id);
    if (!state.isMain || !state.isBusy) return;
    state.isBusy = false;
    const fields = { stop_hook_active: state.wasSentBack, last_assistant_message: state.lastText };
    const prompts = state.prompts;
    const { deny } = await ask("Stop", state, fields);
    if (!deny) return;
    if (process.argv.includes("run")) return tell(deny);
    if (state.prompts !== prompts) return state.notes.push(deny); // The user has spoken meanwhile.
    state.objection = deny;
    const body = { ...state.speaker, parts: [{ type: "text", text: deny, synthetic: true }] };
    client.session.prompt({ path: { id }, body }).catch(() => tell(deny));
  }

  // These arrive only through `event`; as keys of their own they are never called.
  const observers = {
    "session.compacted": async ({ sessionID }) =>
      Object.assign(await session(sessionID), { source: "compact", started: undefined }),
    "session.error": async ({ sessionID }) => sessionID && Object.assign(await session(sessionID), { isBusy: false }),
    "session.idle": ({ sessionID }) => stop(sessionID),
    // `tool.execute.after` is not called for a tool that throws.
    "message.part.updated": ({ part }) =>
      part.type === "tool" && part.state.status === "error" && finish(part.callID, { error: part.state.error }),
  };

  return {
    async config(config) {
      configure(config, bundle, directory, worktree);
      isAsked = addQuestions(config, bundle.asked ?? []);
      servers = Object.keys(config.mcp ?? {});
    },

    async event({ event: { type, properties } }) {
      if (type === "session.created") session(properties.info.id, properties.info);
      if (Object.hasOwn(observers, type)) {
        const id = properties.sessionID ?? properties.part?.sessionID;
        observing.set(id, Promise.allSettled([observing.get(id), observers[type](properties)]).then(() => {}));
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const state = await session(sessionID);
      if (!state.isMain) return void (state.identity.agent_type = message.agent);
      state.prompts += 1;
      await observing.get(sessionID);
      await start(state);
      state.speaker = { agent: message.agent, model: message.model };
      state.wasSentBack = parts.length === 1 && Boolean(parts[0].synthetic) && parts[0].text === state.objection;
      if (!state.wasSentBack) {
        state.turn = message.id;
        const typed = parts.filter((part) => !part.synthetic).map((part) => part.text ?? part.prompt ?? "");
        const { deny, context } = await ask("UserPromptSubmit", state, { prompt: typed.join("\n") });
        if (deny) {
          tell(deny); // OpenCode shows no reason for a throw here.
          throw new Error(deny);
        }
        state.notes.push(context);
        transcript.add(state, "user", typed.join("\n"));
      }
      state.isBusy = true;
      const text = takeNotes(state);
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}${bundle.pack}`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const state = sessionID && (await session(sessionID));
      const { context } = state?.isMain ? await start(state) : {};
      // Some providers take only one system message.
      if (context) system.push([...system.splice(-1), context].join("\n\n"));
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      const state = Object.assign(await session(sessionID), { lastText: text });
      transcript.add(state, "assistant", [{ type: "text", text }]);
    },

    async "shell.env"({ sessionID }, { env }) {
      const state = sessionID && (await session(sessionID));
      if (state) Object.assign(env, (await session(state.identity.session_id)).variables);
    },

    async "experimental.session.compacting"({ sessionID }, output) {
      const state = await session(sessionID);
      const { context } = state.isMain ? await ask("PreCompact", state, {}) : {};
      if (context) output.context.push(context);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const state = await session(sessionID);
      await observing.get(sessionID); // So that hooks hear of a failed call before they hear of the next.
      const fields = { tool_name: tool, tool_input: args, tool_use_id: callID, servers };
      const asksItself = isAsked(state.identity.agent_type ?? state.speaker?.agent);
      const { deny, context, rewrite } = await ask("PreToolUse", state, { ...fields, asks_itself: asksItself });
      if (deny) throw new Error(deny);
      if (rewrite) overwrite(args, rewrite);
      transcript.add(state, "assistant", [{ type: "tool_use", id: callID, name: tool, input: args }]);
      running.set(callID, { state, fields, context });
    },

    async "tool.execute.after"({ sessionID, callID }, result) {
      if (!result) return; // A subtask failed, which is reported as an event.
      const given = { tool_response: result.output ?? result.content, exit_code: result.metadata?.exit };
      const output = await finish(callID, given);
      if (output && Array.isArray(result.content)) result.content.splice(0, Infinity, { type: "text", text: output });
      else if (output) result.output = output;
      const text = takeNotes(await session(sessionID));
      if (text && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    async dispose() {
      await Promise.all(observing.values());
      const started = (await Promise.all(sessions.values())).filter((state) => state.started);
      await Promise.all(started.map((state) => ask("SessionEnd", state, { reason: "other" })));
      transcript.discard();
    },
  };
}
