"""The header of a Markdown asset: found, parsed, and recovered key by key when it is not valid YAML."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.read.syntax.document import repeated
from harnessc.read.syntax.yaml_data import parse_yaml, plain_scalar
from harnessc_ir import Diagnostic, Location

_OPENING = re.compile(r"\s*+---[ \t]*\n")
_CLOSING = re.compile(r"\n---[ \t]*(?:\n|\Z)")
_LONG_CLOSING = re.compile(r"\n----++[ \t]*+(?:\n|\Z)")
_RESTRICTION = re.compile(
    r"""^["']?(?:(?:(?:dis)?allowed[-_]?)?tools|disable-model-invocation|paths|globs|hooks|permissionMode|targets)"""
    r"""["']?[ \t]*+:""",
    re.MULTILINE | re.IGNORECASE,
)
_KEY_LINE = re.compile(r"""(["']?)([A-Za-z_][\w-]*+)\1[ \t]*+:""")
_STARTS_LIKE_A_HEADER = re.compile(r"""(?:\s*+#[^\n]*+)*+\s*+(?:\{|["']?[A-Za-z_][\w-]*+["']?[ \t]*+:)""")

# What nearly every real header consists of. The YAML parser takes a millisecond for one; these take microseconds.
_SIMPLE_ENTRY = re.compile(r"([A-Za-z_][\w-]{0,99}):( [^\n]*+|)((?:\n-? [^\n]*+)*+)\n", re.ASCII)
_SIMPLE_QUOTED = re.compile(r'"[^"\\]*"')
_SIMPLE_PLAIN = re.compile(r"[^-?:,\[\]{}#&*!|>'\"%@` ]")
_SIMPLE_FLOW = re.compile(r'\[(?:(?:"[^"\\,]*"|[A-Za-z][\w |-]*)(?:, ?(?!\])|(?=\])))*\]')
_SIMPLE_BLOCKS = {">": (" ", "\n"), ">-": (" ", ""), "|": ("\n", "\n"), "|-": ("\n", "")}  # Between lines, and after.
_SIMPLE_DEPTH = 4

# In a header that does not parse, Claude Code quotes each such value of a top-level line, and tries once more.
_ONE_LINE_VALUE = re.compile(r"^([A-Za-z_-]++):[ \t]++([^\n]++)", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[][{}*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t++", re.MULTILINE)


class HeaderEntry(NamedTuple):
    key: str
    value: Any
    location: Location
    written: str  # The source from the key on, for values that YAML would turn into something else.

    @property
    def text(self) -> str:
        if isinstance(self.value, str) or self.value is None:
            return self.value or ""
        return self.written.partition(":")[2].strip() or str(self.value)

    def find(self, word: str) -> Location:
        return self.location.after(self.written, max(self.written.find(word, len(self.key)), 0))


class Split(NamedTuple):
    entries: tuple[HeaderEntry, ...]
    body: str
    body_start: Location
    warnings: tuple[Diagnostic, ...] = ()
    recovered: HeaderEntry | None = None  # The whole header as written, if it was not valid YAML.


def split(text: str, path: str, known_keys: Collection[str]) -> Split:
    opening = _OPENING.match(text)
    closing = opening and (_CLOSING.search(text, opening.end() - 1) or _LONG_CLOSING.search(text, opening.end() - 1))
    source = text[opening.end() : closing.start() + 1 if closing else None] if opening else ""
    # A document may also begin with a horizontal rule.
    if not opening or (source.strip() and not _is_header(source, known_keys)):
        return Split((), text, Location(path))
    start = Location(path).after(text, opening.end())
    if not closing:
        fault, hint = "the header is never closed", "end it with a `---` line"
        if _RESTRICTION.search(source):  # Claude Code would load the asset without it.
            raise codes.INVALID_SYNTAX.refusal(Location(path), fault, hint)
        warning = codes.REPAIRED_HEADER.at(Location(path), f"{fault}, so it is read as text", hint)
        return Split((), text, Location(path), (warning,))
    if len(source.encode()) > limits.HEADER_BYTES:
        message = f"the header is larger than the limit of {limits.size_in_words(limits.HEADER_BYTES)}"
        raise codes.OVER_LIMIT.refusal(start, message)
    body, body_start = text[closing.end() :], Location(path).after(text, closing.end())
    if (entries := simple_entries(source, start)) is not None:
        return Split(entries, body, body_start)
    try:
        entries, warnings = yaml_entries(source, start)
        return Split(entries, body, body_start, warnings)
    except PackError as error:
        entries, warnings = _recover(source, start, known_keys, _syntax_fault(error))
        return Split(entries, body, body_start, warnings, recovered=HeaderEntry("", None, start, source))


def as_claude_reads_it(text: str, header: Split) -> str | None:
    """The text above the body, if Claude Code finds the same header there, with the same keys and values."""
    written = text[: len(text) - len(header.body)]
    if not written:  # It would take what stands between two horizontal rules for a header.
        return None if text.startswith("---") and _OPENING.match(text) and "---" in text[3:] else ""
    # To Claude Code a header starts on the first line, and ends at the next `---` wherever that stands.
    if not written.startswith("---") or written[3:].partition("---")[2].strip():
        return None
    if header.recovered:
        repaired = _ONE_LINE_VALUE.sub(_with_quotes, header.recovered.written)
        entries = _parsed(_LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), repaired))
        return written if entries == {entry.key: entry.value for entry in header.entries} else None
    return written


