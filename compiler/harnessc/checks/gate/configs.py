"""Commands that are written as data: a list of words, or a `command` with its `args`.

A skill has fragments of JSON, YAML, TOML and code that no one parser would take, so mappings are told apart by their
braces and by their indentation.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

_LONGEST_VALUE = 600
_QUOTE = r"""\\?["']"""
_NAME = r"(?:(?P<program>command|cmd|program|executable|entrypoint)|args|argv|arguments)"
_KEY = re.compile(rf"(?<![\w-]){_NAME}(?:{_QUOTE})? *+(?:=>|[:=]) *+", re.IGNORECASE)
_BRACE_OR_KEY = re.compile(rf"(?P<open>[{{(])|(?P<close>[}})])|{_KEY.pattern}", re.IGNORECASE)
_ITEMS = r"(?:(?: *+(?:#.*+)?\n)++ *+- .*+)++"
_LIST_START = r"(?:vec!|&|@|\[\]string|listOf|List\.of|Arrays\.asList|new(?: String)?\[\] *+)?[\[({]"
_VALUE = re.compile(rf"""\s*+{_LIST_START}[^\])}}]*+|{_ITEMS}|{_QUOTE}(?:[^"'\n\\]|\\(?!"))*+|[^\n,}}]*+""")
# What stands between two words of a command that a program starts.
_JOINT = re.compile(
    rf"{_QUOTE}(?:\s*+,\s*+(?:(?:#|//) .*+\s*+)?|\)\s*+\.args?\(\s*+| ++-ArgumentList ++)"
    rf"(?:{_LIST_START}\s*+)?{_QUOTE}(?![\w-]++{_QUOTE} *+:)"
    rf"|(?<=\w) ++-ArgumentList ++(?:{_LIST_START})?(?:{_QUOTE})?"
)
_BARE_LIST = re.compile(rf"(?:{_KEY.pattern})(?P<words>{_ITEMS}|\[[^\[\]\"']*+\])", re.IGNORECASE)
_PUNCTUATION = re.compile(rf"""(?<!\S)(?:#|//) .*+|(?<!\S)-(?= )|{_LIST_START}|[\]"',\n]|\\(?=")""")


class ConfiguredCommand(NamedTuple):
    offset: int
    program: str
    arguments: str


def with_lists_as_lines(text: str) -> str:
    """Each list of words reads as a command line, and every character keeps its offset."""
    text = _BARE_LIST.sub(lambda match: match[0].removesuffix(match["words"]) + _words(match["words"]), text)
    return _JOINT.sub(_spaces, text)


def configured_commands(text: str) -> Iterator[ConfiguredCommand]:
    """Each program with the arguments that the same mapping gives it, in either order."""
    if not re.search(r"(?i)arg(?:s|v|uments)", text):
        return
    for mapping, key in chain(_keys_by_braces(text), _keys_by_indentation(text)):
        mapping[bool(key["program"])] = key.end()
        if len(mapping) == 2:
            program, arguments = mapping.pop(True), mapping.pop(False)
            yield ConfiguredCommand(program, _value(text, program), _value(text, arguments))


_Mapping = dict[bool, int]  # Where the program's value starts, and where that of the arguments does.


def _keys_by_braces(text: str) -> Iterator[tuple[_Mapping, re.Match[str]]]:
    inside: list[_Mapping] = []
    for match in _BRACE_OR_KEY.finditer(text):
        if match["open"]:
            inside.append({})
        elif match["close"]:
            del inside[-1:]
        elif inside:
            yield inside[-1], match


def _keys_by_indentation(text: str) -> Iterator[tuple[_Mapping, re.Match[str]]]:
    inside: list[tuple[int, _Mapping]] = []
    is_continued = False
    for line in re.finditer(r"^([ >]*+)(- ++)?(?=[^\s#])(.*+)", text, re.MULTILINE):
        column = line.start(3) - line.start()
        # An item of a list, a TOML table and a code fence each start a mapping.
        is_new = bool(line[2]) or line[3].startswith(("[", "```"))
        while inside and inside[-1][0] > column - is_new:
            inside.pop()
        if not inside or inside[-1][0] < column:
            inside.append((column, inside[-1][1] if inside and is_continued and not is_new else {}))
        is_continued = line[3].endswith(",")
        if "{" not in line[3].partition(":")[0] and not re.match(r"[^\[]*?: *+\{", line[3]):
            yield from ((inside[-1][1], key) for key in _KEY.finditer(text, *line.span(3)))


def _value(text: str, start: int) -> str:
    value = _VALUE.match(text, start, start + _LONGEST_VALUE)
    return " ".join(_words(value[0]).split()) if value else ""


def _words(written: str) -> str:
    return _PUNCTUATION.sub(_spaces, written)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
