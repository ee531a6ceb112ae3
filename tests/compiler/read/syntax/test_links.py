import posixpath
from urllib.parse import unquote

import pytest

import harnessc
from harnessc_ir import Location, plain_text
from tests.support import bundle_of, document, make_pack
from tests.targets.emitted import text

FILES = dict.fromkeys(["docs/a_b.md", "docs/a b.md", "docs/a(1).md", "docs/a&b.md"], "Text.\n")
PLAIN = "../docs/a_b.md"
FORMS = [
    "[x](@)",
    "[x](   @   )",
    "[x](\t@\t'title')",
    '[x](@  "title")',
    "[x](@ (title))",
    '[x](@\n"title")',
    "[x](\n  @\n)",
    "> [x](\n> @)",
    "[x\ny](@)",
    "[x [y] `]`](@)",
    "![x](@)",
    "[![x](https://example.com/x.png)](@)",
    "# [x](@) #",
    "- a\n\t- [x](@)",
    "| a | b |\n|-|-|\n| ` \\| | [x](@) ` |",
    "<details>\n[x](@)\n</details>",
    "- ```\n  open\n\n[x](@)",
    "1. a\n<!-- harnessc:only claude pi -->\n    - [x](@)\n<!-- harnessc:end -->",
    "[x]: @",
    "[x]:@",
    "   [x]:   @  ",
    "[x]:\n    @\n    'title'",
    "[x]: @ (title)",
    "[x\\]\ny]: @",
    "> [x]:\n> @",
    "- [x]: @",
    "1. a\n\n   [x]: @",
]
SPELLINGS = [  # As written, the file that it names, and what follows the path.
    (PLAIN, "docs/a_b.md", ""),
    ("<../docs/a b.md#top>", "docs/a b.md", "#top"),
    ("../docs/a\\_b.md", "docs/a_b.md", ""),
    ("..\\/docs/a&#95;b.md#top", "docs/a_b.md", "#top"),
    ("../docs/a&amp;b.md", "docs/a&b.md", ""),
    ("../docs/a(1).md", "docs/a(1).md", ""),
    ("../docs/a\\(1\\).md", "docs/a(1).md", ""),
    ("../docs/a%20b.md?raw=1", "docs/a b.md", "?raw=1"),
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_link_is_found_at_its_place(read_files, form):
    bodies = {f"rules/{n}.md": f"Intro.\n\n{form.replace('@', each[0])}\n" for n, each in enumerate(SPELLINGS)}
    for rule, (written, source, _) in zip(read_files(FILES | bodies).pack.rules, SPELLINGS, strict=True):
        body, path = bodies[rule.location.path], written.strip("<>")
        (link,) = (part for part in rule.body if part.kind != "text")
        assert (link.kind, link.text, link.value) == ("link", path, source)
        assert link.location == rule.location.after(body, body.index(path))


@pytest.mark.parametrize(
    "body",
    [
        "handlers](gone.md)",
        "\\[x](gone.md)",
        "[x\\](gone.md)",
        "[x] (gone.md)",
        "[x](gone.md and more)",
        "[x](gone.md",
        "[x\n\ny](gone.md)",
        "`[x](gone.md)`",
        "[x `y](gone.md)`",
        "    [x](gone.md)",
        "- a\n\n      [x](gone.md)",
        "<a>\n    ```\n    [x](gone.md)\n\n    ```\n</a>",
        "<!-- [x](gone.md) -->",
        '<a title="[x](gone.md)">',
        "[^1]: gone.md",
        "[x]: gone.md and more",
        "see [x]: gone.md",
        "[x]( https://example.com/a.md )",
    ],
)
def test_what_only_looks_like_a_link_is_text(read_files, body):
    result = read_files({"rules/r.md": body})
    assert (result.marked, plain_text(result.asset.body)) == ([], body)


@pytest.mark.parametrize(("written", "source", "rest"), SPELLINGS)
def test_a_link_still_leads_to_its_file_in_the_bundle(tmp_path, written, source, rest):
    bundle = bundle_of(tmp_path, FILES | {"commands/go.md": document(body=f"[x]( {written} 't')\n")}, "codex")
    moved = text(bundle, "skills/go/SKILL.md").partition("[x]( ")[2].partition(" 't')")[0].strip("<>")
    assert moved.endswith(".md" + rest)
    carried = posixpath.normpath("skills/go/" + unquote(moved.removesuffix(rest)))
    assert carried.endswith(source) and text(bundle, carried) == "Text.\n"


def dead_links(folder, content):
    make_pack(folder, {"skills/s/SKILL.md": document(), "skills/s/a.md": content})
    return [(each.location, each.message) for each in harnessc.check(folder) if each.code == "dead-link"]


def test_links_beside_a_skill_are_read_the_same_way(tmp_path):
    found = dead_links(tmp_path, b"\xef\xbb\xbf    [x](code.md)\r\n\r\n> [y]:\r\n> gone.md\r\n\r\n[z]( SKILL\\.md )")
    assert found == [(Location("skills/s/a.md", 4, 3), "the link to 'gone.md' leads to no file of the pack")]


def test_a_file_beside_a_skill_that_cannot_be_parsed_is_reported_and_still_ships(tmp_path):
    content = "> " * 100 + "[x](../y.md)"
    assert "too intricate" in dead_links(tmp_path / "a", content)[0][1]
    bundle = bundle_of(tmp_path / "b", {"skills/s/SKILL.md": document(), "skills/s/a.md": content}, "claude")
    assert text(bundle, "skills/s/a.md") == content
