"""What the gate is given, and the way back from a line of the package to a line of the source."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from harnessc.checks.check import Defect
from harnessc.read.source import Source
from harnessc.read.syntax.document import Document, parse_json
from harnessc.read.syntax.hits import Hit, as_text, located
from harnessc_ir import Curation, Invocable, Location, Part, Skill
from harnessc_ir.nodes.values import strings_in
from harnessc_targets import load_target
from harnessc_targets.spec.outputs import File

Search = Callable[[str], Iterable[Hit]]


@dataclass(frozen=True)
class Package:
    source: Source  # The whole pack, before the cut.
    curation: Curation
    files: Mapping[str, File]
    target: str
    _source_lines: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def manifest(self) -> Document:
        path = self.curation.location.path
        return parse_json(as_text(self.source.tree.saved[path]), path)

    @cached_property
    def by_source(self) -> dict[str, File]:
        return {file.source: file for file in self.files.values()}

    @cached_property
    def assets(self) -> dict[str, Invocable]:
        """Those that are in the package, by their source path."""
        pack = self.source.pack
        return {a.location.path: a for a in (*pack.skills, *pack.commands) if a.location.path in self.by_source}

    @cached_property
    def skills(self) -> list[Skill]:
        return [asset for asset in self.assets.values() if isinstance(asset, Skill)]

    def ships(self, part: Part) -> bool:
        return not part.only or self.target in part.only or load_target(self.target).harness in part.only

    def is_generated(self, file: File) -> bool:
        """The README, the licence and the like, whose text is about the package and instructs no model."""
        return file.source in ("", self.curation.location.path)

    @cached_property
    def _exemptions(self) -> dict[str, list[str]]:
        by_path = defaultdict(list)
        for exemption in self.curation.exemptions:
            by_path[exemption.path].append(exemption.contains)
        return by_path

    def is_exempt(self, file: File, line: str) -> bool:
        return any(text in line for path in (file.path, file.source) for text in self._exemptions.get(path, ()))

    def is_exempt_at(self, file: File, location: Location) -> bool:
        if not self._exemptions.keys() & {file.path, file.source}:
            return False
        if location.path not in self._source_lines:
            self._source_lines[location.path] = as_text(self._saved(file, location.path)).split("\n")
        return self.is_exempt(file, "".join(self._source_lines[location.path][location.line - 1 : location.line]))

    def scan(self, search: Search, help: str, files: Iterable[File], keep_nul: bool = False) -> Iterator[Defect]:
        """What ships is searched, since a header's escapes and pack.yaml can put there what no source line shows."""
        seen: set[str] = set()
        for file in sorted(files, key=self.is_generated):
            text = self._shipped_text(file, keep_nul)
            found = [(hit, line) for hit, _, line in located(file.path, text, search(text))]
            if self.is_generated(file):  # The README repeats each description.
                found = [(hit, line) for hit, line in found if hit.excerpt not in seen]
            seen.update(hit.excerpt for hit, _ in found)
            origins = _Origins(self._source_texts(file, keep_nul), search) if found else None
            for hit, line in found:
                location = (origins and origins.take(hit, line)) or self._header_key(file, hit)
                if not self.is_exempt(file, line):
                    yield Defect(location, hit.message, help)

    def _shipped_text(self, file: File, keep_nul: bool) -> str:
        text = _readable(file.content, keep_nul)
        if self.is_generated(file):
            return text.replace("\\", "")  # Markdown escapes would break a token apart.
        return "\n".join([text, *(value for value in strings_in(file.data, with_keys=True) if value not in text)])

    def _source_texts(self, file: File, keep_nul: bool) -> dict[str, str]:
        asset = self.assets.get(file.source)
        paths = [file.source or file.path, *(part.location.path for part in (asset.body if asset else ()))]
        return {path: _readable(self._saved(file, path), keep_nul) for path in dict.fromkeys(paths)}

    def _saved(self, file: File, path: str) -> bytes:
        """A file that was not read as text is copied, so it is its own source."""
        return self.source.tree.saved.get(path, file.content)

    def _header_key(self, file: File, hit: Hit) -> Location:
        asset = self.assets.get(file.source)
        for key in asset.header if asset else ():
            if any(hit.excerpt in text for text in strings_in(key.value, with_keys=True)):
                return key.location
        return Location(file.source or file.path)


class _Origins:
    """The hits of the same search in the source. Emitting moves and respells lines, but keeps their order."""

    def __init__(self, texts: Mapping[str, str], search: Search) -> None:
        self.by_line: defaultdict[tuple[str, str], deque[Location]] = defaultdict(deque)
        self.by_excerpt: defaultdict[str, deque[Location]] = defaultdict(deque)
        self.taken: set[Location] = set()
        for path, text in texts.items():
            for hit, location, line in located(path, text, search(text)):
                self.by_line[hit.excerpt, line].append(location)
                self.by_excerpt[hit.excerpt].append(location)
        self.first = {excerpt: places[0] for excerpt, places in self.by_excerpt.items()}

    def take(self, hit: Hit, line: str) -> Location | None:
        for places in (self.by_line[hit.excerpt, line], self.by_excerpt[hit.excerpt]):
            while places:
                if (location := places.popleft()) not in self.taken:
                    self.taken.add(location)
                    return location
        return self.first.get(hit.excerpt)


def _readable(content: bytes, keep_nul: bool) -> str:
    """A shell skips NUL bytes, and without them UTF-16 reads as ASCII."""
    return as_text(content if keep_nul else content.replace(b"\0", b""))
