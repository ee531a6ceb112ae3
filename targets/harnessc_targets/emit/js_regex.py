"""A matcher is a JavaScript regular expression with no flags. This respells one for the `re` of Python 3.9.

Without the `u` flag an unknown escape is its own letter, so `\\p{L}` is the text `p{L}`, and so is a stray brace.
"""

import re
from dataclasses import dataclass, field
from functools import cache

from harnessc_runtime.dispatch.matchers import MATCH_ALL, matches, plain_names

NEVER = "(?!)"

_CHARACTER = r"\\(?:c[A-Za-z]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[0-3][0-7]{0,2}|[4-7][0-7]?|[^c])|."
_TOKEN = re.compile(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])"
    r"|(?P<open>\((?:\?(?:<?[=!]|<(?P<name>(?!\d)[\w$]+)>|[ims]*(?:-[ims]*)?:))?)"
    r"|(?P<repeat>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)"
    r"|(?P<anchor>[$^]|\\[bB])"
    rf"|{_CHARACTER}",
    re.DOTALL,
)
_MEMBER = re.compile(rf"({_CHARACTER})(?:-({_CHARACTER}))?", re.DOTALL)
_REFERENCE = re.compile(r"\\(?:k<([\w$]+)>|([1-9][0-9]{0,8}))")
_CLASSES = (r"\d", r"\D", r"\s", r"\S", r"\w", r"\W")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_BEHIND = {"(?<=": "|", "(?<!": ""}  # What joins the look-behinds that are made of one's alternatives.


class InvalidPattern(ValueError):
    """JavaScript refuses it too, so it matches nothing in Claude Code."""


class UntranslatablePattern(ValueError):
    """It works in Claude Code, and Python has nothing like it."""


@dataclass
class _Group:
    opening: str = ""
    number: int = 0  # If it captures.
    branches: list[list[str]] = field(default_factory=lambda: [[]])

    def text(self) -> str:
        branches = ["".join(branch) for branch in self.branches]
        if self.opening in _BEHIND:  # Python wants each to have one width.
            return "(?:" + _BEHIND[self.opening].join(f"{self.opening}{branch})" for branch in branches) + ")"
        return self.opening + "|".join(branches) + ")" * bool(self.opening)


def for_dispatcher(matcher: str) -> str:
    """The matcher as `dispatch.matchers` takes it. One that cannot be respelt matches nothing."""
    if matcher in MATCH_ALL or plain_names(matcher) is not None:
        return matcher
    try:
        source = to_python(matcher)
    except ValueError:
        return NEVER
    return source if plain_names(source) is None else f"(?:{source})"


def takes(matcher: str, name: str) -> bool:
    """Whether a matcher of the source takes this name."""
    return matches(for_dispatcher(matcher), name)


def obstacle(matcher: str) -> str:
    """Why the dispatcher cannot apply a matcher that works in Claude Code, or ""."""
    if matcher in MATCH_ALL or plain_names(matcher) is not None:
        return ""
    try:
        to_python(matcher)
    except ValueError as error:
        return str(error) if isinstance(error, UntranslatablePattern) else ""
    return ""


@cache
def to_python(pattern: str) -> str:
    """Raises InvalidPattern or UntranslatablePattern."""
    source = _Translation(pattern).run()
    try:
        re.compile(source)
    except (re.error, OverflowError, RecursionError) as error:
        raise UntranslatablePattern(getattr(error, "msg", str(error))) from None
    return source


class _Translation:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._at = pattern, 0
        openings = (token for token in _TOKEN.finditer(pattern) if token["name"] or token[0] == "(")
        self._numbers: dict[str, list[int]] = {}  # By a group's number and by its name, which several may share.
        for number, token in enumerate(openings, 1):
            for key in filter(None, (str(number), token["name"])):
                self._numbers.setdefault(key, []).append(number)
        self._has_names = not all(map(str.isdigit, self._numbers))
        self._groups, self._opened, self._closed = [_Group()], 0, set[int]()
        self._can_repeat = False

    def run(self) -> str:
        while token := _TOKEN.match(self._pattern, self._at):
            self._at = token.end()
            self._can_repeat = self._take(token)
        if len(self._groups) > 1:
            raise InvalidPattern("a group is not closed")
        return self._groups[0].text()

    def _take(self, token: re.Match[str]) -> bool:
        """Adds the token, and says whether a repeat may follow it."""
        text, group = token[0], self._groups[-1]
        if token["open"]:
            self._open(text, captures=bool(token["name"]) or text == "(")
        elif text == ")":
            return self._close()
        elif text == "|":
            group.branches.append([])
        elif token["repeat"]:
            bounds = [int(bound) for bound in re.findall(r"[0-9]{1,99}", text)]
            if not self._can_repeat or bounds != sorted(bounds):
                raise InvalidPattern("its numbers are out of order" if self._can_repeat else "nothing to repeat")
            group.branches[-1].append(text)
        elif token["anchor"]:
            group.branches[-1].append(text)
        else:
            group.branches[-1].append(self._atom(token))
            return True
        return False

    def _open(self, text: str, captures: bool) -> None:
        self._opened += captures
        self._groups.append(_Group("(", self._opened) if captures else _Group(text.replace("-:", ":")))

    def _close(self) -> bool:
        if len(self._groups) == 1:
            raise InvalidPattern("a ')' closes no group")
        group = self._groups.pop()
        self._closed.add(group.number)
        self._groups[-1].branches[-1].append(group.text())
        return group.opening not in _BEHIND

    def _atom(self, token: re.Match[str]) -> str:
        text, reference = token[0], _REFERENCE.match(self._pattern, token.start())
        if reference and (numbers := self._numbers.get(reference[1] or reference[2])):
            self._at = reference.end()
            # A group that has taken no part counts as empty.
            return "(?:" + "".join(f"(?({n})\\{n})" for n in numbers if n in self._closed) + ")"
        if self._has_names and r"\k" in re.findall(r"\\.", text):
            raise InvalidPattern("it refers to a group that it does not have")
        if text == "[" or (text == "\\" and self._at == len(self._pattern)):
            raise InvalidPattern(f"its last '{text}' is not complete")
        if token["set"]:
            return _set(text[1:-1])
        return text if text in (".", *_CLASSES) else _spelt(_character(text))


def _set(body: str) -> str:
    negation, members = "^" * body.startswith("^"), ""
    for first, last in _MEMBER.findall(body.removeprefix("^")):
        ends = [end if end in _CLASSES else _spelt(_character(end), in_set=True) for end in (first, last) if end]
        is_range = bool(last) and first not in _CLASSES and last not in _CLASSES
        if is_range and _character(first) > _character(last):
            raise InvalidPattern(f"the range {first}-{last} is out of order")
        members += ("-" if is_range else r"\-").join(ends)
    return f"[{negation}{members}]" if members else r"[\s\S]" if negation else r"[^\s\S]"


def _character(token: str) -> str:
    body = token[1:]
    if not body:
        return token
    if body[0] in "01234567":
        return chr(int(body, 8))
    if len(body) > 1:
        return chr(ord(body[1]) % 32 if body[0] == "c" else int(body[1:], 16))
    return _CONTROLS.get(body, body)


def _spelt(character: str, in_set: bool = False) -> str:
    """A bare hyphen stays bare, since the dispatcher also tries an underscore in its place."""
    return character if character == "-" and not in_set else re.escape(character)
