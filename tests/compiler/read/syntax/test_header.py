import random

import pytest
from ruamel.yaml import YAML

from harnessc.read.syntax.header import simple_entries, yaml_entries
from harnessc_ir import Location, plain_text

AGENT = "---\nname: a\ndescription: Reads.\ntools: Read, Grep\n---\nOne.\n\nTwo.\n"


def tools(agent):
    return None if agent.tools is None else [str(grant) for grant in agent.tools]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + AGENT,
        AGENT.replace("\n", "\r\n"),
        AGENT.replace("\n", "\r"),
        AGENT.replace("\n", "\r\n", 3),
        "\n\n" + AGENT,
        AGENT.replace("---\n", "--- \t\n"),
        AGENT.replace("tools:", "Tools:").replace("description:", "DESCRIPTION:"),
        AGENT.replace("tools:", '"tools" :'),
        AGENT.replace("tools:", "\n# Only these.\ntools:"),
        AGENT.replace("Grep\n", "Grep  \n"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read_files, saved):
    result = read_files({"agents/a.md": saved.encode()})
    agent = result.asset
    assert (agent.description, tools(agent), plain_text(agent.body)) == ("Reads.", ["Read", "Grep"], "One.\n\nTwo.\n")
    assert result.codes == []


@pytest.mark.parametrize(("encoding", "word"), [("utf-16", "Café"), ("cp1252", "Caf\ufffd")])
def test_another_encoding_is_read_with_a_warning(read_files, encoding, word):
    result = read_files({"agents/a.md": "---\ndescription: Café\ntools: Read\n---\n".encode(encoding)})
    assert (result.codes, result.asset.description, tools(result.asset)) == (["wrong-encoding"], word, ["Read"])


def test_what_is_not_text_is_refused(read_files):
    result = read_files({"agents/a.md": AGENT.replace("One", "Café").encode("utf-16-le")})
    assert result.codes == ["unreadable-file"]
    assert "UTF-8" in result.diagnostics[0].message


@pytest.mark.parametrize(
    ("written", "description"),
    [
        ("Use when: red", "Use when: red"),
        ("Use when: PR #12 is red", "Use when: PR #12 is red"),
        ('Eg:\n\n<example>\nuser: "hi"\nmodel: x\n</example>', 'Eg:\n\n<example>\nuser: "hi"\nmodel: x\n</example>'),
        ('Eg: this\nuser: "hi"\nassistant: "ho"', 'Eg: this\nuser: "hi"\nassistant: "ho"'),
        ('"Say "hi" first"', 'Say "hi" first'),
        ("`code` first", "`code` first"),
    ],
)
def test_an_invalid_header_is_repaired_and_keeps_its_other_keys(read_header, written, description):
    result = read_header("agent", f"name: a\ndescription: {written}\ntools: Read\nmodel: opus")
    assert (result.asset.description, tools(result.asset), result.asset.model.tier) == (description, ["Read"], "opus")
    assert result.codes == ["repaired-header"]


@pytest.mark.parametrize(
    ("written", "description"),
    [
        (">\n  a\n  b", "a b"),
        ("|\n  a\n  b", "a\nb"),
        ("a\n  b", "a b"),
        (r"a\nb", r"a\nb"),
        ("a --- b", "a --- b"),
        ("审查 é 😀", "审查 é 😀"),
        (r'"\ud83d\ude00"', "😀"),
        ("x" * 1100, "x" * 1100),
        ("1.10", "1.10"),
        ("true", "true"),
    ],
)
def test_a_description_keeps_its_text(read_header, written, description):
    result = read_header("agent", f"description: {written}\ntools: Read")
    assert (result.asset.description, tools(result.asset), result.codes) == (description, ["Read"], [])


def test_a_description_that_a_comment_cuts_is_reported(read_header):
    result = read_header("agent", "description: Fix PR #12")
    assert (result.asset.description, result.found) == ("Fix PR", [("cut-by-comment", "agents/a.md", 2)])


def test_the_last_of_two_equal_keys_counts(read_header):
    result = read_header("agent", "description: d\ntools: Bash\ntools: Read")
    assert (tools(result.asset), result.found) == (["Read"], [("duplicate-key", "agents/a.md", 4)])


def test_only_the_first_block_is_the_header(read_header):
    body = "a\n---\ndescription: example\n---\nb"
    result = read_header("command", "description: real", body)
    assert (result.asset.description, plain_text(result.asset.body)) == ("real", body)