def _with_quotes(line: re.Match[str]) -> str:
    key, value = line.groups()
    is_quoted = value[0] == value[-1] and value[0] in "\"'"
    is_list = value[0] + value[-1] == "[]" and _parsed(line[0]) is not None
    is_left = is_quoted or is_list or not _NEEDS_QUOTES.search(value)
    return line[0] if is_left else f"{key}: {json.dumps(value, ensure_ascii=False)}"


def _parsed(source: str) -> Any:
    with suppress(PackError):
        return parse_yaml(source, Location("")).data
    return None


def _is_header(source: str, known_keys: Collection[str]) -> bool:
    keys = (key[2].lower() for line in source.split("\n") if (key := _KEY_LINE.match(line)))
    return bool(_STARTS_LIKE_A_HEADER.match(source)) or any(key in known_keys for key in keys)


def simple_entries(source: str, start: Location, depth: int = 0) -> tuple[HeaderEntry, ...] | None:
    """The same result as `yaml_entries`, or None for anything but one-line values and evenly indented blocks."""
    entries: dict[str, HeaderEntry] = {}
    position, line = 0, start.line
    while position < len(source):
        match = _SIMPLE_ENTRY.match(source, position)
        if not match or match[1] in entries:
            return None
        below = match[3].split("\n")[1:]
        value = _simple_block(match[2].strip(" "), below, start, depth) if below else _simple_value(match[2])
        if value is NotImplemented:
            return None
        entries[match[1]] = HeaderEntry(match[1], value, Location(start.path, line), match[0][:-1])
        position, line = match.end(), line + 1 + len(below)
    return tuple(entries.values())


def _simple_block(style: str, below: list[str], start: Location, depth: int) -> Any:
    margin = " " * (len(below[0]) - len(below[0].lstrip(" ")))
    if not all(line.startswith(margin) and line.strip(" ") and line.isprintable() for line in below):
        return NotImplemented
    lines = [line.removeprefix(margin) for line in below]
    if margin and style in _SIMPLE_BLOCKS and not any(line.startswith(" ") for line in lines):
        between, after = _SIMPLE_BLOCKS[style]
        return between.join(lines) + after
    if not style and all(line.startswith("- ") for line in lines):
        items = [_simple_value(line[2:]) for line in lines]
        return NotImplemented if NotImplemented in items else items
    is_mapping = margin and not style and depth < _SIMPLE_DEPTH
    entries = simple_entries("\n".join(lines) + "\n", start, depth + 1) if is_mapping else None
    return {entry.key: entry.value for entry in entries} if entries else NotImplemented


