"""What can be known of a rule's regex without running it."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterator

from harnessc_runtime.lib import Any

# The standard library's own parser, which has no public name.
_PARSER: Any = __import__("re._parser" if sys.version_info >= (3, 11) else "sre_parse", fromlist=["parse"])
_COMPILER: Any = __import__("re._compiler" if sys.version_info >= (3, 11) else "sre_compile", fromlist=["compile"])
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_PROBE = "".join(map(chr, range(128))) + "\xe9"


def to_python(pattern: str) -> str:
    """Rules were first written for JavaScript, which spells named groups differently. Raises ValueError."""
    source = re.sub(r"\\k<(\w+)>|\\.|\(\?<(?=\w)", _respell, pattern)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(source, re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
    return source


def _respell(match: re.Match[str]) -> str:
    return f"(?P={match[1]})" if match[1] else "(?P<" if match[0] == "(?<" else match[0]


def _parse(source: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _PARSER.parse(source, re.IGNORECASE)


def needles(source: str) -> list[str]:
    """Lower-case texts of which any match holds at least one. Most calls hold none, and so compile no regex."""
    return _needles(_parse(source))


def _needles(items: Any) -> list[str]:
    options, run = [[""]], ""
    for op, arg in _flat(items):
        run = run + chr(arg).lower() if op == "LITERAL" and arg < 128 else ""
        options.append([run])
        if op == "BRANCH":
            options.append([needle for branch in arg[1] for needle in _needles(branch)])
    return max(options, key=lambda option: min(map(len, option)))


def _flat(items: Any) -> Iterator[tuple[str, Any]]:
    for op, arg in items:
        if str(op) == "SUBPATTERN":
            yield from _flat(arg[3])
        else:
            yield str(op), arg


def risk(source: str) -> str:
    """Why the regex could take very long on some text, or ""."""
    tree = _parse(source)
    try:
        _walk(tree, [], tree.state)
    except ValueError as error:
        return str(error)
    return ""


def _walk(items: Any, absorbing: list[set[str]], state: Any) -> list[set[str]]:
    """`absorbing` holds the characters of each earlier repeat that could have taken all the text since it began."""
    for op, arg in _flat(items):
        if op.startswith("GROUPREF") or (op.startswith("ASSERT") and arg[0] < 0):
            raise ValueError("it has a back-reference or a look-behind")
        if op.startswith("ASSERT") or op == "ATOMIC_GROUP":
            _walk(arg if op == "ATOMIC_GROUP" else arg[1], absorbing, state)
        elif op == "BRANCH":
            ends = [chars for branch in arg[1] for chars in _walk(branch, absorbing, state)]
            absorbing = [set(chars) for chars in set(map(frozenset, ends))]
        elif op in _REPEATS:
            absorbing = _repeat(arg[0], arg[1], arg[2], absorbing, state)
        elif op != "AT":
            absorbing = [chars for chars in absorbing if chars & _characters(op, arg, state)]
    return absorbing


def _repeat(least: int, most: int, body: Any, absorbing: list[set[str]], state: Any) -> list[set[str]]:
    parts = list(_flat(body))
    if any(op not in ("LITERAL", "NOT_LITERAL", "ANY", "IN") for op, _ in parts):
        if most > 1:
            raise ValueError("it repeats a group that holds a repeat or a |")
        return absorbing + [chars for chars in _walk(body, absorbing, state) if chars not in absorbing]
    own = {char for op, arg in parts for char in _characters(op, arg, state)}
    rivals = [chars for chars in absorbing if chars & own]
    if least != most and len(rivals) > (0 if most > 1 else 3):
        raise ValueError("two of its repeats can match the same text")
    return (rivals if least else absorbing) + [own] * (least != most)


def _characters(op: str, arg: Any, state: Any) -> set[str]:
    single = _COMPILER.compile(_PARSER.SubPattern(state, [(getattr(_PARSER, op), arg)]), re.IGNORECASE)
    return {char for char in _PROBE if single.match(char)} or {_PROBE[-1]}
