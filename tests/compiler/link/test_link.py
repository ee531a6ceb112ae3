import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

import harnessc_runtime
from harnessc.link import link
from harnessc.link.carried import left_out, needs_of
from harnessc.link.runtime_modules import imports
from harnessc.read import read
from harnessc.read.beside import leaving_links
from harnessc.read.reach import files_for
from harnessc_targets import load_target
from harnessc_targets.emit.loop import emit, plan_for
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File

RUNTIME = Path(harnessc_runtime.__file__).parent
CARRIED = "harnessc/pack/my-pack/"


def hooks(command):
    return json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}})


def skill(body):
    return f"---\nname: s\ndescription: A skill.\n---\n{body}\n"


@pytest.fixture
def linked(tmp_path):
    """Writes a pack and its bundle. Gives the files that link added, and its diagnostics."""

    def run(files, carry=None, target="codex"):
        for path, text in (files | ({"pack.yaml": json.dumps({"carry": carry})} if carry else {})).items():
            (tmp_path / "My Pack" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "My Pack" / path).write_bytes(text.encode())
        (source,) = read(str(tmp_path / "My Pack")).sources
        plan = plan_for(load_target(target), source.pack, load_target(target).layouts[Scope.BUNDLE])
        emitted = [out for out in emit(plan) if isinstance(out, File)]
        reached = files_for(source, needs_of(plan, emitted), left_out(plan, source.pack))
        added, _ = link(plan, emitted, reached, leaving_links(source.tree, source.pack.skills))
        for file in emitted + added:
            (tmp_path / "out" / file.path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "out" / file.path).write_bytes(file.content)
        return {file.path: file.content for file in added}, [(each.code, each.severity) for each in reached.diagnostics]

    return run


def carried(files):
    return {path.removeprefix(CARRIED) for path in files if path.startswith(CARRIED)}


def python(tmp_path, script, *args, stdin=""):
    env = {"HOME": str(tmp_path / "home")}
    command = [sys.executable, "-I", "-S", tmp_path / "out" / script, *args]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path, env=env)


def test_the_import_pattern_finds_what_python_would():
    for path in RUNTIME.rglob("*.py"):
        source, statements = path.read_text("utf-8"), []
        running = [node for node in ast.parse(source).body if not ast.unparse(node).startswith("if TYPE_CHECKING:")]
        for node in (node for statement in running for node in ast.walk(statement)):
            assert not getattr(node, "level", 0), f"link cannot follow the relative import in {path}"
            statements += [ast.unparse(node)] if isinstance(node, ast.Import | ast.ImportFrom) else []
        assert imports(source) >= imports("\n".join(statements)), path
    assert imports("from harnessc_runtime.shell import (\n    Options,\n    lexer,\n)") == {
        "harnessc_runtime.shell",
        "harnessc_runtime.shell.lexer",
    }


def test_what_only_types_or_other_hooks_need_is_left_out(linked):
    assert not imports("if TYPE_CHECKING:\n    import os\n\n    from harnessc_runtime.lib.call import Call\n")
    files, _ = linked({"hooks/hooks.json": hooks("true")})
    assert "harnessc/hook.py" in files and not [path for path in files if "/permissions/" in path]


def test_a_pack_of_text_gets_nothing(linked):
    assert linked({"skills/s/SKILL.md": skill("Text."), "scripts/a.js": ""}) == ({}, [])


def test_one_built_in_brings_only_its_own_modules_and_runs_on_them(linked, tmp_path):
    files, _ = linked({"hooks/hooks.json": hooks("harnessc-hook block-no-verify")})
    assert not [path for path in files if any(part in path for part in ("memory", "gateguard", "foreign", "pack/"))]
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git commit -n"}})
    done = python(tmp_path, "harnessc/hook.py", "PreToolUse", stdin=call)
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_skill_reaches_memory_through_its_launcher_as_that_harness(linked, tmp_path):
    linked({"skills/s/SKILL.md": skill("Run `python3 scripts/harnessc-runtime.py memory search`.")})
    launcher = "skills/s/scripts/harnessc-runtime.py"
    saved = python(tmp_path, launcher, "memory", "save", "--title", "T", "--stdin", "--json", stdin="Body")
    assert json.loads(saved.stdout)["memory"]["sourceHarness"] == "codex"
    assert python(tmp_path, launcher, "instinct", "status").returncode == 0
    assert not list(tmp_path.rglob("*.pyc"))


def test_a_skills_own_launcher_is_kept(linked):
    own = {"skills/s/SKILL.md": skill("scripts/harnessc-runtime.py"), "skills/s/scripts/harnessc-runtime.py": ""}
    assert linked(own) == ({}, [])


