"""Codex skips an untrusted project's roles, servers and hooks, and each hook until that very definition is trusted."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harnessc_targets.spec.host import Host, Installed, Liberty, ManualStep
from harnessc_targets.spec.outputs import BLOCKS


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    config = installed.user_base / "config.toml"
    needs_trust = installed.in_project and any(path.startswith(".codex/") for path in installed.files)
    if needs_trust and installed.decision(config, "projects", field="trust_level") != "trusted":
        yield ManualStep("start `codex` here and trust the project; until then it skips .codex/")
    if installed.in_project:
        yield from _hidden_instructions(installed, config)
    skipped = 0
    for event, position, group in installed.hooks:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
        for index, handler in enumerate(group["hooks"]):
            key = f"{installed.base / installed.layout.hooks}:{name}:{position}:{index}"
            trusted = installed.setting(config, "hooks", "state", key, "trusted_hash")
            skipped += trusted != _hash(name, group, handler)
    if skipped:
        yield ManualStep(
            f"in `codex`, type /hooks and trust the hooks ({skipped} new or changed); until then it skips them"
        )


def _hidden_instructions(installed: Installed, config: Path) -> Iterator[ManualStep]:
    """Codex takes this string from the nearest layer alone."""
    key, file = installed.layout.context_key, installed.base / installed.layout.context
    if installed.layout.context not in installed.files or not installed.setting(file, key + BLOCKS):
        return
    if installed.setting(file, key) is None and installed.setting(config, key):
        yield ManualStep(
            f"move the text of `{key}` in {config} into {config.with_name('AGENTS.md')}; "
            "until then the project's rules take its place here"
        )
    folder = installed.layout.agents
    roles = (path.relative_to(installed.base).as_posix() for path in installed.base.glob(f"{folder}/**/*.toml"))
    if set(roles).difference(installed.files):
        yield ManualStep(
            f"a role in {folder}/ is given only the rules of its own pack; "
            f"tell one that needs the others to read `{key}` in {installed.layout.context}",
            is_certain=False,
        )


def _hash(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    """The `currentHash` of its `hooks/list`."""
    identity = group | {"event_name": event, "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


HOST = Host(program="codex", refuses=tuple(Liberty), steps_left=_steps_left)
