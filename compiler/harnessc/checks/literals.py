"""Credentials that are written out in settings, judged by where they stand and told from placeholders."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from harnessc.diagnostics.violations import Place
from harnessc_runtime.lib.labelled import labelled_values, marks_credential, words_of
from harnessc_runtime.lib.secrets import REDACTED, find_secrets

_DEFAULT = r"\$\{\w+:?[-=]([^${}]*)\}"
# As shells, harnesses, templates and password managers spell a value that comes from elsewhere.
_REFERENCE = (
    r"\$\{[^${}]*\}+|\$\([^$()]*\)|(?<![\w$])\$(?:env:\w+|[A-Z_][A-Z0-9_]*\b|[a-z_]+$)"
    r"|(?<!\{)\{++[\w:. /~-]*+\}+|%\w+%"
    r"|<[^<>]*>|\[[\w -]*\]|^(?:op|vault|keyring|env|file):.*"
)
_SCHEME = r"(?i)^(?:bearer|basic|token|bot|api-?key)(?: +|$)"
_STAND_IN = r"(?i)xxxx|\*\*\*|\.\.\.|\u2026|change_?me|^(?:your|my)(?:api|access)?(?:key|token|password|secret)"
_STAND_IN_WORDS = frozenset("your here example placeholder replace insert paste todo xxx dummy redacted".split())
_NAMES_ITSELF = (
    r"(?:(?:my|the|api|access|auth|client|db|user)_)*(?:password|pass|token|key|apikey)|(?:my|api|client)_secret"
)
_SWITCH = r"(?i)true|false|yes|no|on|off|[01]|none|null|empty|unused|optional|required|not[-_ ]?(?:needed|required|set)"
_VARIABLE_NAME = r"(?:[A-Z][A-Z0-9]*_)+(?:KEY|TOKEN|SECRET|PASSWORD|PAT)"
_PATH = r"(?:~|\.{1,2}|[A-Za-z]:)[/\\].*|/(?:[a-z._-]+|Users)(?:/.*)?|https?://.*|[\w./-]+\.(?:json|pem|key|txt|p12)"
_ONE_WORD = str.maketrans("\"'\\\n|;&", "_______")


class Literal(NamedTuple):
    place: Place
    name: str  # What it is given as, such as `DB_PASSWORD` or `--api-key`.
    value: str  # Never shown. Empty if only its shape is known, and not where it ends.

    @property
    def has_shape(self) -> bool:
        return not self.value or bool(find_secrets(self.value))


def literals(data: Any, place: Place = ()) -> Iterator[Literal]:
    """Every credential in JSON data, at any depth."""
    if isinstance(data, Mapping):
        for key, value in data.items():
            program = data.get("command") if key == "args" else None
            yield from _in_list(value, (*place, key), program) if _is_list(value) else literals(value, (*place, key))
    elif _is_list(data):
        yield from _in_list(data, place, None)
    elif isinstance(data, str | int) and not isinstance(data, bool):
        yield from _in_text(str(data), place)


def blanked(data: Any) -> Any:
    """The same data without its credentials."""
    values = defaultdict(list)
    for literal in literals(data):
        values[literal.place].append(literal.value)
    return _without(data, (), values) if values else data


def _without(data: Any, place: Place, values: Mapping[Place, list[str]]) -> Any:
    if isinstance(data, Mapping):
        return {key: _without(item, (*place, key), values) for key, item in data.items()}
    if _is_list(data):
        return type(data)(_without(item, (*place, index), values) for index, item in enumerate(data))
    if place not in values:
        return data
    value, *others = set(values[place])
    return str(data).replace(value, REDACTED) if value and not others and str(data).count(value) == 1 else REDACTED


def _is_list(data: Any) -> bool:
    return isinstance(data, list | tuple)


def _in_list(items: Sequence[Any], place: Place, program: Any) -> Iterator[Literal]:
    """An option and its value are neighbours, so the list is also read as one command."""
    for index, item in enumerate(items):
        yield from literals(item, (*place, index))
    words = [str(word) if isinstance(word, str | int) else "" for word in (program, *items)]
    starts = [0, *accumulate(len(word) + len('", "') for word in words)]
    line = '", "'.join(word.translate(_ONE_WORD) for word in words) + '"]'
    for start, _, name in labelled_values(line):
        index = bisect_right(starts, start) - 1
        before, value = words[index][: start - starts[index]], words[index][start - starts[index] :]
        if re.fullmatch(r"\$\{\w+:?[-=]", before):
            before, value = "", words[index]
        # A value that starts this early takes the rest of its word, spaces and all.
        if index and re.fullmatch(r"|-\w|[^\s:=/$]*[:%=]", before) and _is_written_out(value):
            yield Literal((*place, index - 1), name, value)


def _in_text(text: str, place: Place) -> Iterator[Literal]:
    key = next((str(step) for step in reversed(place) if not isinstance(step, int)), "")
    value = re.sub(_SCHEME, "", re.sub(_DEFAULT, r"\1", text).strip())
    if marks_credential(key, value) and _is_written_out(value):
        yield Literal(place, key, value)
        return
    for start, end, name in labelled_values(text) if key != "description" else ():
        if _is_written_out(text[start:end]):
            yield Literal(place, name, text[start:end])
    for kind, _ in find_secrets(text):
        yield Literal(place, key if place[-2:-1] == ("env",) else kind, "")


def _is_written_out(value: str) -> bool:
    value = re.sub(_SCHEME, "", re.sub(_DEFAULT, r"\1", value).strip())
    rest, references = re.subn(_REFERENCE, "", value)
    if find_secrets(rest):
        return True
    if references and not re.search(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]{6}", rest):
        return False
    words = words_of(rest)
    # A random token may spell a short word between its capitals, so only what is set apart counts as a word.
    is_stand_in = re.search(_STAND_IN, rest) or _STAND_IN_WORDS.intersection(re.split(r"[\W_]+", rest.lower()))
    is_other = re.fullmatch(_NAMES_ITSELF, words) or re.fullmatch(f"{_VARIABLE_NAME}|{_PATH}", rest)
    return bool(words) and not (is_stand_in or is_other or re.fullmatch(_SWITCH, rest))
