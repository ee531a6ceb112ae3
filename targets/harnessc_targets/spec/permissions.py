"""A harness's own permission rules. Only a rule that means no more there than in the source has a spelling."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from harnessc_ir import Effect
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Output


class Shape(Enum):
    """The rules that are simple enough to respell. Each has a value, which `{}` stands for in a spelling."""

    PROGRAM = auto()  # `rm`, with any arguments.
    PREFIX = auto()  # `git push`, with any arguments.
    READ_ANYWHERE = auto()  # A file's name or a pattern for one, in any folder.
    READ_AT = auto()  # A path from the project's root.
    EDIT_ANYWHERE = auto()
    EDIT_AT = auto()
    SERVER = auto()
    SERVER_TOOL = auto()  # Two values: the server and its tool.


class NativeRule(NamedTuple):
    effect: Effect
    text: str
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class NativeRules:
    files: Mapping[Scope, str] = field(default_factory=dict)  # `{pack}` is the pack's name.
    spellings: Mapping[Shape, tuple[str, ...]] = field(default_factory=dict)
    write: Callable[[str, Scope, Sequence[NativeRule]], Iterable[Output]] = lambda path, scope, rules: ()
    effects: tuple[Effect, ...] = (Effect.DENY,)  # Those that it can be given without undoing a rule of the user's.
    takes_patterns: bool = True  # `*` in a file's name means what it does in the source.
    asks_about_commands: bool = False  # Its hooks cannot ask, but it surely asks about a plain command that it is told.
    sources: tuple[str, ...] = ()  # Where a team keeps rules of its own. `*` is any file's name.
    reads_its_sources: bool = True
    # From such a file's data or text to rules in the source format. None marks one that has no exact counterpart.
    read: Callable[[Any], Iterable[tuple[Effect | None, str]]]


def listed(data: Any, effect: Effect) -> Iterator[tuple[str, str, str]]:
    """Each `Tool(scope)` of a list under `permissions`: as written, and its two parts."""
    lists = data.get("permissions")
    entries = lists.get(effect.value) if isinstance(lists, dict) else None
    for written in entries if isinstance(entries, list) else ():
        tool, _, scope = str(written).strip().removesuffix(")").partition("(")
        yield str(written), tool, scope


def anchored(glob: str) -> str:
    """A glob from the project's root, which the source format would otherwise match at any depth."""
    glob = glob.removeprefix("./")
    return glob if glob.startswith("**/") else f"/{glob}"
