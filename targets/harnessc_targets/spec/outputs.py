"""What emitting gives. Nothing here touches the disk."""

from collections.abc import Generator, Mapping
from typing import Any, NamedTuple, TypeVar

from harnessc_ir import Diagnostic, Kind, Loss

# In a fragment of TOML, a top-level key with this ending maps a pack to its block of text in the string of that name.
BLOCKS = ":blocks"


class File(NamedTuple):
    path: str
    content: bytes
    source: str = ""  # The file of the pack that it comes from.
    executable: bool = False
    # The keys that the harness will read from this file, and the name of the target's schema that they must satisfy.
    data: Mapping[str, Any] | None = None
    schema: str = ""


class Fragment(NamedTuple):
    """Our part of a file that others share: data for JSON, TOML or YAML (told by the suffix), or a block of text."""

    path: str
    content: Mapping[str, Any] | str
    source: str = ""
    schema: str = ""
    depth: int = 2  # An install merges this many levels of keys. What lies deeper is one entry, ours or the user's.


class Placement(NamedTuple):
    """What one asset became."""

    kind: Kind
    asset: str
    source: str
    form: Kind  # Its own kind, or SKILL if it was lowered.
    name: str  # What the harness calls it, without the layout's prefix.
    path: str
    description: str = ""
    explicit: bool = False  # It is meant to start only when a person asks.
    in_context: bool = False  # A rule that is part of the context file.
    on_touch: bool = False  # A rule whose file our hook adds when a matching path is first touched.


Output = File | Fragment | Loss | Placement | Diagnostic

T = TypeVar("T")
# A step that yields files and losses on the way to its result: `text = yield from body_text(plan, asset)`.
Emitting = Generator[Output, None, T]
