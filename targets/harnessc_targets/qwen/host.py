"""Qwen Code trusts every folder by default, but holds back a project's servers."""

from collections.abc import Iterator

from harnessc_targets.host import Host, Installed, Liberty, Step


def _steps_left(installed: Installed) -> Iterator[Step]:
    if installed.in_project and installed.has_servers:
        yield Step("start `qwen` here and approve the project's MCP servers", is_certain=False)


HOST = Host(program="qwen", refuses=(Liberty.TRAILING_COMMAS,), steps_left=_steps_left)
