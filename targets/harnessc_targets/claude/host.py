"""Claude Code asks once whether to trust a folder, and once for each of a project's servers."""

from collections.abc import Iterator

from harnessc_targets.host import Host, Installed, Step


def _steps_left(installed: Installed) -> Iterator[Step]:
    if not installed.in_project:
        return
    state = (installed.user_base if installed.env.get("CLAUDE_CONFIG_DIR") else installed.home) / ".claude.json"
    folders = (installed.base, *installed.base.parents)
    is_trusted = any(installed.setting(state, "projects", str(each), "hasTrustDialogAccepted") for each in folders)
    if installed.hooks and not is_trusted:
        yield Step("start `claude` here and trust the folder; an interactive session runs no hook before that")
    if installed.has_servers:
        yield Step("approve the servers of .mcp.json when `claude` asks", is_certain=False)


HOST = Host(program="claude", steps_left=_steps_left)
