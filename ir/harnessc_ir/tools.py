"""The one vocabulary of tools, which is Claude Code's."""

from dataclasses import dataclass

from harnessc_ir.diagnostics import Location

KNOWN_TOOLS = tuple(
    "Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree "
    "ExitPlanMode ExitWorktree Glob Grep KillShell ListAgents ListMcpResourcesTool LS LSP Monitor NotebookEdit "
    "NotebookRead PowerShell Read ReadMcpResourceTool ReportFindings ScheduleWakeup SendMessage Skill SlashCommand "
    "TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoWrite ToolSearch WebFetch "
    "WebSearch Workflow Write".split()
)
TOOL_ALIASES = {"Task": "Agent", "MultiEdit": "Edit"}
TOOL_SPELLINGS = {name: name for name in KNOWN_TOOLS} | TOOL_ALIASES  # Each name that may be written, to its tool.
TOOL_LIST_KEYS = ("tools", "disallowedTools", "allowed-tools", "disallowed-tools")  # Of a header.

READING_TOOLS = frozenset(["Read", "Grep", "Glob", "LS"])
WRITING_TOOLS = frozenset(["Write", "Edit", "NotebookEdit"])
SHELL_TOOLS = frozenset(["Bash", "PowerShell"])
TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate")
BASIC_TOOLS = ("Read", "Grep", "Glob", "Bash", "Write", "Edit")  # Every harness can do what these do.
# A hook is told these names for a harness's own tools. Any other tool keeps its own name in an event.
TRANSLATED_TOOLS = (
    READING_TOOLS | WRITING_TOOLS | SHELL_TOOLS | {"Agent", "MultiEdit", "Skill", "WebFetch", "WebSearch"}
)


@dataclass(frozen=True, slots=True)
class ToolGrant:
    """One entry of a tool list: `Read`, `Bash(git log:*)` or `mcp__server__tool`."""

    tool: str
    scope: str
    location: Location

    def __str__(self) -> str:
        return f"{self.tool}({self.scope})" if self.scope else self.tool
