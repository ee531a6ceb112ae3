"""markdown-it, made to tell where code and link destinations are: its tokens know only their lines.

The dialect is CommonMark with tables, and with two changes that follow what authors of prompts mean. Markdown goes on
between HTML tags, since prompts use tags as headings. And a link definition needs no blank line above it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.helpers import parseLinkDestination, parseLinkLabel
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from harnessc.diagnostics import limits

_DEEPEST = 2 * limits.DEPTH  # A list and its item are a level each.
_LABEL = re.compile(r"\[(?:[^\\\]]|\\.)*+\]:[ \t]*+", re.DOTALL)
_DEEP_RUN = re.compile(r"\n(?: {4}| {0,3}\t)[ \t]*+(?=```|~~~)")
_PADDING = re.compile(r"[ \t\n]*+")

_Range = tuple[str, int, int, str]


class _TooIntricate(Exception):
    pass


@dataclass
class _Notes:
    """What the rules below write down during one parse."""

    steps_left: int
    definitions: list[_Range] = field(default_factory=list)
    inline: list[_Range] = field(default_factory=list)  # Counted from the start of the current block's content.
    shift: int = 0  # Where the text of an image starts, while that is parsed apart.

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _TooIntricate


def ranges(text: str, asked: Sequence[int], steps: int) -> list[_Range] | None:
    """All code blocks and definitions, and the inline code and links of the blocks that hold one of the offsets.

    None if that takes more than so many steps.
    """
    try:
        return sorted(_ranges(text, asked, _Notes(steps)))
    except _TooIntricate:
        return None


def _ranges(text: str, asked: Sequence[int], notes: _Notes) -> Iterator[_Range]:
    notes.spend(text.count("\n") + text.count("|"))
    env, tokens = {"notes": notes}, list[Token]()
    state = StateBlock(text, _PARSER, env, tokens)
    line_starts = state.bMarks.copy()
    _PARSER.block.tokenize(state, 0, state.lineMax)
    yield from notes.definitions
    open_items, below_tag, done = 0, False, 0
    for before, token in pairwise([Token("", "", 0), *tokens]):
        open_items += token.nesting * (token.tag == "li")
        if token.nesting or not token.map:
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]]
        if token.type == "fence":
            yield "fences", text.index(token.markup, start), start + len(text[start:end].rstrip()), ""
        elif token.type == "code_block":
            yield "insets" if open_items or below_tag else "examples", start, end, ""
        elif token.type == "inline" and bisect_left(asked, start) < bisect_left(asked, end):
            # A cell's content has lost the backslash before each of its bars.
            content = token.content.replace("|", "\\|") if before.tag in ("th", "td") else token.content
            notes.inline = []
            _PARSER.inline.parse(content, _PARSER, env, [])
            place = _places(content, text, max(start, done))
            yield from ((kind, place(first), place(last - 1) + 1, to) for kind, first, last, to in notes.inline)
            done = place(len(content))
        below_tag = token.type != "fence" and _has_tag_line(token.content)
    yield from _deep_fences(state, line_starts)


def _deep_fences(state: StateBlock, line_starts: Sequence[int]) -> Iterator[_Range]:
    """The parser's rule for fences is tried again on each indented run, as if its margin were that of a list item."""
    fences = [token.map for token in state.tokens if token.type == "fence" and token.map]
    state.line = 0
    for run in _DEEP_RUN.finditer("\n" + state.src):
        line = bisect_right(line_starts, run.start()) - 1
        above = bisect_right(fences, line, key=lambda lines: lines[0])
        is_in_a_fence = line < state.line or (above and line < fences[above - 1][1])
        state.blkIndent = state.sCount[line]
        if not is_in_a_fence and rules_block.fence(state, line, state.lineMax, False):
            yield "deep_fences", line_starts[line], line_starts[state.line], ""


def _has_tag_line(content: str) -> bool:
    return content.startswith("<") or "\n<" in content


