"""Pi skips the extensions, skills and prompts of a project that is not trusted."""

from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, ManualStep
from harnessc_targets.spec.outputs import Fragment


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    decision = installed.decision(installed.user_base / "trust.json")
    by_default = installed.setting(installed.user_base / "settings.json", "defaultProjectTrust") == "always"
    if installed.in_project and not (by_default if decision is None else decision):
        yield ManualStep("start `pi` here and trust the project, or pass --approve; until then it loads only AGENTS.md")
    if installed.in_project and installed.layout.context in installed.files:
        yield ManualStep(
            "start it at the project's root, since below that it loads none of the rules", is_certain=False
        )


HOST = Host(
    program="pi",
    steps_left=_steps_left,
    skill_switch=lambda name: Fragment(".pi/settings.json", {"skills": [f"!{name}"]}),
)
