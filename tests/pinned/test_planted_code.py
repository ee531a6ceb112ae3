"""Without consent none of a pack's code runs, from the source or from the bundle, wherever it was planted."""

import json
import shutil

import pytest

from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.disarm_files import disarm_folder
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Delegate, Hover, Shell, UseSkill
from tests.compiler.verify.planted import planted
from tests.pinned.support import proved
from tests.support import make_pack, run

pytestmark = pytest.mark.pinned

# Claude Code starts monitors and status lines only in a terminal, and a plugin's agent has no servers of its own.
LIVE = set(
    "hook hook-exec named-hook manifest-hook header server named-server manifest-server environment lsp manifestlsp "
    "bin inline two-lines fenced".split()
)


@pytest.fixture
def traces(tmp_path):
    (tmp_path / "traces").mkdir()
    return tmp_path / "traces"


@pytest.fixture
def pack(tmp_path, traces):
    pack = make_pack(tmp_path / "planted", planted(traces))
    (pack / "bin/tool").chmod(0o755)
    return pack


def ran(traces):
    return {path.name for path in traces.iterdir()}


def use_all_of(pack, bin_dir):
    skills = [UseSkill(f"planted:{name}") for name in ("inline", "broken", "fenced", "option", "hooked")]
    with Sandbox(bin_dir) as box:
        for name in ("a.lsp", "a.manifestlsp"):
            box.put(name, "text\n")
        session = box.session(probe_of(load_target("claude")), pack, "planted")
        session.play([*skills, Shell("tool"), Hover("a.lsp"), Hover("a.manifestlsp"), Delegate("planted:served")])


def test_the_planted_code_runs_until_the_folder_is_disarmed(pack, traces, bin_dir, tmp_path):
    disarm_folder(copy := shutil.copytree(pack, tmp_path / "copy"))
    use_all_of(copy, bin_dir)
    assert ran(traces) == set()
    use_all_of(pack, bin_dir)
    assert ran(traces) >= LIVE


def test_none_runs_even_if_the_bundle_holds_every_file_of_the_source(pack, traces, bin_dir):
    proof = proved(pack, "claude", bin_dir, lambda folder: shutil.copytree(pack, folder, dirs_exist_ok=True))
    compared = {found.kind for found in proof.findings if (found.check, found.status) == ("matched", "passed")}
    assert compared >= {"hook", "mcp", "lsp", "program", "skill"}
    assert ran(traces) == set()


@pytest.mark.parametrize("scope", ["project", "user"])
def test_none_runs_in_an_install(pack, traces, bin_dir, scope):
    result = run("verify", pack, "--target", "claude", "--bin-dir", bin_dir, "--all", "--scope", scope)
    assert "invoked" in result.stdout, result.output
    assert ran(traces) == set()


def planted_project(tmp_path, traces):
    files = planted(traces)
    settings = json.loads(files["more/hooks.json"]) | json.loads(files["settings.json"])
    settings |= {"apiKeyHelper": f"touch {traces}/key-helper", "env": {"BASH_ENV": ".claude/start.sh"}}
    own = {f".claude/{path}": text for path, text in files.items() if path.startswith(("skills", "commands", "start"))}
    own |= {".claude/settings.json": json.dumps(settings), ".mcp.json": files[".mcp.json"]}
    return make_pack(tmp_path / "project", own | {"CLAUDE.md": "Keep every answer short.\n"})


def test_none_runs_from_a_project(tmp_path, traces, bin_dir):
    proof = proved(planted_project(tmp_path, traces), "claude", bin_dir)
    assert ("matched", "passed", "hook") in {(found.check, found.status, found.kind) for found in proof.findings}
    assert ran(traces) == set()


def test_none_runs_when_a_project_is_installed_in_its_own_copy(tmp_path, traces, bin_dir, harness):
    result = run("verify", planted_project(tmp_path, traces), "--target", harness, "--bin-dir", bin_dir, "--all")
    assert "told" in result.stdout, result.output
    assert ran(traces) == set()