def _simple_value(written: str) -> Any:
    text = written.strip(" ")
    if not text.isprintable():
        return NotImplemented
    if _SIMPLE_QUOTED.fullmatch(text):
        return text[1:-1]
    if _SIMPLE_PLAIN.match(text) and ": " not in text and " #" not in text and not text.endswith(":"):
        return plain_scalar(text)
    if _SIMPLE_FLOW.fullmatch(text):
        return [_simple_value(item) for item in text[1:-1].split(",") if item]
    return NotImplemented


def yaml_entries(source: str, start: Location) -> tuple[tuple[HeaderEntry, ...], tuple[Diagnostic, ...]]:
    document = parse_yaml(source, start)
    if not isinstance(document.data, dict | None):
        raise codes.INVALID_SYNTAX.refusal(start, "invalid YAML: it is not a list of `key: value` lines")
    lines = source.rstrip("\n").split("\n")
    firsts = sorted({document.locate(key).line - start.line for key in document.data or {}})
    lasts = dict(zip(firsts, [*firsts[1:], len(lines)], strict=False))
    entries = []
    for key, value in (document.data or {}).items():
        location = document.locate(key)
        first = location.line - start.line
        entries.append(HeaderEntry(key, value, location, "\n".join(lines[first : lasts[first]])[location.column - 1 :]))
    return tuple(entries), document.warnings


def _syntax_fault(error: PackError) -> Diagnostic:
    if error.diagnostics[0].code != codes.INVALID_SYNTAX.code:
        raise error
    return error.diagnostics[0]


def _recover(
    source: str, start: Location, known_keys: Collection[str], fault: Diagnostic
) -> tuple[tuple[HeaderEntry, ...], tuple[Diagnostic, ...]]:
    hint = "put the value in double quotes, or in a `|` block"
    warnings = [codes.REPAIRED_HEADER.at(fault.location, f"{fault.message}; it was read key by key", hint)]
    entries: dict[str, HeaderEntry] = {}
    for key, number, lines in _chunks(source, known_keys):
        location, written = Location(start.path, start.line + number), "\n".join(lines).rstrip()
        if key in entries:
            warnings.append(repeated(key, location))
        entries[key] = HeaderEntry(key, _recovered_value(key, written, location), location, written)
    return tuple(entries.values()), tuple(warnings)


def _chunks(source: str, known_keys: Collection[str]) -> Iterator[tuple[str, int, list[str]]]:
    """Each key with its lines. Loose text after a description, such as `user: ...` in an example, stays in it."""
    key, first, open_examples = "", 0, 0
    lines: list[str] = []
    for number, line in enumerate(source.split("\n")):
        match = _KEY_LINE.match(line)
        is_loose = key.lower() == "description" and (len(lines) > 1 or (match and match[2] in ("user", "assistant")))
        if match and open_examples <= 0 and (match[2].lower() in known_keys or not is_loose):
            if key:
                yield key, first, lines
            key, first, lines = match[2], number, []
        if key or not line.lstrip().startswith("#"):
            lines.append(line)
        open_examples += line.count("<example>") - line.count("</example>")
    if key:
        yield key, first, lines


def _recovered_value(key: str, written: str, location: Location) -> Any:
    try:
        data = parse_yaml(written + "\n", location).data
        if isinstance(data, dict) and list(data) == [key]:
            return data[key]
    except PackError as error:
        _syntax_fault(error)
    text = written.partition(":")[2].strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    items = [line.strip() for line in text.split("\n") if line.strip()]
    if items and all(item.startswith("- ") for item in items):
        return [item[2:].strip().strip("\"'") for item in items]
    return text[1:-1] if is_quoted else text
