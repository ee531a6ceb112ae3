"""What a user asks the compiler for. This module is imported on every start, so it imports next to nothing."""

import os
from dataclasses import dataclass

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harnessc_ir import Pack

CORE = "@core"


@dataclass(frozen=True)
class Request:
    pack: str  # A folder.
    targets: tuple[str, ...] = ()  # Empty for those that the pack names, or else all.
    profile: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    mcp: tuple[str, ...] = ()
    plugin: str | None = None
    config: str | None = None
    strict: bool = False
    hidden: tuple[str, ...] = ()  # Output folders, which are never read as source.
    adapt: "Callable[[Pack], Pack] | None" = None  # Changes what was selected, before it is emitted.


def pack_folder(written: str | None) -> str:
    """The folder that the PACK argument stands for."""
    if written is None:
        return "source" if os.path.isdir("source") else "."
    if written != CORE:
        return written
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = os.path.join(package, "core")
    return in_wheel if os.path.isdir(in_wheel) else os.path.normpath(os.path.join(package, "..", "..", "source"))
