import pytest

from tests.compiler.read.claude.forms import HEADERS, with_header


@pytest.mark.parametrize(("lines", "is_kept"), HEADERS.items())
def test_a_header_is_kept_where_claude_code_reads_the_same_from_it(read_files, lines, is_kept):
    asset = read_files({"agents/a.md": with_header(lines) + "\nBody.\n"}).asset
    assert asset.written_header == (with_header(lines) if is_kept else None)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("No header.\n", ""),
        ("---\n---\nBody.\n", "---\n---\n"),
        ("\ufeff--- \r\ndescription: d\r\n---\r\nBody.\r\n", "--- \ndescription: d\n---\n"),
        ("\n---\ndescription: d\n---\n", None),
        ("---\nBetween two rules.\n---\nBody.\n", None),
    ],
)
def test_it_is_all_that_stands_above_the_body(read_files, text, kept):
    assert read_files({"commands/a.md": text}).asset.written_header == kept


@pytest.mark.parametrize(
    ("kind", "line", "is_kept"),
    [
        ("agent", "tools: Read, Bash(bash read)", True),
        ("agent", "tools: read", False),
        ("agent", "tools: all", False),
        ("agent", "allowed-tools: Read", False),
        ("agent", "disallowedtools: Bash", False),
        ("agent", "targets: [claude]", False),
        ("skill", "Disable-Model-Invocation: true", False),
        ("skill", "tools: read", True),
        ("rule", "paths: a.py", True),
        ("rule", "globs: a.py", False),
    ],
)
def test_a_header_that_we_put_right_is_not_kept(read_header, kind, line, is_kept):
    assert (read_header(kind, f"description: d\n{line}").asset.written_header is not None) == is_kept


def test_an_override_leaves_only_the_other_headers_as_written(read_files):
    files = dict.fromkeys(["agents/a.md", "agents/b.md"], with_header("description: d"))
    agents = read_files(files | {"pack.yaml": "overrides:\n  agent:a: {model: null}"}).pack.agents
    assert [agent.written_header for agent in agents] == [None, files["agents/b.md"]]
