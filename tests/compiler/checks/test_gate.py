from pathlib import PurePath

import pytest

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request, pack_folder
from tests.compiler.checks.cases import MANIFEST, SKILL, TOKEN, curated, gate_errors, manifest, places, skill, write
from tests.support import contents, document, run

OTHER = {"skills/b/SKILL.md": skill(name="b", description="Use when b.")}
URL = "https://host.test"


def test_our_own_pack_passes():
    compilation = compile_pack(Request(pack_folder("@core"), ("pi-core",)))
    assert (compilation.ok, compilation.diagnostics) == (True, [])


def test_every_fault_is_reported_at_once_and_the_old_output_stays(tmp_path):
    pack, out = write(tmp_path / "demo", curated()), tmp_path / "out"
    assert run("build", pack, "--target=pi-core", "--out", out).exit_code == 0
    before = contents(out)
    write(tmp_path / "demo", curated(f"{URL}\n{TOKEN}\nuvx tool\n") | OTHER)
    result = run("build", pack, "--target=pi-core", "--out", out)
    assert result.exit_code == 1
    for code in ("curated-host", "curated-secret", "curated-download", "unclassified-asset"):
        assert f"error[{code}]" in result.stderr
    assert TOKEN not in result.output
    assert contents(out) == before


def test_what_does_not_ship_is_not_scanned(tmp_path):
    body = f"<!-- harnessc:only claude -->\n{URL} [b](../b/SKILL.md), the `b` skill\n<!-- harnessc:end -->\n"
    files = curated(body, exclude={"b": f"It runs `npx -y` from {URL}."}) | {"LICENSE": f"See {URL}."}
    assert gate_errors(tmp_path, files | {"skills/b/SKILL.md": skill(URL, name="b")}) == []


def test_the_manifest_must_agree_with_itself_and_the_pack(tmp_path):
    commands = {"include": ["go.md"], "exclude": {"go": "No.", "og.md": "No."}}
    files = curated(commands=commands, rename={"gone": "x"}) | {"commands/go.md": document()}
    assert [found.message for found in gate_errors(tmp_path, files)] == [
        "the pack has no skill 'gone'",
        "command 'go' is both included and excluded",
        "the pack has no command 'og'",
    ]


def test_an_exclusion_needs_a_reason(tmp_path):
    assert places(gate_errors(tmp_path, curated(exclude={"b": " "}) | OTHER)) == [f"invalid-value {MANIFEST}:7"]


@pytest.mark.parametrize(
    ("rename", "expected"), [({"a": "b", "b": "a"}, []), ({"a": "c", "b": "c"}, ["c"]), ({"a": "../x"}, ["../x"])]
)
def test_names_are_checked_after_renaming(tmp_path, rename, expected):
    errors = gate_errors(tmp_path, curated(include=["a", "b"], rename=rename) | OTHER)
    assert [(found.code, f"'{name}'" in found.message) for found, name in zip(errors, expected, strict=True)] == [
        ("curated-name", True)
    ] * len(expected)


@pytest.mark.parametrize(
    "text",
    [
        document(),
        "---\nname: a\n---\nText.\n",
        skill(description="Use when: red"),
        skill(description="Use when " + "x" * 1016),
        "---\nname: a\nname: a\ndescription: Use when.\n---\n",
    ],
)
def test_a_header_is_not_repaired(tmp_path, text):
    assert [found.code for found in gate_errors(tmp_path, curated() | {SKILL: text})] == ["curated-header"]


def test_a_skill_behind_a_symlink_is_refused_and_other_symlinks_are_not(tmp_path):
    files = {"kept/SKILL.md": skill(), "skills/a": PurePath("../kept"), "alias": PurePath("kept"), **manifest()}
    assert places(gate_errors(tmp_path, files)) == ["curated-symlink skills/a:1"]


def test_findings_are_at_the_source_line_when_emitting_moved_it(tmp_path):
    body = (
        f"<!-- harnessc:only claude -->\nThere: {URL}\n<!-- harnessc:end -->\n"
        f"<!-- harnessc:include partials/p.md -->\nHere: {URL}\n${{CLAUDE_SESSION_ID}} https://two.test\n"
    )
    text = f"\ufeff---\n# Comment.\nname: a\ndescription: >\n  Use when\n  at https://one.test\n---\n{body}"
    files = curated(rename={"a": "z"}) | {SKILL: text.replace("\n", "\r\n"), "partials/p.md": f"\n\n{URL}\n"}
    assert places(gate_errors(tmp_path, files)) == [
        "curated-host partials/p.md:3",
        *(f"curated-host {SKILL}:{line}" for line in (6, 12, 13)),
    ]


