"""What each harness is told in a folder, by anyone's files. No harness is started, and nothing is written."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harnessc.context.gaps import Gap, gaps
from harnessc.context.sources import Sources, SurveyedProject, Told
from harnessc.diagnostics.errors import UsageError, unknown
from harnessc.install.place import Place
from harnessc.write.paths import LEDGER
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.target import Target


@dataclass(frozen=True)
class Account:
    """Of one harness."""

    target: Target
    at_start: Sequence[Told]
    on_touch: Sequence[Told]
    lacks: Sequence[Gap]
    reads_installs: bool  # When it is started in this folder.

    @property
    def told(self) -> Iterator[Told]:
        yield from (*self.at_start, *self.on_touch)


@dataclass(frozen=True)
class Overview:
    root: Path
    folder: str  # Where the harnesses are started, from the root.
    accounts: Sequence[Account]


def survey(folder: str, names: Sequence[str], place: Place) -> Overview:
    """For the named targets, or else for all. `place` gives the user's home."""
    harnesses = [target for target in map(load_target, TARGETS) if not target.curated]
    known = [target.name for target in harnesses]
    for name in (name for name in names if name not in known):
        raise unknown("harness", name, known)
    if not os.path.isdir(folder):
        raise UsageError(f"'{folder}' is not a folder")
    start = Path(folder).resolve()
    root = _root_of(start)
    project = SurveyedProject(root, "/".join(start.relative_to(root).parts), harnesses)
    every = {target.name: project.sources(target, place) for target in harnesses}
    return Overview(root, project.start, [_account(name, every, project) for name in names or known])


def _account(name: str, every: dict[str, Sources], project: SurveyedProject) -> Account:
    return Account(load_target(name), *every[name], gaps(name, every, project.files), project.reads_installs(name))


def _root_of(start: Path) -> Path:
    for sign in (".git", LEDGER):
        for folder in (start, *start.parents):
            if (folder / sign).exists():
                return folder
    return start
