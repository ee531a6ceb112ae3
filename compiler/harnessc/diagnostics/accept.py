"""`accept` in pack.yaml: the warnings and losses that a pack's author knows of."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from harnessc.diagnostics.codes import WIDENED_PERMISSION
from harnessc_ir import Diagnostic, Grade, Location, Loss, Severity


class Acceptance(NamedTuple):
    code: str
    where: tuple[str, ...]
    targets: tuple[str, ...]
    reason: str
    location: Location


def accepts_warning(accepted: Sequence[Acceptance], found: Diagnostic) -> bool:
    return found.severity is Severity.WARNING and _covers(accepted, [found.code], found.location.path, found.target)


def accepts_loss(accepted: Sequence[Acceptance], loss: Loss) -> bool:
    if not accepted:
        return False
    codes = [loss.code, WIDENED_PERMISSION.code] if loss.grade is Grade.WIDENED else [loss.code]
    return _covers(accepted, codes, loss.location.path, loss.target)


def _covers(accepted: Sequence[Acceptance], codes: Collection[str], path: str, target: str) -> bool:
    return any(
        acceptance.code in codes
        and (not acceptance.targets or target in map(str.lower, acceptance.targets))
        and any(fnmatchcase(path, glob) or path.startswith(glob.rstrip("/") + "/") for glob in acceptance.where)
        for acceptance in accepted
    )


def widened(accepted: Sequence[Acceptance], losses: Iterable[Loss]) -> Iterator[Diagnostic]:
    for loss in losses:
        if loss.grade is Grade.WIDENED and not accepts_loss(accepted, loss):
            hint = f"if that is intended, accept '{loss.code}' for the target {loss.target} in pack.yaml"
            hint += "; if not, leave it out there"
            message = f"{loss.kind} '{loss.asset}': {loss.message}"
            yield WIDENED_PERMISSION.at(loss.location, message, hint, loss.target)
