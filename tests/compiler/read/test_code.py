"""CodeMap stands in for a Markdown parser, so it is held to a real one."""

import random
import re

from markdown_it import MarkdownIt

from harnessc.read.syntax.markdown import CodeMap

INLINE = ["@", "@", "`@`", "``@ ` @``", "`@ @`", "**@**", "[@](x)", "\\`", "`", "``", "it's", "(`@`)", "`\\` @"]


def random_document(chance):
    def line():
        return "@ " + " ".join(chance.choices(INLINE, k=chance.randint(0, 4)))

    def fence():
        marker = chance.choice(["```", "~~~", "````"])
        shorter = ["```", "```sh"] if marker != "```" else ["~~~"]
        content = chance.choices(
            [line(), "", "# @", "- @", f"    {marker}", f"> {marker}", f"- {marker}", *shorter], k=chance.randint(0, 4)
        )
        return [marker + chance.choice(["", "sh", " js title"]), *content, marker]

    def item():
        bullet = chance.choice(["- ", "* ", "1. ", "2) "])
        return [bullet + line(), *(" " * len(bullet) + text for text in chance.choice([[], [line()], fence()]))]

    blocks = [
        lambda: [line() for _ in range(chance.randint(1, 3))],
        lambda: ["#" * chance.randint(1, 3) + " " + line(), *chance.choice([[], [line()]])],
        lambda: [line(), "## " + line()],
        lambda: [*item(), *item()],
        lambda: ["> " + text for text in chance.choice([[line(), line()], [line(), "", line()], fence()])],
        lambda: [line(), *fence(), line()],
        fence,
    ]
    text = "\n\n".join("\n".join(chance.choice(blocks)()) for _ in range(chance.randint(1, 4))) + "\n"
    numbers = iter(range(10_000))
    return re.sub("@", lambda _: f"w{next(numbers)}w", text)


def words_in_code(parser, text):
    tokens = [inner for token in parser.parse(text) for inner in (token, *(token.children or ()))]
    code = " ".join(token.content for token in tokens if token.type in ("fence", "code_inline"))
    return re.findall(r"w\d+w", code)


def test_it_finds_the_code_that_a_markdown_parser_finds():
    chance, parser = random.Random(1), MarkdownIt()
    for _ in range(1000):
        text = random_document(chance)
        code = CodeMap(text)
        found = [word[0] for word in re.finditer(r"w\d+w", text) if code.in_code(word.start())]
        assert found == words_in_code(parser, text), text


def test_a_fence_that_is_never_closed_runs_to_the_end():
    code = CodeMap("a\n```\nb\n")
    assert (code.in_code(0), code.in_code(6)) == (False, True)
