"""Where an asset's text names another asset, or one of Claude Code's tools."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from harnessc_ir import Asset, Field, Kind, Location, Mention, Part, PartKind, Resource, Skill
from harnessc_ir.diagnostics import Cursor
from harnessc_ir.tools import TOOL_LIST_KEYS, TOOL_SPELLINGS

_KIND_AFTER = re.compile(r"` (skill|agent|subagent)\b(?![-'])")
_NAME_BEFORE = re.compile(r"`((?:[a-z][\w-]*:)?[A-Za-z][\w-]*)\Z")
_SUBAGENT_TYPE = re.compile(r"""subagent_type["']? ?[=:] ?["']([\w:-]++)["']""")
# Without quotes, the word may as well be a variable or a type.
_UNQUOTED_TYPE = re.compile(r"subagent_type`?(?: ?[=:] ?`?| `)([A-Za-z]\w*+(?:[:-]\w++)*+)(?![$<{(\[*/:-]|\.\w)")
_GENERAL_PURPOSE = re.compile(r"general-purpose(?:(?<=`general-purpose)(?=`)|(?<=[tk] \(general-purpose)(?=\)))")
_SCOPE = re.compile(r"(Agent|Task|Skill)\(")
_IN_A_SCOPE = re.compile(r"[(,] *+(\w++(?:[:-]++\w++)*+)(?=[ ,)]|:\*)")
_PATH_GOES_ON = re.compile(r"@\w|/(?![\w-]++:)\w|\.[a-z]")
_SCRIPT_RUNNER = re.compile(r"\b(?:(?:npm|bun) run|(?:pnpm|yarn)(?: run)?|rake|artisan) \Z")
_PROSE_KEYS = frozenset(["description", "when_to_use", "argument-hint"])
_NAMING_KEYS = {"agent": Kind.AGENT, "skills": Kind.SKILL}
_AFTER_PREFIX = r"\w++(?:[:-]++\w++)*+"
_INSIDE_A_WORD = re.compile(r"[\w./:@$-]")

# These mean nothing else, even in bare prose. A search from one rare letter is ten times as fast as one from several.
_UNMISTAKABLE = [
    re.compile(r"Q(?<=(AskUser)Q)uestion"),
    re.compile(r"W(?:(?<=(Todo)W)rite|ebFetch|ebSearch)"),
    re.compile(r"E(?:(?:nter|xit)(?:PlanMode|Worktree)|(?:(?<=(Multi)E)|(?<=(Notebook)E))dit)"),
]
_WORD_GOES_ON = re.compile(r"[\w-]|\.\w")
# A name of one word is a plain word too, and the others here are products or likely names in a program.
_IN_BACKTICKS = re.compile(r"`(?!PowerShell|SendMessage|SlashCommand|TaskList)((?:[A-Z][a-z]++){2,}+)`")
_CALLED = re.compile(r"""\((?=\s{0,40}\{?\s{0,40}(?:subagent_type|skill ?[=:])|["']?[\w-]++:\w)""")
_CALLER = re.compile(r"(?<![\w.])(Task|Agent|Skill)\Z")
_WORD_TOOL = re.compile(r"ool(?<= tool)(?![\w-])")
# "Read tool output with care" names none, so the name needs emphasis, or a word before it that makes it a noun.
_TOOL_BEFORE = re.compile(r"(?:`|\*\*|\b(?i:the|use|using|via|with|your) )([A-Z]\w++)(?:`|\*\*)? tool\Z")


class NameSpan(NamedTuple):
    start: int
    end: int
    kind: Kind | None  # As the words around it say. `kit:review` alone does not tell.
    is_certain: bool = False  # It is meant as an asset's name, whether or not the pack has that asset.


def asset_mentions(text: str, plugin_names: Iterable[str]) -> Iterator[NameSpan]:
    """Each "`name` skill", "`name` agent" and `subagent_type`, and then each other `plugin:name` of this plugin."""
    starts = set()
    for found in chain(_with_kind(text), *(_qualified(text, plugin) for plugin in set(plugin_names))):
        if found.start not in starts:
            starts.add(found.start)
            yield found


def _with_kind(text: str) -> Iterator[NameSpan]:
    for match in _KIND_AFTER.finditer(text):
        if name := _NAME_BEFORE.search(text, max(match.start() - 130, 0), match.start()):
            yield NameSpan(*name.span(1), Kind.SKILL if match[1] == "skill" else Kind.AGENT, True)
    if "subagent_type" in text:
        yield from (NameSpan(*match.span(1), Kind.AGENT, True) for match in _SUBAGENT_TYPE.finditer(text))
        yield from (NameSpan(*match.span(1), Kind.AGENT) for match in _UNQUOTED_TYPE.finditer(text))
    yield from (NameSpan(*match.span(), Kind.AGENT) for match in _GENERAL_PURPOSE.finditer(text))


def _qualified(text: str, plugin: str) -> Iterator[NameSpan]:
    """A file, an image or a project's script may be named in the same way."""
    for match in re.finditer(f"{re.escape(plugin)}:{_AFTER_PREFIX}", text):
        start = match.start() - text.endswith("/", 0, match.start())
        is_other = _PATH_GOES_ON.match(text, match.end()) or _SCRIPT_RUNNER.search(text, max(start - 10, 0), start)
        if _starts_a_word(text, start) and not is_other:
            yield NameSpan(start, match.end(), None)


def _starts_a_word(text: str, offset: int) -> bool:
    return not (offset and _INSIDE_A_WORD.match(text, offset - 1))


def tool_mentions(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each, and the tool's name in the vocabulary. One may be found twice."""
    for match in (match for pattern in _UNMISTAKABLE for match in pattern.finditer(text)):
        start = match.start(match.lastindex or 0)
        if _starts_a_word(text, start) and not _WORD_GOES_ON.match(text, match.end()):
            yield start, match.end(), TOOL_SPELLINGS[text[start : match.end()]]
    before = (_TOOL_BEFORE.search(text, max(m.start() - 40, 0), m.end()) for m in _WORD_TOOL.finditer(text))
    calls = (_CALLER.search(text, max(m.start() - 5, 0), m.start()) for m in _CALLED.finditer(text))
    for name in (*_IN_BACKTICKS.finditer(text), *before, *calls):
        if name and name[1] in TOOL_SPELLINGS:
            yield *name.span(1), TOOL_SPELLINGS[name[1]]


def with_mentions_resolved(assets: Sequence[Asset], plugin_names: Collection[str]) -> list[Asset]:
    """A mention can be tied to an asset only when all are read, since an agent's name is in its header."""
    return list(map(_Resolver(assets, plugin_names).asset, assets))


class _Resolver:
    def __init__(self, assets: Sequence[Asset], plugin_names: Collection[str]) -> None:
        self.names = {(asset.kind, asset.called): f"{asset.kind}:{asset.name}" for asset in assets}
        self.plugin_names = plugin_names
        self.prefixes = tuple(f"{name}:" for name in plugin_names)

    def asset(self, asset: Asset) -> Asset:
        changes: dict[str, Any] = {"header": tuple(map(self._field, asset.header))}
        if any(part.kind is PartKind.MENTION for part in asset.body):
            changes["body"] = tuple(self._part(part) if part.kind is PartKind.MENTION else part for part in asset.body)
        if isinstance(asset, Skill):
            changes["resources"] = tuple(self._file(asset, file) for file in asset.resources)
        return replace(asset, **changes)

    def _value(self, written: str, said: str | None) -> str:
        plugin, _, rest = written.removeprefix("/").partition(":")
        name = rest if rest and plugin in self.plugin_names else written
        # To Claude Code a command is a skill, and an agent is not started with a slash.
        kinds = [Kind.SKILL, Kind.COMMAND] if said != Kind.AGENT else []
        kinds += [Kind.AGENT] if said != Kind.SKILL and not written.startswith("/") else []
        unknown = f"{said}:{written}" if said else ""
        return next((self.names[kind, name] for kind in kinds if (kind, name) in self.names), unknown)

    def _part(self, part: Part) -> Part:
        return replace(part, value=self._value(part.text, part.value.partition(":")[0]))

    def _field(self, field: Field) -> Field:
        texts = field.value if isinstance(field.value, list) else [field.value]
        mentions = tuple(
            Mention(text[found.start : found.end], value, field.location, found.start, item)
            for item, text in enumerate(texts)
            if isinstance(text, str)
            for found in self._in_value(field, text)
            if (value := self._value(text[found.start : found.end], found.kind))
        )
        return replace(field, mentions=mentions) if mentions else field

    def _in_value(self, field: Field, text: str) -> Sequence[NameSpan]:
        if field.key in _PROSE_KEYS:
            return self._in_prose(text)
        if field.key in _NAMING_KEYS and text and not field.target:  # A key for one target has that target's names.
            return [NameSpan(0, len(text), _NAMING_KEYS[field.key])]
        if field.key in TOOL_LIST_KEYS and (tool := _SCOPE.match(text)):
            kind = Kind.SKILL if tool[1] == "Skill" else Kind.AGENT
            return [NameSpan(*name.span(1), kind) for name in _IN_A_SCOPE.finditer(text)]
        return ()

    def _in_prose(self, text: str) -> list[NameSpan]:
        apart: list[NameSpan] = []
        for found in sorted(asset_mentions(text, self.plugin_names)):
            apart += [found] if not apart or apart[-1].end <= found.start else []
        return apart

    def _file(self, skill: Skill, file: Resource) -> Resource:
        """Only a name with the plugin's before it counts here, since one quick search rules those out."""
        if not file.path.lower().endswith(".md") or not any(each.encode() in file.content for each in self.prefixes):
            return file
        text = file.content.decode(errors="surrogateescape")
        cursor, mentions = Cursor(text, Location(skill.source_of(file.path))), []
        for start, end, kind, _ in self._in_prose(text):
            written = text[start:end]
            if written.removeprefix("/").startswith(self.prefixes) and (value := self._value(written, kind)):
                mentions.append(Mention(written, value, cursor.at(start), start))
        return replace(file, mentions=tuple(mentions))
