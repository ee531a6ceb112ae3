"""Gemini CLI loads nothing of an untrusted folder, and hides a project's agent until its content is acknowledged."""

import hashlib
from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, Liberty, ManualStep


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
    seen = installed.setting(folder / "acknowledgments/agents.json", str(installed.base))
    hashes = list(seen.values()) if isinstance(seen, dict) else []
    agents = (installed.base / path for path in installed.files if path.startswith(installed.layout.agents + "/"))
    if hidden := sum(hashlib.sha256(file.read_bytes()).hexdigest() not in hashes for file in agents if file.is_file()):
        yield ManualStep(
            f"start `gemini` here and acknowledge the agents ({hidden} new or changed); until then it hides them"
        )


HOST = Host(program="gemini", refuses=(Liberty.BOM, Liberty.TRAILING_COMMAS), steps_left=_steps_left)
