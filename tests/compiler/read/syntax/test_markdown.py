"""The outline parses an excerpt and works out offsets, so it is held to a plain parse of the whole text."""

import random
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from harnessc.diagnostics import limits
from harnessc.diagnostics.errors import PackError
from harnessc.memo import remembering
from harnessc.read.syntax import commonmark
from harnessc.read.syntax.links import link_candidates
from harnessc.read.syntax.markdown import outline
from harnessc_ir import Location
from tests.support import make_pack

HERE = Location("a.md")
CODE = ["@", "@", "`@`", "``@ ` @``", "`@ @`", "**@**", "\\`", "`", "``", "it's", "(`@`)", "`\\` @", "`@ \\| @`"]
LINKS = ["[@](§)", "![`@`]( § )", "[a](<§ b> 't')", '[a](§\\_&amp;(c) "t")', "[![a](§)](§ (t))", "[a [b] c](§)"]
LOOK_ALIKES = ["](§)", "\\[a](§)", "[a](§ b)", "[a] (§)", "[a [b](§)](§)", "`[a](§)`", "[", "]", "[a](§", "<b c='`'>"]


def random_document(chance):
    def line():
        return "@ " + " ".join(chance.choices(CODE + LINKS + LOOK_ALIKES, k=chance.randint(0, 4)))

    def fence():
        marker = chance.choice(["```", "~~~", "````"])
        shorter = ["```", "```sh"] if marker != "```" else ["~~~"]
        content = chance.choices(
            [line(), "", "# @", "- @", f"    {marker}", f"> {marker}", f"- {marker}", *shorter], k=chance.randint(0, 4)
        )
        return [marker + chance.choice(["", "sh", " js title"]), *content, *[marker] * (chance.random() < 0.9)]

    def within(first, other, depth):
        lines = [*block(depth + 1), *chance.choice([[], ["", *block(depth + 1)]])]
        return [first + lines[0], *(other + text for text in lines[1:]), *chance.choice([[], [], [line()]])]

    def block(depth=0):
        bullet = chance.choice(["- ", "* ", "1. ", "2) "])
        leaves = [
            lambda: [line() for _ in range(chance.randint(1, 3))],
            lambda: ["#" * chance.randint(1, 3) + " " + line(), *chance.choice([[], [line()]])],
            lambda: [line(), chance.choice(["## " + line(), "===", "<!-- a -->"]), line()],
            lambda: [line(), *fence(), line()],
            lambda: [chance.choice(["    ", "\t"]) + line()],
            lambda: [f"{line()} [a](", "  §", "'t') @"],
            lambda: [f"| {line()} | {line()} |", "|-|-|", f"| {line()} | {line()} |", f"{line()} | {line()}"],
            lambda: ["# @", *chance.choice([["[d§]: §"], ["  [d§]:<§> 't'"], ["[d", "§]:", "§", "(t)"]])],
            fence,
        ]
        containers = [lambda: within(bullet, " " * len(bullet), depth), lambda: within("> ", "> ", depth)]
        return chance.choice(leaves + containers * 2 * (depth < 3))()

    text = "\n\n".join("\n".join(block()) for _ in range(chance.randint(1, 5))) + "\n"
    numbers = iter(range(100_000))
    return re.sub("[@§]", lambda sign: f"w{next(numbers)}w" if sign[0] == "@" else f"p{next(numbers)}.md", text)


def whole_parse(text, html=True):
    """The content of all code, and every link's destination."""
    parser, env = MarkdownIt("commonmark", {"inline_definitions": True}).enable("table"), {}
    parser.disable([] if html else "html_block").normalizeLink = str

    def flat(tokens):
        return [each for token in tokens for each in (token, *flat(token.children or ()))]

    parser.options["store_labels"] = True
    tokens = flat(parser.parse(text, env))
    code = [
        token.info + " " + token.content for token in tokens if token.type in ("fence", "code_block", "code_inline")
    ]
    written = [token for token in tokens if "label" not in token.meta or token.type == "definition"]
    links = [token.attrs.get("href") or token.attrs.get("src") or token.meta.get("url") for token in written]
    return " ".join(code), sorted(filter(None, links))


def test_it_finds_the_code_and_links_that_a_whole_parse_finds():
    chance, links_seen = random.Random(1), 0
    for _ in range(600):
        text = random_document(chance)
        code, links = whole_parse(text)
        words = list(re.finditer(r"w\d+w", text))
        for asked in (words, chance.sample(words, min(len(words), 2))):
            found = outline(text, [word.start() for word in asked], HERE)
            for word in (word for word in asked if not any(a <= word.start() < b for a, b in found.deep_fences)):
                assert found.in_code(word.start()) == (word[0] in code), (word[0], text)
        found = outline(text, link_candidates(text), HERE).links
        assert sorted(destination for _, destination in found) == links, text
        assert all(unescapeAll(text[start:end]) == destination for (start, end), destination in found), text
        links_seen += len(links)
    assert links_seen > 1_000


@pytest.mark.pinned
def test_it_finds_the_relative_links_that_a_whole_parse_finds_in_the_corpus(corpus):
    def relative(destinations):
        return sorted(each for each in destinations if not re.match(r"[\w+.-]+:|[/#?~${]", each))

    for path in (corpus / "skills").rglob("*.md"):
        text = path.read_text(encoding="utf-8")
        found = outline(text, link_candidates(text), HERE).links
        assert relative(to for _, to in found) == relative(whole_parse(text, html=False)[1]), path


def test_a_fence_that_is_never_closed_runs_to_the_end():
    code = outline("a\n```\nb\n", [0, 6], HERE)
    assert (code.in_code(0), code.in_code(6)) == (False, True)


def test_a_text_with_nothing_to_ask_about_does_not_load_the_parser(tmp_path):
    make_pack(tmp_path, {"commands/c.md": "# Go\n\n```sh\nls\n```\nFix $ARGUMENTS by [this](https://example.com).\n"})
    script = "import sys; from harnessc.read import read; read(sys.argv[1]); print('markdown_it' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "False\n"


def test_an_edit_elsewhere_in_the_text_needs_no_new_parse(monkeypatch):
    with remembering({}) as steps:
        outline("One.\n\n[a](b.md)\n\nTwo.\n", [8], HERE)
    monkeypatch.setattr(commonmark, "ranges", None)
    with remembering(steps):
        assert outline("Another.\n\n[a](b.md)\n\nMore.\n", [12], HERE).links == [((14, 18), "b.md")]


STALLING = {
    "deep quotes": "> " * 100 + "a\n",
    "quotes that are scanned again and again": "> ```\nlazy\n" * 20_000,
    "a long list": "- a\n" * 150_000,
    "a wide table": "|a" * 150_000 + "\n" + "|-" * 150_000 + "\n",
    "brackets that never close": "![" * 50_000,
}


@pytest.mark.parametrize("text", STALLING.values(), ids=STALLING)
def test_text_that_would_stall_the_parser_is_refused(text):
    with pytest.raises(PackError, match="steps to parse"):
        outline(text + "[a](b.md)", [len(text) + 2], HERE)


def test_as_many_links_as_a_text_may_have_are_within_the_steps():
    text = "- The [first one](a.md) is *this*.\n" * limits.TYPED_PARTS
    assert len(outline(text, link_candidates(text), HERE).links) == limits.TYPED_PARTS
