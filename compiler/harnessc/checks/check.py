"""What a check is, and what it is given."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from harnessc.diagnostics import limits
from harnessc.read.source import Source
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic, Location, Pack, Severity
from harnessc_runtime.lib.secrets import find_secrets, redact

T = TypeVar("T")
_LONGEST_QUOTE = 100


class Defect(NamedTuple):
    location: Location
    message: str
    help: str = ""


@dataclass(frozen=True)
class Check(Generic[T]):
    find: Callable[[T], Iterator[Defect]]
    severity: Severity

    @property
    def code(self) -> str:
        return self.find.__name__.replace("_", "-")

    @property
    def explanation(self) -> str:
        return self.find.__doc__ or ""

    def run(self, subject: T, target: str = "") -> Iterator[Diagnostic]:
        counts = Counter[str]()
        for location, message, help in self.find(subject):
            counts[location.path] += 1
            if counts[location.path] <= limits.DEFECTS:
                yield Diagnostic(location, self.code, self.severity, _blanked(message), _blanked(help), target)


def errors(*finders: Callable[[T], Iterator[Defect]]) -> list[Check[T]]:
    return [Check(find, Severity.ERROR) for find in finders]


def warnings(*finders: Callable[[T], Iterator[Defect]]) -> list[Check[T]]:
    return [Check(find, Severity.WARNING) for find in finders]


def _blanked(text: str) -> str:
    return redact(text) if find_secrets(text) else text


def quoted(value: str) -> str:
    """The author's text, for a message. A credential is blanked before the cut, which could leave half of it."""
    shown = _blanked(value)
    return f"'{shown}'" if len(shown) <= _LONGEST_QUOTE else f"'{shown[:_LONGEST_QUOTE]}...'"


@dataclass(frozen=True)
class Subject:
    source: Source
    carried: Mapping[str, bytes] | None = None  # Files that are scanned in place of those that the nodes come from.

    @property
    def pack(self) -> Pack:
        return self.source.pack

    @cached_property
    def instruction_files(self) -> set[str]:
        """An application's own prose, which is not published as a pack is."""
        return {rule.location.path for rule in self.pack.rules if rule.is_instructions}

    @cached_property
    def texts(self) -> dict[str, bytes]:
        """Each text file that the pack's nodes come from, as it was saved: the IR has no comments or columns."""
        found = self._own_files() if self.carried is None else self.carried
        return {path: content for path, content in found.items() if b"\0" not in content}

    def _own_files(self) -> dict[str, bytes]:
        pack = self.pack
        paths = [*(node.location.path for node in pack.nodes), *sorted(self.source.tree.included)]
        tree = self.source.tree
        # What a marketplace's entry declares is in a file of the marketplace.
        found = {p: tree.saved[p] if p in tree.saved else Tree(tree.boundary).resource(p).content for p in paths}
        found |= {rule.path: rule.content for rule in pack.hook_rules}
        return found | {skill.source_of(file.path): file.content for skill in pack.skills for file in skill.resources}
