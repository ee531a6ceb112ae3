"""Whether a folder is proved as a project, and that project as `install .` reads it."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.install.place import installable
from harnessc.read import has_team_configuration
from harnessc.read.installed import source_tree
from harnessc.read.marketplace import MARKETPLACE
from harnessc.read.recognise import is_project
from harnessc.read.source import Source
from harnessc.verify.prove import errors_of
from harnessc_ir import Diagnostic
from harnessc_targets.spec.layout import Scope


def project_folder(request: Request) -> Path | None:
    """None for a pack. A folder that is both is a project only to someone who stands in it, as for `install`."""
    folder = Path(os.path.abspath(request.pack))
    if request.plugin or not folder.is_dir():
        return None
    if folder.name == ".claude":
        return folder.parent
    if not has_team_configuration(str(folder)):
        return None
    tree = source_tree(str(folder))
    return folder if folder.samefile(".") or (is_project(tree) and not tree.exists(MARKETPLACE)) else None


def with_targets(request: Request) -> Request:
    return replace(request, targets=request.targets or tuple(installable(Scope.PROJECT)))


def rehearsed(request: Request, folder: Path) -> tuple[Source, list[Diagnostic]]:
    """What `install .` would take there, and the errors that would stop it. Nothing is written."""
    with tempfile.TemporaryDirectory(prefix="harnessc-verify-") as home:
        outcome = install(request, Place(folder, Path(home), {}), dry_run=True)
    return outcome.compilations[0].reading.sources[0], errors_of(outcome)
