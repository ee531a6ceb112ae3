"""Matchers in the JavaScript engine that they were written for, and respelt in the oldest Python that runs them."""

import json
import random
import subprocess

import pytest

from harnessc_targets.emit.js_regex import InvalidPattern, UntranslatablePattern, to_python

pytestmark = pytest.mark.pinned

PIECES = (
    r"a b B _ - . | ^ $ * + ? *? {2} {1,} {,2} {2,1} { } ( ( ) ) (?: (?= (?! (?<= (?<! (?P<n> [ [^ ] ] [^] [] a-c c-a "
    r"\ \d \w \W \b \B \a \A \Z \e \p{L} \cJ \c \x61 \x6 \u0062 \u{62} \0 \141 \8 \1 \2 \k \k<n> \- && ~~"
).split()
NAMES = [
    "a",
    "b",
    "aa",
    "ab",
    "aB",
    "a-b",
    "a_b",
    "abab",
    "A",
    "Z",
    "e",
    "p{L}",
    "a{,2}",
    "8",
    "k",
    "x6",
    "\\c",
    "]",
    "&",
]
IN_JAVASCRIPT = """const [patterns, names] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const test = (text) => { try { return names.map((name) => new RegExp(text).test(name)); } catch { return null; } };
console.log(JSON.stringify(patterns.map(test)));"""
IN_PYTHON = """import json, re, sys
patterns, names = json.load(sys.stdin)
print(json.dumps([None if p is None else [bool(re.search(p, name)) for name in names] for p in patterns]))"""


def test_a_respelt_pattern_matches_the_same_names(bin_dir):
    def results(argv, patterns):
        given = json.dumps([list(patterns), NAMES])
        return json.loads(subprocess.run(argv, input=given, capture_output=True, text=True, check=True, env={}).stdout)

    chance, respelt = random.Random(1), {}
    for _ in range(20_000):
        pattern = chance.choice(["", "", "(?<n>a)?"]) + "".join(chance.choices(PIECES, k=chance.randint(1, 6)))
        try:
            respelt[pattern] = to_python(pattern)
        except InvalidPattern:
            respelt[pattern] = None
        except UntranslatablePattern:
            assert "(?<=" in pattern or "(?<!" in pattern
    expected = results([bin_dir / "node", "-e", IN_JAVASCRIPT], respelt)
    found = results([bin_dir / "python3.9", "-I", "-W", "error", "-c", IN_PYTHON], respelt.values())
    assert [pattern for pattern, a, b in zip(respelt, expected, found, strict=True) if a != b] == []
    assert sum(any(each or ()) for each in expected) > 1_000
