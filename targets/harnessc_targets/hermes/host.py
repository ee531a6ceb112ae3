"""Hermes reads only its home folder, and skips each hook until its command is approved."""

from collections.abc import Iterator
from textwrap import indent

from harnessc_targets.hermes import PROJECT_VARIABLE
from harnessc_targets.spec.host import Host, Installed, ManualStep


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    config, fragment = installed.user_base / "config.yaml", installed.base / installed.layout.hooks
    hooks = [(event, entry) for event, _, entry in installed.hooks]
    if installed.in_project and fragment.is_file():
        events = installed.setting(fragment, "hooks") or {}
        hooks = [(event, entry) for event in events for entry in installed.items(fragment, "hooks", event)]
        folders = installed.items(config, "skills", "external_dirs")
        is_merged = all(folder in folders for folder in installed.items(fragment, "skills", "external_dirs"))
        needed, allowed = (installed.setting(file, "hooks", "output_spill", "max_chars") for file in (fragment, config))
        is_merged &= not isinstance(needed, int) or (isinstance(allowed, int) and allowed >= needed)
        if not is_merged or any(entry not in installed.items(config, "hooks", event) for event, entry in hooks):
            lines = [line for line in fragment.read_text("utf-8", "replace").splitlines(True) if line[0] != "#"]
            text = f"merge {installed.layout.hooks} into {config}, since Hermes reads nothing of a project:\n"
            yield ManualStep(text + indent("".join(lines), "    ").rstrip())
        yield ManualStep(f'start it here as {PROJECT_VARIABLE}="$PWD" hermes', is_certain=False)
    approvals = installed.items(installed.user_base / "shell-hooks-allowlist.json", "approvals")
    approved = [(each.get("event"), each.get("command")) for each in approvals if isinstance(each, dict)]
    accepts_all = installed.setting(config, "hooks_auto_accept") or installed.env.get("HERMES_ACCEPT_HOOKS")
    if not accepts_all and any(isinstance(e, dict) and (event, e.get("command")) not in approved for event, e in hooks):
        yield ManualStep(
            "approve the hooks when `hermes` asks, or start it once with --accept-hooks; until then it skips them"
        )


HOST = Host(program="hermes", steps_left=_steps_left)
