"""Copilot CLI skips the hooks and servers of a folder that is not trusted."""

from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, ManualStep


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    trusted = installed.items(installed.user_base / "config.json", "trustedFolders")
    is_trusted = any(folder in trusted for folder in installed.folders)
    needs_trust = installed.in_project and (installed.layout.hooks in installed.files or installed.has_servers)
    if needs_trust and not is_trusted and installed.env.get("COPILOT_ALLOW_ALL") != "true":
        yield ManualStep(
            "start `copilot` here and trust the folder, or pass --trust-folder; until then it runs no hook"
        )


HOST = Host(program="copilot", steps_left=_steps_left)