def test_a_command_without_a_header_is_described_by_its_heading(read_files):
    result = read_files({"commands/a.md": "# Ship it\ntext"})
    assert (result.asset.description, plain_text(result.asset.body), result.codes) == ("Ship it", "# Ship it\ntext", [])


def test_a_horizontal_rule_at_the_top_is_no_header(read_files):
    text = "---\nJust prose here.\n---\nMore.\n"
    assert plain_text(read_files({"rules/a.md": text}).asset.body) == text


@pytest.mark.parametrize("above", ["# Title\n", "<!-- A licence. -->\n", "```markdown\n"])
def test_a_header_that_is_not_at_the_top_is_reported(read_files, above):
    assert read_files({"rules/a.md": f"{above}---\npaths: src/**\n---\n"}).found == [("ignored-key", "rules/a.md", 3)]


def test_a_header_that_is_never_closed_is_an_error_if_it_restricts(read_files):
    assert read_files({"agents/a.md": "---\ndescription: d\ntools: Read\nBody.\n"}).codes == ["invalid-syntax"]


def test_any_other_header_that_is_never_closed_is_text(read_files):
    result = read_files({"commands/a.md": "---\ndescription: d\nBody.\n"})
    assert (result.codes, result.asset.header, result.asset.written_header) == (["repaired-header"], (), "")


def test_a_longer_line_of_dashes_closes_a_header(read_files):
    result = read_files({"agents/a.md": "---\ndescription: d\ntools: Read\n----\nBody.\n"})
    assert (result.codes, tools(result.asset), result.asset.written_header) == ([], ["Read"], None)


WORDS = [
    *[
        "Read",
        "a b",
        "true",
        "False",
        "NULL",
        "~",
        "1",
        "1.10",
        "-3",
        "007",
        "1e3",
        "yes",
        "é😀",
        "x" * 30,
        "<<",
        " | ",
    ],
    *[*":#-?,[]{}&*!|>'\"%@`\\ \t\x85\xa0\u2028\ufeff", ": ", " #", "- ", "...", "---", '""', "  "],
]


def random_header(chance):
    def value():
        text = "".join(chance.choices(WORDS[: chance.choice([16, len(WORDS)])], k=chance.randint(0, 3)))
        return chance.choice([text, text, f'"{text}"'])

    def entry(depth=0):
        values = [value() for _ in range(chance.randint(0, 3))]
        indents = chance.choice([[""], ["  "], ["", "  ", "    "]])
        flow = "[" + chance.choice([",", ", ", " , "]).join(values) + chance.choice(["]", "]", ",]"])
        block = "".join(f"\n{chance.choice(indents)}- {item}" for item in values)
        key = chance.choice(["name", "a-b", "_x", "true", "null", "paths", "k1"])
        style = chance.choice([" >", " >-", " |", " |-", " >+", " > ", " |2", ""])
        text = style + "".join(f"\n{chance.choice(indents)}{item}" for item in values)
        below = "".join(entry(depth + 1) for _ in range(chance.randint(1, 2))).split("\n")[:-1] if depth < 2 else []
        nested = "".join(f"\n{chance.choice(indents)}{line}" for line in below)
        return f"{key}:{chance.choice([' ' + value(), ' ' + value(), ' ' + flow, block, text, nested])}\n"

    return "".join(entry() for _ in range(chance.randint(1, 2)))


def typed(entries):
    return [(entry.key, repr(entry.value), entry.location, entry.written) for entry in entries]


def test_the_fast_path_gives_what_the_yaml_parser_gives():
    chance, start, compared = random.Random(1), Location("a.md", 2), 0
    for _ in range(3000):
        source = random_header(chance)
        if (fast := simple_entries(source, start)) is not None:
            entries, warnings = yaml_entries(source, start)
            assert (typed(fast), ()) == (typed(entries), warnings), source
            compared += 1
    assert compared > 500


@pytest.mark.pinned
def test_every_description_of_the_corpus_is_what_a_yaml_loader_reads(read_folder, corpus):
    pack, loader = read_folder(corpus).pack, YAML(typ="safe", pure=True)
    for asset in (*pack.agents, *pack.skills, *pack.commands):
        header, _, body = (corpus / asset.location.path).read_text(encoding="utf-8")[4:].partition("\n---\n")
        assert (asset.description, plain_text(asset.body)) == (loader.load(header)["description"].strip(), body)
