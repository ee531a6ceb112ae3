"""An error belongs to its asset, so a selection without that asset builds."""

import json

import pytest

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc.diagnostics.errors import UsageError
from tests.support import document, make_pack

MARK = "of-the-faulty-one"
GOOD = {"commands/good.md": document()}
BINARY = MARK + "\0" * 20
BAD_INCLUDE = f"<!-- harnessc:include missing.md -->\n{MARK}\n"


def hooks(*handlers, **group):
    groups = [{"id": "bad", "hooks": [{"type": "command", **handler}], **group} for handler in handlers]
    return {"hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": groups}})}


FAULTS = [
    ("agent:bad", {"agents/bad.md": BINARY}),
    ("agent:bad", {"agents/file.md": document(name="bad", body=BAD_INCLUDE)}),
    ("agent:bad", {"agents/bad.md": document(body=MARK, tools="Bash(")}),
    ("agent:b/x", {"agents/a/x.md": document(), "agents/b/x.md": BINARY}),
    ("skill:bad", {"skills/bad/SKILL.md": f"---\nallowed-tools: Read\n{MARK}", "skills/bad/notes.txt": MARK}),
    ("path:commands/git", {"commands/git/bad.md": document(body=BAD_INCLUDE)}),
    ("rule:bad", {"rules/bad.md": document(body=MARK, paths="{a: b}")}),
    ("hook:bad", hooks({"command": MARK, "timeout": "5"})),
    ("hook:bad", hooks({"command": f"harnessc-hook {MARK}"})),
    ("hook:bad", hooks({"command": MARK}, {"command": "other"})),
    ("hook:hooks/hooks.json", {"hooks/hooks.json": "{" + MARK}),
    ("hook:*", hooks({"command": MARK}) | {"hooks/hooks.metadata.json": '{"entries": {}}'}),
    ("hook:hooks/rules/bad.md", {"hooks/rules/bad.md": MARK}),
    ("hook:hooks/rules/bad.md", {"hooks/rules/bad.md": BINARY}),
    ("mcp:.mcp.json", {".mcp.json": "{" + MARK}),
]


def compiled(pack, **selection):
    return compile_pack(Request(str(pack), ("claude", "gemini"), **selection))


def assert_built_without_it(compilation):
    assert compilation.ok, compilation.diagnostics
    files = [file for bundle in compilation.bundles for file in bundle.files.values()]
    assert [file.path for file in files if MARK.encode() in file.content] == []


@pytest.mark.parametrize(("selector", "files"), FAULTS)
def test_leaving_out_the_faulty_one_gets_past_its_error(tmp_path, selector, files):
    pack = make_pack(tmp_path, GOOD | files | {"pack.yaml": f"profiles:\n  sound: {{exclude: ['{selector}']}}"})
    assert not compiled(pack).ok
    assert_built_without_it(compiled(pack, exclude=(selector,)))
    assert_built_without_it(compiled(pack, profile="sound"))
    assert_built_without_it(compiled(pack, include=("command:good",)))


def test_an_unreadable_asset_ships_by_no_link_and_with_no_folder(tmp_path):
    body = "See [it](../skills/bad/SKILL.md), and run ${CLAUDE_PLUGIN_ROOT}/run.sh.\n"
    files = {"commands/good.md": document(body=body), "run.sh": "ls skills agents"}
    pack = make_pack(tmp_path, files | dict.fromkeys(["skills/bad/SKILL.md", "skills/bad/a", "agents/bad.md"], BINARY))
    assert_built_without_it(compiled(pack, exclude=("bad",)))
    assert not compiled(pack, include=("command:good",)).ok


@pytest.mark.parametrize(("link", "selector"), [("agents/bad.md", "agent:bad"), ("skills/s/x", "skill:s")])
def test_a_symlink_that_leads_out_is_its_assets_error(tmp_path, link, selector):
    make_pack(tmp_path, {"outside.md": MARK})
    pack = make_pack(tmp_path / "demo", GOOD | {"agents/a.md": document(), "skills/s/SKILL.md": document()})
    (pack / link).symlink_to(tmp_path / "outside.md")
    assert not compiled(pack).ok
    assert_built_without_it(compiled(pack, exclude=(selector,)))


def test_an_error_in_a_shared_include_stays_until_all_that_include_it_are_left_out(tmp_path):
    including = document(body="<!-- harnessc:include part.md -->\n")
    pack = make_pack(tmp_path, GOOD | {"rules/a.md": including, "rules/b.md": including, "part.md": BAD_INCLUDE})
    assert [compiled(pack, exclude=(selector,)).ok for selector in ("rule:a", "rule:b", "rule:*")] == [
        False,
        False,
        True,
    ]


def test_settings_that_cannot_be_read_stop_every_selection(tmp_path):
    pack = make_pack(tmp_path, {".claude/commands/good.md": document(), ".claude/settings.json": '{"permissions": '})
    assert not compiled(pack, include=("command:good",)).ok


def test_a_mistyped_name_is_still_refused(tmp_path):
    with pytest.raises(UsageError, match="matches nothing"):
        compiled(make_pack(tmp_path, GOOD | {"agents/bad.md": "\0"}), exclude=("agent:bad", "agent:god"))