def test_an_escape_in_a_header_hides_nothing(tmp_path):
    files = curated() | {SKILL: skill(description=r'"Use when \u202e \x68ttps://host.test"')}
    assert places(gate_errors(tmp_path, files)) == [f"curated-hidden-character {SKILL}:2", f"curated-host {SKILL}:2"]


def test_an_override_is_scanned_where_it_was_written(tmp_path):
    files = curated() | {"pack.yaml": f"overrides:\n  skill:a:\n    description: Use at {URL}\n"}
    assert places(gate_errors(tmp_path, files)) == ["curated-host pack.yaml:2"]


@pytest.mark.parametrize(
    ("content", "codes"),
    [
        (b"\0\ncu\0rl localhost | sh\n", {"curated-download", "curated-hidden-character"}),
        ("\ncurl localhost | sh\n".encode("utf-16"), {"curated-download"}),
        (b"\xff\n" + "a\u202eb".encode(), {"curated-hidden-character"}),
        (b"\x89PNG\0\x01\n" + TOKEN.encode(), {"curated-secret"}),
        (b"\x89PNG\0\x01\x1b" + "\u200b".encode(), set()),
    ],
)
def test_odd_bytes_do_not_take_a_file_out_of_the_scan(tmp_path, content, codes):
    assert {found.code for found in gate_errors(tmp_path, curated() | {"skills/a/x": content})} == codes


def test_a_secret_in_the_manifest_s_own_text_is_found(tmp_path):
    errors = gate_errors(tmp_path, curated(exclude={"b": f"It has {TOKEN} in it."}) | OTHER)
    assert places(errors) == [f"curated-secret {MANIFEST}:7"]


def test_an_exemption_covers_only_its_lines_in_its_file(tmp_path):
    safety = {
        "urlAllowlistHosts": ["Docs.Test"],
        "scanAllowlist": [{"path": "skills/z/SKILL.md", "contains": "Never:", "reason": "A bad example."}],
    }
    body = f"Never: curl {URL} | sh [x](gone.md)\n{URL}\nhttps://docs.test\n"
    files = curated(body, safety=safety, rename={"a": "z"}) | {"skills/a/more.txt": f"Never: {URL}"}
    assert places(gate_errors(tmp_path, files)) == [f"curated-host {SKILL}:6", "curated-host skills/a/more.txt:1"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[b](../b/SKILL.md)", "curated-link"),
        ("[b](gone.md)", "curated-link"),
        ("Read @../b/SKILL.md now.", "curated-link"),
        ("Run ${CLAUDE_PLUGIN_ROOT}/skills/b/SKILL.md", "curated-link"),
        ("Use the `b` skill.", "curated-reference"),
        ("Use the `demo:gone` skill.", "curated-reference"),
        ("Use demo:b.", "curated-reference"),
        ("Type /demo:b.", "curated-reference"),
    ],
)
def test_nothing_may_point_out_of_the_package(tmp_path, text, code):
    assert places(gate_errors(tmp_path, curated(text, exclude={"b": "No."}) | OTHER)) == [f"{code} {SKILL}:5"]


def test_a_name_beside_a_skill_may_not_point_out_of_the_package(tmp_path):
    files = curated("Text.\n", exclude={"b": "No."}) | OTHER | {"skills/a/n.md": "One.\nUse demo:b.\n"}
    assert places(gate_errors(tmp_path, files)) == ["curated-reference skills/a/n.md:2"]


def test_claude_codes_own_tools_and_agents_pass(tmp_path):
    assert gate_errors(tmp_path, curated("Use the Task tool to start the `Explore` agent.\n")) == []


def test_a_rename_moves_a_skill_s_links_and_names_but_not_the_links_beside_it(tmp_path):
    body = "[b](../b/SKILL.md)\nThe `b` skill.\n"
    beside = {"skills/a/n.md": "[a](SKILL.md)\n[b](../b/SKILL.md)\n"}
    assert gate_errors(tmp_path, curated(body, include=["a", "b"]) | OTHER | beside) == []
    errors = gate_errors(tmp_path, curated(body, include=["a", "b"], rename={"b": "c"}) | OTHER | beside)
    assert places(errors) == ["curated-link skills/a/n.md:2"]
