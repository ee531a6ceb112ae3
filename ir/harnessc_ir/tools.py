"""The one vocabulary of tools, which is Claude Code's."""

KNOWN_TOOLS = tuple(
    "Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree "
    "ExitPlanMode ExitWorktree Glob Grep KillShell ListAgents ListMcpResourcesTool LS LSP Monitor NotebookEdit "
    "NotebookRead PowerShell Read ReadMcpResourceTool ReportFindings ScheduleWakeup SendMessage Skill SlashCommand "
    "TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoWrite ToolSearch WebFetch "
    "WebSearch Workflow Write".split()
)
TOOL_ALIASES = {"Task": "Agent", "MultiEdit": "Edit"}
