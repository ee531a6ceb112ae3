"""Claude Code asks once whether to trust a folder, and once for each of a project's servers."""

from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, Liberty, ManualStep
from harnessc_targets.spec.outputs import Fragment


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    in_project = (installed.base / ".claude" / name for name in ("settings.local.json", "settings.json"))
    files = [*(in_project if installed.in_project else ()), installed.user_base / "settings.json"]
    decisive = next((file for file in files if installed.setting(file, "disableAllHooks") is not None), None)
    if installed.hooks and decisive and installed.setting(decisive, "disableAllHooks"):
        yield ManualStep(f"remove disableAllHooks from {decisive}; until then it runs no hook")
    if not installed.in_project:
        return
    state = (installed.user_base if installed.env.get("CLAUDE_CONFIG_DIR") else installed.home) / ".claude.json"
    is_trusted = any(installed.setting(state, "projects", each, "hasTrustDialogAccepted") for each in installed.folders)
    if installed.hooks and not is_trusted:
        yield ManualStep("start `claude` here and trust the folder; an interactive session runs no hook before that")
    if installed.has_servers:
        yield ManualStep("approve the servers of .mcp.json when `claude` asks", is_certain=False)


HOST = Host(
    program="claude",
    refuses=(Liberty.COMMENTS, Liberty.TRAILING_COMMAS),
    steps_left=_steps_left,
    personal_settings={".claude/settings.json": ".claude/settings.local.json"},
    model_switch=lambda tier, model: Fragment(
        ".claude/settings.json", {"env": {f"ANTHROPIC_DEFAULT_{tier.upper()}_MODEL": model}}
    ),
    skill_switch=lambda name: Fragment(".claude/settings.json", {"skillOverrides": {name: "off"}}),
)
