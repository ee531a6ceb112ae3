"""Whether a folder is proved as a project, and that project as `install .` reads it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.install.origins import PROJECT, folder_of, meant
from harnessc.install.place import installable, read_ledger
from harnessc.read import has_team_configuration, is_a_product
from harnessc.read.source import Source
from harnessc.verify.prove import errors_of
from harnessc_ir import Diagnostic
from harnessc_targets.spec.layout import Scope


def is_for_a_project(request: Request, is_named: bool) -> bool:
    """A folder that is a product too stands for its project only where `install .` would take that."""
    if folder_of(request) != request.pack:
        return True
    if request.plugin or not has_team_configuration(request.pack):
        return False
    if not is_a_product(request.pack):
        return True
    if not (is_named and os.path.samefile(request.pack, ".")):
        return False
    with _place(request) as place:
        return meant(request, place, [read_ledger(base) for base in place.bases()], None)[0] != request


def for_project(request: Request) -> Request:
    """For the named targets, or else for all."""
    targets = request.targets or tuple(installable(Scope.PROJECT))
    return replace(request, pack=os.path.join(folder_of(request), PROJECT), targets=targets)


def rehearsed(request: Request) -> tuple[Source, list[Diagnostic]]:
    """What `install .` would take in the project, and the errors that would stop it. Nothing is written."""
    with _place(request) as place:
        outcome = install(request, place, dry_run=True)
    return outcome.compilations[0].reading.sources[0], errors_of(outcome)


@contextmanager
def _place(request: Request) -> Iterator[Place]:
    with tempfile.TemporaryDirectory(prefix="harnessc-verify-") as home:
        yield Place(Path(folder_of(request)).resolve(), Path(home), {})
