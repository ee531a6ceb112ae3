"""What hooks record while a pack is installed, and what is still there after an uninstall."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import install_codes as problems
from harnessc.install.carry_out import BACKUPS
from harnessc.install.place import Place
from harnessc_ir import Location
from harnessc_runtime import recorded
from harnessc_runtime.recorded import Remainder
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.spec.layout import Scope


def records(bundle: Bundle, hook_profile: str | None) -> bool:
    """Whether a hook that this harness runs in that profile keeps something of a session."""
    manifest = bundle.files.get(manifest_path(bundle.plan.layout))
    hooks = (hook for group in json.loads(manifest.content)["hooks"].values() for hook in group) if manifest else ()
    profile = hook_profile or "standard"
    return recorded.is_recording(hook["builtin"] for hook in hooks if profile in hook.get("profiles", ()))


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
    return {"HOME": str(place.home), **place.env}, str(place.anchor) if place.scope is Scope.PROJECT else None


@contextmanager
def _disk_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        at, message = Location(str(error.filename or ".")), f"cannot be read or removed: {error.strerror or error}"
        raise problems.UNSAFE_DESTINATION.refusal(at, message, "mend that and run the same command again") from error
