"""A scoped rule is given when a matching path is first touched, and only then."""

import pytest

ENTRY = {"id": "rules:first-touch", "builtin": "first-touch"}


@pytest.fixture
def ruled(session, tmp_path, monkeypatch):
    """A session whose pack has a rule for Python and one for a folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle/py.md").write_text("Python rule.\n")
    (tmp_path / "bundle/api.md").write_text("API rule.\n")
    session.manifest["hooks"] = {name: [ENTRY] for name in ("SessionStart", "PostToolUse", "PreCompact")}
    session.manifest["scoped_rules"] = [
        {"file": "py.md", "globs": ["**/*.py/**", "!vendor/**"], "skill": "rules-py"},
        {"file": "api.md", "globs": ["pkg/api/**"]},
    ]
    for name in ("a.py", "vendor/b.py", "pkg/api/c.txt", "pkg/apis/d.txt"):
        session.file(name)
    return session


def read(ruled, path, **fields):
    return ruled.ran("Read", {"file_path": path}, **fields).context


@pytest.mark.parametrize("tool", ["Read", "Write", "Edit"])
def test_a_rule_comes_once(ruled, tool):
    assert [read(ruled, path) for path in ("pkg/apis/d.txt", "vendor/b.py", "../a.py")] == ["", "", ""]
    assert [ruled.ran(tool, {"file_path": path}).context for path in ("a.py", "b.py")] == ["Python rule.", ""]


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("sed -n 1,9p pkg/api/c.txt | head", "API rule."),
        ("cd pkg && cat api/c.txt", "API rule."),
        ("cd pkg/api; make", "API rule."),
        ("cat pkg/*/c.{txt,md}", "API rule."),
        ("pytest a.py::test_a", "Python rule."),
        ("lint --file=a.py", "Python rule."),
        ("echo 1 > new.py", "Python rule."),
        ("echo a.py 2>&1", ""),
        ("grep missing.py .", ""),
        ("cat <<EOF\na.py\nEOF", ""),
        ("cat '\0' \"", ""),
    ],
)
def test_a_shell_command_touches_what_it_names(ruled, command, told):
    assert ruled.ran("Bash", {"command": command}).context == told


def test_it_comes_again_after_compaction_and_for_a_subagent(ruled):
    assert read(ruled, "a.py") == read(ruled, "a.py", agent_id="child") == "Python rule."
    ruled.send("SessionStart", source="resume")
    assert read(ruled, "a.py") == ""
    for name, source in (("PreCompact", "auto"), ("SessionStart", "compact"), ("SessionStart", "clear")):
        ruled.send(name, source=source)
        assert read(ruled, "a.py") == "Python rule."


def test_a_session_that_starts_in_the_folder_has_it_unless_the_harness_loads_it_there(ruled):
    folder = str(ruled.project / "pkg/api")
    assert ruled.send("SessionStart", cwd=folder).context == "API rule."
    ruled.manifest["scoped_rules"][1]["own_in"] = "pkg/api"
    assert ruled.send("SessionStart", cwd=folder, session="other").context == ""
    assert read(ruled, "c.txt", cwd=folder, session="other") == ""


def test_a_rule_that_the_model_fetched_by_the_index_is_not_repeated(ruled, tmp_path):
    assert ruled.ran("Skill", {"skill": "core:rules-py"}).context == ""
    assert ruled.ran("Bash", {"command": f"cat {tmp_path}/bundle/api.md pkg/api/c.txt"}).context == ""
    assert read(ruled, "pkg/api/e.py") == ""


@pytest.mark.parametrize("text", ["é" * 12_000, "".join(f"Line {number}.\n" for number in range(2_000))])
def test_a_long_rule_comes_whole_in_parts_that_fit(ruled, tmp_path, text):
    (tmp_path / "bundle/py.md").write_bytes(text.encode())
    parts = [read(ruled, path) for path in ("a.py", "x", "y", "z")]
    assert max(len(part.encode()) for part in parts) < 9_500
    assert "".join(part.partition("(More rules")[0] for part in parts).replace("\n", "") == text.replace("\n", "")
    assert parts[-1] == ""


def test_the_files_of_one_patch_share_the_room(ruled, tmp_path):
    for name in ("py", "api"):
        (tmp_path / f"bundle/{name}.md").write_text(f"{name} rule\n" * 700)
    files = ("a.py", "pkg/api/c.txt")
    events = [ruled.event("PostToolUse", tool="Edit", input={"file_path": path}, call_id="one") for path in files]
    first, second = ruled.deliver(events).context, read(ruled, "x")
    assert len(first) < 9_500
    assert [(first + second).count(f"{name} rule") for name in ("py", "api")] == [700, 700]


def test_before_a_call_it_is_the_reason_for_one_denial(ruled):
    ruled.manifest["hooks"] = {"PreToolUse": [ENTRY]}
    assert "Python rule." in ruled.pre("Read", {"file_path": "a.py"}).deny
    assert not ruled.pre("Read", {"file_path": "a.py"}).deny


def test_no_profile_switches_it_off_and_it_keeps_no_path(ruled):
    ruled.env.update(ECC_HOOK_PROFILE="minimal", ECC_HOOKS_ENABLED="off")
    assert read(ruled, "private-name.py") == "Python rule."
    kept = [path for path in ruled.home.rglob("*") if path.is_file()]
    assert kept and not [path for path in kept if b"private-name" in path.read_bytes()]