def _places(content: str, text: str, start: int) -> Callable[[int], int]:
    """From an offset in a block's content to one in the text, where each line may have a margin of quotes and lists."""
    line_ends, shifts, offset = [], [], 0
    for line in content.split("\n"):
        words = line.lstrip(" \t")
        start = text.index(words, start) + len(words)
        offset += len(line)
        line_ends.append(offset)
        shifts.append(start - offset)
        offset += 1
    return lambda at: at + shifts[bisect_left(line_ends, at)]


def _destination(text: str, start: int, end: int, shift: int = 0) -> list[_Range]:
    found = parseLinkDestination(text, start, end)
    bracket = text.startswith("<", start)
    return [("links", shift + start + bracket, shift + found.pos - bracket, found.str)] if found.str else []


def _block_step(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Some input takes the parser quadratic time, and past its own limit of depth it would skip text in silence."""
    if state.level > _DEEPEST or len(state.tokens) > 2 * state.env["notes"].steps_left:
        raise _TooIntricate
    opens_quote = not silent and state.tokens and state.tokens[-1].type == "blockquote_open"
    state.env["notes"].spend(end_line - line if opens_quote else 1)  # A quote has looked at all its lines by now.
    return False


def _comment_line(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    written = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    is_comment = written.startswith("<!--") and written.rstrip().endswith("-->")
    return is_comment and rules_block.html_block(state, line, end_line, silent)


def _definition(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    is_footnote = state.src.startswith("[^", start)
    if is_footnote or not rules_block.reference(state, line, end_line, silent):
        return False
    if not silent and (label := _LABEL.match(state.src, start)):
        start = label.end()
        if state.src[start] == "\n":
            below = line + label[0].count("\n") + 1
            start = state.bMarks[below] + state.tShift[below]
        state.env["notes"].definitions += _destination(state.src, start, state.eMarks[state.line - 1])
    return True


def _inline_step(state: StateInline, silent: bool) -> bool:
    state.env["notes"].spend(not silent)
    return False


def _skip_step(state: StateInline) -> None:
    """Each opening bracket looks ahead for its match, and most of that passes no rule."""
    state.env["notes"].spend(1)
    ParserInline.skipToken(state.md.inline, state)


def _code_span(state: StateInline, silent: bool) -> bool:
    start, count, notes = state.pos, len(state.tokens), state.env["notes"]
    is_taken = rules_inline.backtick(state, silent)
    if len(state.tokens) > count:  # A run that nothing closes is taken too, as text.
        notes.inline.append(("spans", notes.shift + start, notes.shift + state.pos, ""))
    return is_taken


def _link(state: StateInline, silent: bool) -> bool:
    start, notes = state.pos, state.env["notes"]
    is_image = state.src.startswith("![", start)
    if not is_image and state.src[start] != "[":
        return False
    shift = notes.shift
    notes.shift = shift + start + 2 if is_image else shift
    is_taken = (rules_inline.image if is_image else rules_inline.link)(state, silent)
    notes.shift = shift
    if is_taken and not silent and state.src[state.pos - 1] == ")":  # Any other names a definition.
        padding = _PADDING.match(state.src, parseLinkLabel(state, start + is_image) + 2)
        assert padding
        notes.inline += _destination(state.src, padding.end(), state.pos, shift)
    return is_taken


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"maxNesting": _DEEPEST + 3})
        self.enable("table").disable(["image", "emphasis", "entity", "newline", "balance_pairs", "fragments_join"])
        ends = ["paragraph", "reference", "blockquote"]  # The blocks that a rule may cut short.
        self.block.ruler.before("table", "step", _block_step, {"alt": ends})
        self.block.ruler.at("html_block", _comment_line, {"alt": ends})
        self.block.ruler.at("reference", _definition, {"alt": ["paragraph"]})
        self.inline.ruler.before("text", "step", _inline_step)
        self.inline.skipToken = _skip_step  # type: ignore[method-assign]
        self.inline.ruler.at("backticks", _code_span)
        self.inline.ruler.at("link", _link)

    def normalizeLink(self, url: str) -> str:
        """Nothing is rendered, so the time to encode an address is saved."""
        return url


_PARSER = _Parser()
