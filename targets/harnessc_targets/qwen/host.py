"""Qwen Code trusts every folder by default, but holds back a project's servers."""

from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, Liberty, ManualStep
from harnessc_targets.spec.outputs import Fragment


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    if installed.in_project and installed.has_servers:
        yield ManualStep("start `qwen` here and approve the project's MCP servers", is_certain=False)


HOST = Host(
    program="qwen",
    refuses=(Liberty.TRAILING_COMMAS,),
    steps_left=_steps_left,
    skill_switch=lambda name: Fragment(".qwen/settings.json", {"skills": {"disabled": [name]}}),
)
