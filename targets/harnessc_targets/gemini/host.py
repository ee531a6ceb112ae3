"""Gemini CLI loads nothing of an untrusted folder, and hides a project's agent until its content is acknowledged."""

import hashlib
from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, Liberty, ManualStep
from harnessc_targets.spec.outputs import Fragment


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    if not installed.in_project:
        return
    folder = installed.user_base
    is_trusted = (
        installed.decision(folder / "trustedFolders.json") in ("TRUST_FOLDER", "TRUST_PARENT")
        or installed.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
        or installed.setting(folder / "settings.json", "security", "folderTrust", "enabled") is False
    )
    if not is_trusted:
        yield ManualStep("start `gemini` here and trust the folder; until then it loads nothing of the project")
    yield from _hidden_names(installed)
    seen = installed.setting(folder / "acknowledgments/agents.json", str(installed.base))
    hashes = list(seen.values()) if isinstance(seen, dict) else []
    agents = (installed.base / path for path in installed.files if path.startswith(installed.layout.agents + "/"))
    if hidden := sum(hashlib.sha256(file.read_bytes()).hexdigest() not in hashes for file in agents if file.is_file()):
        yield ManualStep(
            f"start `gemini` here and acknowledge the agents ({hidden} new or changed); until then it hides them"
        )


def _hidden_names(installed: Installed) -> Iterator[ManualStep]:
    """A project's list of context files takes the place of the user's. Only GEMINI.md is always read."""
    setting, file = installed.layout.context_list, installed.user_base / "settings.json"
    if not setting or installed.layout.context not in installed.files:
        return
    yield ManualStep("start it at the project's root, since below that it loads none of the rules", is_certain=False)
    here, own = installed.items(installed.base / setting.file, *setting.keys), installed.setting(file, *setting.keys)
    names = [own] if isinstance(own, str) else installed.items(file, *setting.keys)
    if hidden := ", ".join(str(name) for name in names if name not in here):
        yield ManualStep(
            f"add {hidden} to `{'.'.join(setting.keys)}` in {setting.file}, or import it in your own GEMINI.md; "
            f"until then the project's list takes the place of yours in {file}"
        )


HOST = Host(
    program="gemini",
    refuses=(Liberty.BOM, Liberty.TRAILING_COMMAS),
    steps_left=_steps_left,
    skill_switch=lambda name: Fragment(".gemini/settings.json", {"skills": {"disabled": [name]}}),
)
