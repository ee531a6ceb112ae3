import json

from tests.support import bundle_of, document


def test_a_targets_key_limits_an_asset_to_some_harnesses(tmp_path):
    files = {
        "skills/all/SKILL.md": document(),
        "skills/one/SKILL.md": document(targets="codex"),
        "skills/most/SKILL.md": document(targets="{codex: false}"),
    }
    names = {t: {skill.name for skill in bundle_of(tmp_path, files, t).plan.pack.skills} for t in ("claude", "codex")}
    assert names == {"claude": {"all", "most"}, "codex": {"all", "one"}}


def test_an_only_block_reaches_only_its_targets(tmp_path):
    files = {"skills/a/SKILL.md": document(body="All.\n<!-- harnessc:only pi -->\nPi.\n<!-- harnessc:end -->\n")}
    assert bundle_of(tmp_path, files, "pi").files["skills/a/SKILL.md"].content.endswith(b"All.\nPi.\n")
    assert bundle_of(tmp_path, files, "claude").files["skills/a/SKILL.md"].content.endswith(b"All.\n")


def test_a_tool_list_or_tier_for_one_target_is_still_translated(tmp_path):
    files = {
        "agents/a.md": document(tools="Read, Bash", targets="{gemini: {tools: Read, model: haiku}}"),
        "pack.yaml": "models: {gemini: {haiku: gemini-small}}",
    }
    header = bundle_of(tmp_path, files, "gemini").files["agents/a.md"].data
    assert "read_file" in header["tools"] and "run_shell_command" not in header["tools"]
    assert header["model"] == "gemini-small"
    assert bundle_of(tmp_path, files, "claude").files["agents/a.md"].data["tools"] == ["Read", "Bash"]


def test_a_curated_bundle_holds_only_what_is_included_under_its_new_name(tmp_path):
    skills = {"include": ["old", "user"], "exclude": {"private": "Ours."}, "rename": {"old": "new"}}
    files = {
        "agents/a.md": document(),
        "skills/old/SKILL.md": document("Use for one thing.", name="old"),
        "skills/user/SKILL.md": document("Use for another.", "[Old](../old/SKILL.md)\n", name="user"),
        "skills/private/SKILL.md": document(name="private"),
        "manifests/pi-core.json": json.dumps({"skills": skills}),
    }
    built = bundle_of(tmp_path, files, "pi-core").files
    assert [path for path in built if "/" in path] == ["skills/new/SKILL.md", "skills/user/SKILL.md"]
    assert built["skills/new/SKILL.md"].data["name"] == "new"
    assert b"(../new/SKILL.md)" in built["skills/user/SKILL.md"].content