def test_foreign_hooks_get_what_their_scripts_can_reach_and_no_clutter(linked):
    command = 'node "${CLAUDE_PLUGIN_ROOT}"/.tools/a.js >> "${CLAUDE_PLUGIN_ROOT}/.env"'
    kept = {"hooks/hooks.json": hooks(command), ".claude-plugin/plugin.json": '{"name": "my-pack"}'}
    kept |= {".tools/a.js": "require('../lib/c')\r\n", ".tools/b.js": "read('hooks', 'tests', 'docs', 'venv', 'dist')"}
    kept |= {"lib/tests/c.js": "read('../skills')", "skills/s/SKILL.md": skill("See src.").replace("\n", "\r\n")}
    left = "tests/t docs/d lib/node_modules/m .env lib/.npmrc venv/pyvenv.cfg dist/claude/harnessc.lock.json"
    files, found = linked(kept | dict.fromkeys([*left.split(), "README.md", "src/app.js", "library/x"], ""))
    assert (carried(files), found) == ({*kept, "package.json"}, [])
    assert files[CARRIED + ".tools/a.js"].endswith(b"\r\n")
    assert files[CARRIED + "skills/s/SKILL.md"] == skill("See src.").encode()


def test_a_python_hook_gets_the_modules_that_it_imports_and_its_project_file(linked):
    kept = {"guard.py": "import rules_engine\nfrom core.load import x", "rules_engine.py": "", "core/load.py": ""}
    kept |= {"pyproject.toml": ""}
    files, _ = linked(kept | {"hooks/hooks.json": hooks("python3 ${CLAUDE_PLUGIN_ROOT}/guard.py"), "other.py": ""})
    assert carried(files) == set(kept)


def test_a_command_that_names_only_the_root_gets_all_but_the_paperwork(linked):
    kept = {"hooks/hooks.json": hooks('npm start --prefix "${CLAUDE_PLUGIN_ROOT}"'), "src/a.js": ""}
    kept |= {"package.json": '{"files": ["README.md"]}'}
    assert carried(linked(kept | dict.fromkeys(["README.md", "CHANGELOG", "pack.html"], ""))[0]) == set(kept)


def test_a_guard_saved_with_crlf_is_carried_so_that_it_runs(linked):
    files, _ = linked({"hooks/hooks.json": hooks("${CLAUDE_PLUGIN_ROOT}/go"), "go": "#!/bin/sh\r\nexit 2\r\n"})
    assert files[CARRIED + "go"] == b"#!/bin/sh\nexit 2\n"


def test_a_project_carries_only_its_claude_folder_and_its_module_type(linked):
    project = {".claude/settings.json": hooks("node .claude/hooks/a.js"), ".claude/hooks/a.js": "", "src/app.js": ""}
    files, _ = linked(project | {".claude/settings.local.json": "{}", "package.json": '{"type": "module", "x": 1}'})
    assert carried(files) == {".claude/hooks/a.js", "package.json"}
    assert json.loads(files[CARRIED + "package.json"]) == {"type": "module"}


@pytest.mark.parametrize("state", ["projects/-work/session.jsonl", "history.jsonl", ".credentials.json"])
def test_a_home_folder_carries_its_scripts_and_none_of_claude_codes_state(linked, state):
    scripts = [".claude/named.py", ".claude/hooks/a.py", ".claude/scripts/lib/b.py"]
    private = [f".claude/{path}" for path in (state, "paste-cache/1.txt", "plugins/cache/p/x.py", "yet-unknown.json")]
    settings = {".claude/settings.json": hooks('python3 "$CLAUDE_PROJECT_DIR"/.claude/named.py')}
    mentions = "hooks scripts projects plugins paste-cache history.jsonl settings.json yet-unknown.json"
    assert carried(linked(settings | dict.fromkeys(scripts + private, mentions))[0]) == set(scripts)


def test_bodies_and_servers_get_only_what_they_name(linked):
    body = "Run ${CLAUDE_PLUGIN_ROOT}/scripts/a.py and see [this](../../docs/a.md)."
    server = {"mcpServers": {"m": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server/main.py"]}}}
    named = ["scripts/a.py", "scripts/lib/b.py", "docs/a.md", "server/main.py", "server/util.py"]
    others = {"skills/s/SKILL.md": skill(body), ".mcp.json": json.dumps(server), "docs/b.md": "", "bin/x": ""}
    assert carried(linked(dict.fromkeys(named, "") | others)[0]) == set(named)


def test_carry_replaces_the_default_and_cannot_leave_the_pack(linked):
    pack = {"hooks/hooks.json": hooks("true"), "node_modules/m/.x": "", "big/a": ""}
    files, found = linked(pack, carry=["./node_modules/", "../out", "missing"])
    assert (carried(files), found) == ({"node_modules/m/.x"}, [("invalid-value", "error")] * 2)


def test_a_project_that_sets_carry_still_gets_the_scripts_that_its_hooks_run(linked):
    scripts = [".claude/hooks/a.sh", ".claude/hooks/b.sh", ".claude/data/list.txt"]
    project = dict.fromkeys([*scripts, ".claude/notes/n.txt"], "") | {".claude/settings.json": hooks(scripts[0])}
    assert carried(linked(project, carry=[".claude/data"])[0]) == set(scripts)


def test_a_link_out_of_the_pack_is_reported_and_not_followed(linked, tmp_path):
    (tmp_path / "My Pack").mkdir()
    (tmp_path / "secret").write_text("x")
    (tmp_path / "My Pack/leak").symlink_to(tmp_path / "secret")
    files, found = linked({"hooks/hooks.json": hooks("ls ${CLAUDE_PLUGIN_ROOT}")})
    assert (carried(files), found) == ({"hooks/hooks.json"}, [("outside-pack", "warning")])
