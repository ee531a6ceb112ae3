"""One Markdown file as an agent, skill, command or rule."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from harnessc.diagnostics import codes, limits
from harnessc.read.claude.discover import OwnFormat
from harnessc.read.claude.fields import ALL_TOOLS, KEYS, LOWER_CASE_KEYS, attributes, fields
from harnessc.read.syntax.body import read_body, target_names
from harnessc.read.syntax.document import Document, repeated
from harnessc.read.syntax.header import HeaderEntry, Split, as_claude_reads_it, split
from harnessc.read.syntax.lists import items, tool_words
from harnessc.read.syntax.placeholders import BodyContext
from harnessc.read.tree import Tree
from harnessc_ir import Agent, Asset, Body, Command, Diagnostic, Field, Kind, Location, Reference, Rule, Skill
from harnessc_ir.tools import TOOL_LIST_KEYS

TYPES: dict[Kind, type[Asset]] = {Kind.AGENT: Agent, Kind.SKILL: Skill, Kind.COMMAND: Command, Kind.RULE: Rule}
_OUR_KEYS = dict.fromkeys(TYPES, ("targets",)) | {Kind.RULE: ("targets", "globs", "alwaysApply")}
_MEANT_AS_RESTRICTION = {"tool": "tools", "allowedtool": "tools", "disallowedtool": "disallowedTools"}
_TOOLS_LINE = re.compile(r"""^[^\w\n#]*+(?:(?:dis)?allowed[-_]?)?tools["']?[ \t]*+[:=\uff1a]""", re.M | re.I)
_IN_A_HEADER = {"argumentHint": "argument-hint", "allowedTools": "allowed-tools"}  # By their keys in a manifest.
_LATE_HEADER = re.compile(r"(?:[^\n]*+\n){0,4}?[ \t]*+[-\u2013\u2014]++[^\S\n]*+\n([\w-]++):")
_TAIL_OF_A_HEADER = re.compile(r"^(?:allowed[-_])?tools:[^\n]*+\n(?:[^\n]++\n){0,20}?--+[ \t]*$", re.MULTILINE)
_HINTED_ARGUMENT = re.compile(r"\[[^]]*+\]?|<[^>]*+>?|\S+")
_FIRST_LINE = re.compile(r"^(?!<!--|---)[#> \t]*+(\S[^\n]{0,199})", re.MULTILINE)


class Context(NamedTuple):
    """What the rest of the pack means for one asset."""

    pack: str
    overrides: Callable[[Kind, str], Iterable[HeaderEntry]]  # The header changes that pack.yaml has for it.
    own_servers: Mapping[str, str]  # Each MCP server's name, by the longer one that it has inside a plugin.
    plugin_names: frozenset[str]  # What may stand before the colon in `plugin:name`.


def entries_of(data: Mapping[str, Any], location: Location) -> list[HeaderEntry]:
    """Header entries for a mapping that was written somewhere else."""
    return [HeaderEntry(key, value, location, f"{key}: {_as_written(value)}") for key, value in data.items()]


def _as_written(value: Any) -> str:
    return f"[{', '.join(map(str, value))}]" if isinstance(value, list) else json.dumps(value)


def read_asset(
    tree: Tree,
    kind: Kind,
    name: str,
    path: str,
    context: Context,
    *,
    unique_name: str = "",
    declared: Document | None = None,
    prose: str | None = None,  # The text of an instruction file, which has no header and no placeholders.
    native: OwnFormat | None = None,
    **more: Any,
) -> Asset:
    """`name` is the one that the path or a manifest gives. Raises PackError if the file cannot be read at all."""
    is_inline = declared is not None and "content" in declared.data
    given = declared.data["content"] if declared and is_inline else prose
    text = tree.tolerant_text(path, limits.MARKDOWN_BYTES) if given is None else given
    if prose is not None:
        header = Split((), text, Location(path))
    else:
        header = native.split(text, path) if native else split(text, path, LOWER_CASE_KEYS[kind])
    tree.report(*header.warnings)
    if not header.warnings and prose is None and (late := _late_header(kind, header)):
        tree.report(codes.IGNORED_KEY.at(late, "this is read as text, not as a header", "start the file with `---`"))
    entries = _by_key(tree, kind, header.entries)
    name = unique_name or _own_name(kind, name, path, entries)
    changes = _by_key(tree, kind, [*_declared_keys(declared), *context.overrides(kind, name)])
    entries = {key: e for key, e in (entries | changes).items() if key not in changes or e.value is not None}
    if kind is Kind.AGENT:
        entries = _with_restrictions(tree, entries)
        tree.report(*() if "tools" in changes else _lost_tool_list(header, entries))
    own = _with_plain_servers(_reported(tree, fields(kind, entries.values())), context.own_servers)
    if kind is Kind.RULE:
        tree.report(*_unused_scope(own))
    typed = attributes(kind, own, entries)
    values = {field.key: field.value for field in own}
    hinted = len(_HINTED_ARGUMENT.findall(typed.get("argument_hint", "")))
    names = values.get("arguments", ()) if kind in (Kind.SKILL, Kind.COMMAND) else ()
    syntax = native.body if native else None
    reading = BodyContext(tree, kind, names, hinted, context.plugin_names, syntax, is_prose=prose is not None)
    body, mentioned = read_body(reading, header.body, header.body_start)
    if "description" not in typed and kind is not Kind.RULE:
        typed["description"] = _stand_in_description(tree, kind, name, path, body)
    only, skip, for_targets = _targets(tree, kind, entries.get("targets"))
    is_rewritten = native or changes or _is_put_right(kind, header, entries)
    return TYPES[kind](
        name=name,
        location=Location(path),
        pack=context.pack,
        header=(*own, *_with_plain_servers(for_targets, context.own_servers)),
        written_header=None if is_rewritten else as_claude_reads_it(text, header),
        body=body,
        references=(*_header_references(kind, own), *mentioned),
        only=only,
        skip=skip,
        **typed,
        **more,
    )


def _declared_keys(command: Document | None) -> Iterator[HeaderEntry]:
    for key, value in command.data.items() if command else ():
        if command and key not in ("source", "content"):
            yield from entries_of({_IN_A_HEADER.get(key, key): value}, command.locate(key))


def _own_name(kind: Kind, name: str, path: str, entries: Mapping[str, HeaderEntry]) -> str:
    if kind is Kind.AGENT or (kind is Kind.SKILL and "/" not in path):  # A checkout may have any name.
        return ("name" in entries and entries["name"].text.strip()) or posixpath.basename(name)
    return name


def _is_put_right(kind: Kind, header: Split, entries: Mapping[str, HeaderEntry]) -> bool:
    """Whether we read a key or a tool's name that Claude Code, as it is written, would not."""
    if entries.keys() != {entry.key for entry in header.entries} or not entries.keys().isdisjoint(_OUR_KEYS[kind]):
        return True
    lists = [str(entries[key].value) for key in TOOL_LIST_KEYS if key in entries and key in KEYS[kind]]
    return any(text.lower() in ALL_TOOLS or not all(tool_words(text).values()) for text in lists)


def _by_key(tree: Tree, kind: Kind, entries: Iterable[HeaderEntry]) -> dict[str, HeaderEntry]:
    by_key: dict[str, HeaderEntry] = {}
    for entry in entries:
        key = LOWER_CASE_KEYS[kind].get(entry.key.lower(), entry.key)
        if key in by_key and by_key[key].key != entry.key:
            tree.report(repeated(key, entry.location))
        by_key[key] = entry
    return by_key


def _with_restrictions(tree: Tree, entries: dict[str, HeaderEntry]) -> dict[str, HeaderEntry]:
    """Claude Code ignores these spellings on an agent and grants every tool, which is not what the author meant."""
    for written, entry in list(entries.items()):
        key = _MEANT_AS_RESTRICTION.get(re.sub(r"[^a-z]", "", written.lower()).removesuffix("s"))
        if key and key not in entries:
            message = f"'{written}' is no key of an agent; it is read as '{key}', or the agent would get every tool"
            tree.report(codes.MISSPELT_TOOLS.at(entry.location, message, f"write `{key}:`"))
            entries[key] = entries.pop(written)._replace(key=key)
    return entries


def _unused_scope(header: Iterable[Field]) -> Iterator[Diagnostic]:
    by_key = {field.key: field for field in header}
    paths, globs = (by_key[key].value if key in by_key else None for key in ("paths", "globs"))
    if paths and globs and paths != globs:
        yield codes.IGNORED_KEY.at(by_key["globs"].location, "'globs' is ignored beside 'paths'", "keep one list")


def _with_plain_servers(header: list[Field], own_servers: Mapping[str, str]) -> list[Field]:
    def plain(tool: str) -> str:
        server, separator, rest = tool.removeprefix("mcp__").partition("__")
        return f"mcp__{own_servers[server]}{separator}{rest}" if server in own_servers else tool

    return [
        replace(field, value=list(dict.fromkeys(plain(str(tool)) for tool in field.value)))
        if field.key in TOOL_LIST_KEYS and isinstance(field.value, list)
        else field
        for field in header
    ]


def _reported(tree: Tree, found: Iterable[Field | Diagnostic]) -> list[Field]:
    found = list(found)
    tree.report(*(item for item in found if isinstance(item, Diagnostic)))
    return [item for item in found if isinstance(item, Field)]


def _lost_tool_list(header: Split, entries: Mapping[str, HeaderEntry]) -> Iterator[Diagnostic]:
    """A tool list that ended up inside another value, or below the header, would leave the agent with every tool."""
    suspects = [(header.body_start, match) for match in [_TAIL_OF_A_HEADER.search(header.body.partition("```")[0])]]
    if _late_header(Kind.AGENT, header):
        suspects += [(header.body_start, match) for match in _TOOLS_LINE.finditer(header.body)]
    if whole := header.recovered:
        for_targets = entries["targets"].written if "targets" in entries else ""
        blanked = whole.written.replace(for_targets, "\n" * for_targets.count("\n"))
        suspects += [(whole.location, match) for match in _TOOLS_LINE.finditer(blanked)]
    for start, match in suspects:
        if match and ("disallowedTools" if "dis" in match[0].partition(":")[0].lower() else "tools") not in entries:
            hint = "start the file with `---`, and put `tools:` at the start of a line before the next `---`"
            location = start.after(match.string, match.start())
            yield codes.UNREADABLE_TOOLS.at(location, "this tool list is not a key of the header", hint)
            return


def _late_header(kind: Kind, header: Split) -> Location | None:
    """Where a header stands below a title, inside a fence or between typographic dashes, and so is only text."""
    match = None if header.entries else _LATE_HEADER.match(header.body)
    is_header = match and match[1].lower() in LOWER_CASE_KEYS[kind]
    return header.body_start.after(header.body, match.start(1)) if match and is_header else None


def _stand_in_description(tree: Tree, kind: Kind, name: str, path: str, body: Body) -> str:
    if kind is not Kind.COMMAND:
        message = f"{kind} '{name}' has no description, so its first line is used"
        tree.report(codes.NO_DESCRIPTION.at(Location(path), message, "add `description:` and say when to use it"))
    first = _FIRST_LINE.search("".join(part.text for part in body if not part.only))
    return first[1].strip() if first else name


def _header_references(kind: Kind, header: Iterable[Field]) -> Iterator[Reference]:
    for field in header:
        if kind is Kind.AGENT and field.key == "skills":
            yield from (Reference(Kind.SKILL, name, field.location) for name in field.value)
        elif kind in (Kind.SKILL, Kind.COMMAND) and field.key == "agent":
            yield Reference(Kind.AGENT, field.value, field.location)


def _targets(tree: Tree, kind: Kind, entry: HeaderEntry | None) -> tuple[tuple[str, ...], tuple[str, ...], list[Field]]:
    """A list limits the asset to those targets. A mapping gives each target `false`, or changes to the header."""
    if entry is None or entry.value is None:
        return (), (), []
    if not isinstance(entry.value, dict):
        try:
            written = items(entry.value, separators=",\n ")
        except ValueError as error:
            raise codes.INVALID_DIRECTIVE.refusal(entry.location, f"'targets' cannot be read: {error}") from error
        return () if written == ["*"] else target_names(written, entry.location), (), []
    skip, changed = [], []
    for key, changes in entry.value.items():
        (target,) = target_names([key], entry.find(key))
        if changes is False:
            skip.append(target)
        elif isinstance(changes, dict):
            own = _by_key(tree, kind, entries_of(changes, entry.find(key)))
            own = _with_restrictions(tree, own) if kind is Kind.AGENT else own
            changed += _reported(tree, fields(kind, own.values(), target))
        elif changes is not True:
            message = f"'{key}' must be false, or a mapping of header keys"
            raise codes.INVALID_DIRECTIVE.refusal(entry.find(key), message)
    return (), tuple(skip), changed
