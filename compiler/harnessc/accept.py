"""`accept` in pack.yaml: the warnings and losses that a pack's author knows of."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from harnessc import problems
from harnessc.bundle import Bundle
from harnessc.read.config import Config
from harnessc_ir import Diagnostic, Grade, Loss, Severity


def accepts_warning(config: Config, found: Diagnostic) -> bool:
    return found.severity is Severity.WARNING and _covers(config, [found.code], found.location.path, found.target)


def accepts_loss(config: Config, loss: Loss) -> bool:
    if not config.accept:
        return False
    codes = [loss.code, problems.WIDENED_PERMISSION.code] if loss.grade is Grade.WIDENED else [loss.code]
    return _covers(config, codes, loss.location.path, loss.target)


def _covers(config: Config, codes: Collection[str], path: str, target: str) -> bool:
    return any(
        acceptance.code in codes
        and (not acceptance.targets or target in map(str.lower, acceptance.targets))
        and any(fnmatchcase(path, glob) or path.startswith(glob.rstrip("/") + "/") for glob in acceptance.where)
        for acceptance in config.accept
    )


def widened(bundle: Bundle) -> Iterator[Diagnostic]:
    for loss in bundle.losses:
        if loss.grade is Grade.WIDENED and not accepts_loss(bundle.source.config, loss):
            hint = f"if that is intended, accept '{loss.code}' for the target {loss.target} in pack.yaml"
            message = f"{loss.kind} '{loss.asset}': {loss.message}"
            yield problems.WIDENED_PERMISSION.at(loss.location, message, hint, loss.target)
