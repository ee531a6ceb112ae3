"""What is still there after an uninstall, such as what the hooks recorded."""

from collections.abc import Iterator
from contextlib import contextmanager

from harnessc.diagnostics import install_codes as codes
from harnessc.install.carry_out import BACKUPS
from harnessc.install.place import Place
from harnessc_ir import Location
from harnessc_runtime import recorded
from harnessc_runtime.recorded import Remainder
from harnessc_targets.spec.layout import Scope


def remains(place: Place) -> list[Remainder]:
    """Of this project or, at user scope, of all."""
    backups = (base.root / BACKUPS for base in place.bases())
    kept = [Remainder(str(folder), "backups of edited files", False) for folder in backups if folder.is_dir()]
    with _disk_faults():
        return recorded.remains(*_scope(place)) + kept


def purge(place: Place) -> None:
    with _disk_faults():
        recorded.purge(*_scope(place))


def _scope(place: Place) -> tuple[dict[str, str], str | None]:
    return place.hook_env, str(place.anchor) if place.scope is Scope.PROJECT else None


@contextmanager
def _disk_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        at, message = Location(str(error.filename or ".")), f"cannot be read or removed: {error.strerror or error}"
        raise codes.UNSAFE_DESTINATION.refusal(at, message, "mend that and run the same command again") from error
