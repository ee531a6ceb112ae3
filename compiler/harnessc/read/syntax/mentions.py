"""Where a body names another asset, or one of Claude Code's tools."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from harnessc_ir import Asset, Kind, Part, PartKind
from harnessc_ir.tools import TOOL_SPELLINGS

_KIND_AFTER = re.compile(r"` (skill|agent|subagent)\b(?![-'])")
_NAME_BEFORE = re.compile(r"`((?:[a-z][\w-]*:)?[A-Za-z][\w-]*)\Z")
_SUBAGENT_TYPE = re.compile(r"""subagent_type["']? ?[=:] ?["']([\w:-]++)["']""")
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
_WORD_TOOL = re.compile(r"ool(?<= tool)(?![\w-])")
# "Read tool output with care" names none, so the name needs emphasis, or a word before it that makes it a noun.
_TOOL_BEFORE = re.compile(r"(?:`|\*\*|\b(?i:the|use|using|via|with|your) )([A-Z]\w++)(?:`|\*\*)? tool\Z")


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind | None  # As the words around it say. `kit:review` alone does not tell.


def asset_mentions(text: str, plugin_names: Iterable[str]) -> Iterator[Mention]:
    """Each "`name` skill", "`name` agent" and `subagent_type`, and then each other `plugin:name` of this plugin."""
    starts = set()
    for mention in _with_kind(text):
        starts.add(mention.start)
        yield mention
    for plugin in plugin_names:
        for match in re.finditer(f"{re.escape(plugin)}:{_AFTER_PREFIX}", text):
            start = match.start() - text.endswith("/", 0, match.start())
            if start not in starts and _starts_a_word(text, start):
                yield Mention(start, match.end(), None)


def _with_kind(text: str) -> Iterator[Mention]:
    for match in _KIND_AFTER.finditer(text):
        if name := _NAME_BEFORE.search(text, max(match.start() - 130, 0), match.start()):
            yield Mention(*name.span(1), Kind.SKILL if match[1] == "skill" else Kind.AGENT)
    for match in _SUBAGENT_TYPE.finditer(text):
        yield Mention(*match.span(1), Kind.AGENT)


def _starts_a_word(text: str, offset: int) -> bool:
    return not (offset and _INSIDE_A_WORD.match(text, offset - 1))


def tool_mentions(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each, and the tool's name in the vocabulary. One may be found twice."""
    for match in (match for pattern in _UNMISTAKABLE for match in pattern.finditer(text)):
        start = match.start(match.lastindex or 0)
        if _starts_a_word(text, start) and not _WORD_GOES_ON.match(text, match.end()):
            yield start, match.end(), TOOL_SPELLINGS[text[start : match.end()]]
    before = (_TOOL_BEFORE.search(text, max(m.start() - 40, 0), m.end()) for m in _WORD_TOOL.finditer(text))
    for name in (*_IN_BACKTICKS.finditer(text), *before):
        if name and name[1] in TOOL_SPELLINGS:
            yield *name.span(1), TOOL_SPELLINGS[name[1]]


def with_mentions_resolved(assets: Sequence[Asset], plugin_names: Collection[str]) -> list[Asset]:
    """A mention can be tied to an asset only when all are read, since an agent's name is in its header."""
    names = {(asset.kind, asset.name.replace("/", ":")): f"{asset.kind}:{asset.name}" for asset in assets}

    def resolved(asset: Asset) -> Asset:
        if not any(part.kind is PartKind.MENTION for part in asset.body):
            return asset
        body = (_resolved(part, names, plugin_names) if part.kind is PartKind.MENTION else part for part in asset.body)
        return replace(asset, body=tuple(body))

    return [resolved(asset) for asset in assets]


def _resolved(part: Part, names: Mapping[tuple[Kind, str], str], plugin_names: Collection[str]) -> Part:
    plugin, _, rest = part.text.removeprefix("/").partition(":")
    name = rest if rest and plugin in plugin_names else part.text
    said = part.value.partition(":")[0]
    # To Claude Code a command is a skill, and an agent is not started with a slash.
    kinds = [Kind.SKILL, Kind.COMMAND] if said != Kind.AGENT else []
    kinds += [Kind.AGENT] if said != Kind.SKILL and not part.text.startswith("/") else []
    return replace(part, value=next((names[kind, name] for kind in kinds if (kind, name) in names), part.value))
