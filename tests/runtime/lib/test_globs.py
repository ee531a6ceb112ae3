import random
import shutil
import subprocess
import tracemalloc

import pytest

from harnessc_runtime.lib import globs


@pytest.mark.parametrize(
    ("glob", "expanded"),
    [
        ("*.{js,ts}", ["*.js", "*.ts"]),
        ("{a,b{c,}}/{x,y}", ["a/x", "a/y", "bc/x", "bc/y", "b/x", "b/y"]),
        ("{{name}}/{id}", ["{{name}}/{id}"]),
        (r"\{a,b\}", [r"\{a,b\}"]),
        ("a{b,c", ["a{b,c"]),
        ("}a{{b,c}", ["}a{b", "}a{c"]),
        ("", [""]),
    ],
)
def test_braces_expand_in_order_and_those_that_offer_no_choice_are_text(glob, expanded):
    assert globs.expand_braces(glob) == expanded


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is the oracle")
def test_braces_expand_as_in_bash():
    chance = random.Random(1)

    def word(depth):
        parts = (group(depth - 1) if depth and chance.random() < 0.4 else chance.choice("abc/") for _ in range(2))
        return "".join(parts)

    def group(depth):
        return "{" + ",".join(word(depth) for _ in range(chance.randint(2, 3))) + "}"

    words = [word(2) for _ in range(200)]
    said = subprocess.run(["bash"], input="\n".join(f"echo {each}" for each in words), capture_output=True, text=True)
    assert [" ".join(globs.expand_braces(each, count=1_000)) for each in words] == said.stdout.splitlines()


@pytest.mark.parametrize(
    ("glob", "limit"),
    [
        ("{a,b}" * 60, "count"),
        ("{" + "," * 5_000 + "}", "count"),
        ("{a," * 40 + "}" * 40, "depth"),
        ("x" * 60_000 + "{" + "a," * 900 + "}", "size"),
        ("{" + ("x" * 1_000 + "{a,b}" * 5 + ",") * 30 + "}", "size"),
    ],
    ids=["product", "sum", "nest", "long-head", "long-choices"],
)
def test_braces_that_multiply_are_refused_before_they_are_built(glob, limit):
    tracemalloc.start()
    with pytest.raises(globs.BraceLimit, match=limit):
        globs.expand_braces(glob, count=1_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000


def test_matching_agrees_with_pathspec():
    pathspec = pytest.importorskip("pathspec")  # The oldest Python that runs these tests has only pytest.
    chance, outcomes = random.Random(2), []
    pieces = ["a", "b", "*", "?", "a*", "*.b", "[ab]", "[a-c]*", "**", r"\*", "{a,b}", "{*.b,a/b}"]
    for _ in range(400):
        glob = "/".join([*chance.choices(pieces, k=chance.randint(0, 2)), chance.choice(pieces[:8])])
        patterns = globs.expand_braces(glob)
        spec = pathspec.GitIgnoreSpec.from_lines("/" + each for each in patterns)
        for _ in range(10):
            path = "/".join(chance.choices(["a", "b", "ab", "a.b", ".b", "*"], k=chance.randint(1, 4)))
            outcomes.append(any(globs.matches(globs.from_gitignore(each) + "/**", path) for each in patterns))
            assert outcomes[-1] == spec.match_file(path), (glob, path)
    assert 400 < sum(outcomes) < 3_600


def test_in_text_only_the_star_is_special_and_it_crosses_slashes():
    assert globs.matches_text("cat [a]? *", "cat [a]? src/b")
    assert not globs.matches_text("cat [a]? *", "cat ab c")
