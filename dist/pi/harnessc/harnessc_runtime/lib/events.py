"""What a handler is told and what it answers, whatever the harness.

Event names, tool names and tool input fields are Claude Code's, since that is the format packs are written in.
"""

from __future__ import annotations

from harnessc_runtime.lib import Any

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "Stop",
    "SessionEnd",
)
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
STOP_EVENTS = ("Stop", "SubagentStop")
SHELL_TOOLS = ("bash", "powershell")  # In lower case.
PATH_KEYS = ("file_path", "notebook_path", "path")  # Where a tool's input may name its file or folder.
# What a call does to a file. To change one is to make, remove or mark it, whatever it holds.
READ, WRITE, CHANGE = "read", "write", "change"


def mcp_spellings(tool: str, pack: str) -> tuple[str, str]:
    """An MCP tool's name without and with the plugin's, which Claude Code puts before the server's."""
    bare = tool.replace(f"mcp__plugin_{pack}_", "mcp__", 1)
    return bare, bare.replace("mcp__", f"mcp__plugin_{pack}_", 1)


class Event:
    """One thing that happened. A patch that touches three files is three events with one `call_id`.

    A field that the harness does not report keeps its default.
    """

    name = ""
    harness = ""
    session = ""
    cwd = ""
    transcript = ""
    transcript_copy = ""  # What a shim writes for foreign hooks, where the harness has no such file.
    turn_id = ""
    mode = ""  # The permission mode, as the harness spells it.
    unattended = False  # The harness can ask a person, but not in this session.
    model = ""
    # Set only inside a subagent. `agent` is its name without the pack's prefix.
    agent = ""
    agent_as_given = ""
    agent_id = ""
    agent_transcript = ""

    # Bash {command}; Read {file_path}; Write {file_path, content}; Edit {file_path, old_string, new_string};
    # Grep {pattern, path, glob, type}; Glob {pattern, path}; LS {path}; Skill {skill}; Agent {subagent_type, prompt};
    # mcp__<server>__<tool>. Any other tool keeps the harness's own name and input.
    tool = ""
    aliases: tuple[str, ...] = ()  # What else `tool` may be, where a harness leaves that open. Matchers take these too.
    input: dict[str, Any]
    call_id = ""
    batch_id = ""  # The same for all the calls of one model reply.
    from_patch = False  # One file of an `apply_patch` call, whose input cannot be rewritten.
    skips_own_rules = False  # The `ask` rules that we gave the harness are not in force for this call.
    output = ""
    response: Any = None  # The tool's result as the harness gave it; `output` is its text.
    exit_code = 0  # Of a shell command, where the harness has a field for it.
    # False on a PostToolUse from a harness that sends it for failed calls too, with no exit code.
    outcome_known = True

    prompt = ""
    source = ""  # SessionStart: startup, resume, clear or compact. PreCompact: manual or auto. SessionEnd: the reason.
    instructions = ""  # PreCompact: what the user asked the summary to keep.
    last_message = ""
    stop_hook_active = False

    def __init__(self, name: str, **fields: Any) -> None:
        self.name = name
        self.input = {}
        self.__dict__.update((key, value) for key, value in fields.items() if value is not None)


class Verdict:
    """A handler's answer; a handler with no opinion returns None instead. There is no way to say "allow"."""

    def __init__(
        self,
        deny: str = "",
        context: str = "",
        notice: str = "",
        rewrite: dict[str, Any] | None = None,
        off_switch: str = "",
        output: str = "",
        halts: bool = False,
        variables: dict[str, str] | None = None,
        ask: str = "",
    ) -> None:
        self.deny = deny  # Stops the call or the prompt; at Stop, makes the model go on. The model reads it.
        self.ask = ask  # PreToolUse: why the person must approve the call. Where nobody can be asked, it is denied.
        self.context = context  # For the model.
        self.notice = notice  # For the person.
        self.rewrite = rewrite  # PreToolUse: the input to run the tool with instead.
        self.off_switch = off_switch  # What lifts this denial, if narrower than disabling the hook: "SOME_VARIABLE=x".
        self.output = output  # PostToolUse: what the model gets in place of the tool's result.
        self.halts = halts  # At Stop: the turn ends, whatever other hooks say.
        self.variables = variables  # SessionStart: for the model's shell commands.

    def parts(self) -> dict[str, Any]:
        """Those that say something."""
        return {name: value for name, value in vars(self).items() if value or value == {}}
