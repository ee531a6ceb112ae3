"""Cursor keeps its trust in the editor's own database, and says so only in its documentation."""

from collections.abc import Iterator

from harnessc_targets.spec.host import Host, Installed, ManualStep


def _steps_left(installed: Installed) -> Iterator[ManualStep]:
    if installed.in_project and installed.hooks:
        yield ManualStep(
            "open the project in Cursor and trust the workspace; until then it runs no hook", is_certain=False
        )


HOST = Host(program="cursor", steps_left=_steps_left)
