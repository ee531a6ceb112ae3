"""The runtime as a user meets it: in a built bundle of the core pack, on a machine that has only Python and a shell."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harnessc_runtime.dispatch.catalogue import BUILT_INS
from harnessc_runtime.lib.events import EVENTS
from tests.support import contents, make_pack, run

ROOT = Path(__file__).parents[2]
SKIPPING = {"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    out = tmp_path_factory.mktemp("the bündle")
    assert run("build", "@core", "--target", "claude", "--out", out).exit_code == 0
    built = contents(out)
    yield out / "claude"
    assert contents(out) == built, "using a bundle must not change it"


class Machine:
    def __init__(self, folder, bundle):
        self.bundle, self.project, self.home = bundle, folder / "my projèct", folder / "home"
        (self.project / ".git").mkdir(parents=True)
        (folder / "bin").mkdir()
        (folder / "bin/python3").symlink_to(Path(sys.executable).resolve())
        self.env = {"HOME": str(self.home), "PATH": str(folder / "bin"), "CLAUDE_PLUGIN_ROOT": str(bundle)}
        self.env["LC_ALL"] = "en_US.ISO-8859-1"

    def shell(self, command, stdin=b"", **env):
        options = {"input": stdin, "cwd": self.project, "env": self.env | env, "timeout": 120}
        done = subprocess.run(command, shell=True, capture_output=True, **options)
        assert done.returncode == 0, (command, done.stderr.decode())
        return done.stdout.decode()

    def hook(self, event, payload, **env):
        """What the command that is registered for the event answers."""
        (group,) = json.loads((self.bundle / "hooks/hooks.json").read_text())["hooks"][event]
        if isinstance(payload, dict):
            payload = json.dumps({"session_id": "s", "cwd": str(self.project), **payload}, ensure_ascii=False).encode()
        answer = json.loads(self.shell(group["hooks"][0]["command"], payload, **env) or "{}")
        return answer | answer.get("hookSpecificOutput", {})

    def denial(self, payload, **env):
        return self.hook("PreToolUse", payload, **env).get("permissionDecisionReason", "")

    def skill(self, name):
        """The skill's text, as Claude Code gives it to the model."""
        folder = self.bundle / "skills" / name
        return (folder / "SKILL.md").read_text("utf-8").replace("${CLAUDE_SKILL_DIR}", str(folder))


@pytest.fixture
def machine(tmp_path, bundle):
    return Machine(tmp_path, bundle)


def writing(path, content="x", **more):
    return {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}, **more}


def instinct(key, trigger, action, domain="testing"):
    return f'---\nid: {key}\ntrigger: "{trigger}"\nconfidence: 0.8\ndomain: {domain}\n---\n## Action\n{action}\n'


def test_every_built_in_is_registered_and_documented(bundle):
    hooks = json.loads((bundle / "harnessc/manifest.json").read_text())["hooks"]
    assert {hook["builtin"] for group in hooks.values() for hook in group} >= set(BUILT_INS)
    page = (ROOT / "docs/built-in-hooks.md").read_text("utf-8")
    assert [name for name in BUILT_INS if f"`{name}`" not in page] == []


def test_every_event_runs_on_the_modules_that_were_linked(machine):
    for event in EVENTS:
        payload = writing("café.py", "breakpoint()", prompt="No, use tabs", source="startup")
        assert "did not run" not in machine.hook(event, payload, ECC_HOOK_PROFILE="strict").get("systemMessage", "")
    assert not (machine.home / ".local/state/harnessc/crashes.jsonl").exists()


def test_an_unreadable_payload_passes_and_a_huge_one_is_still_guarded(machine):
    make_pack(machine.project, {"çà/ruff.toml": ""})
    assert [machine.hook("PreToolUse", raw) for raw in (b"", b'{"a', b"[" * 200_000)] == [{}] * 3
    assert machine.denial(writing("çà/ruff.toml", "x = 1\n" * 1_700_000)).startswith("çà/ruff.toml is a linter")


def test_without_writable_state_guards_hold_and_nothing_locks_the_user_out(machine):
    machine.home.write_text("a file, in which not even root can make a folder")
    assert "block-no-verify" in machine.denial(SKIPPING)
    answer = machine.hook("PreToolUse", writing("ledger.py"))
    assert list(answer) == ["systemMessage"]
    assert "lets this call through" in answer["systemMessage"]
    assert machine.hook("SessionStart", {"source": "startup"})["additionalContext"]


def test_twenty_calls_at_once_are_each_denied_once_and_all_remembered(machine):
    machine.denial(SKIPPING)  # Fills the bytecode cache, which twenty processes would each take time to do.
    calls = [writing(f"part{n % 10}/ledger.py", tool_use_id=f"first{n % 10}") for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        denials = list(pool.map(machine.denial, calls))
    assert all(denials)
    assert denials[:10] == denials[10:]
    state = json.loads((machine.home / ".local/state/harnessc/sessions/s/state-s.json").read_text())
    assert (state["fact_force_denials"], len(set(state["checked"]))) == (10, 10)
    assert machine.denial({**calls[0], "tool_use_id": "retry"}) == ""


def test_the_commands_in_the_memory_skill_work_as_written(machine):
    recall, *writes = re.findall(r"```sh\n(.*?)```", machine.skill("unified-memory"), re.DOTALL)
    ids = [re.search(r"mem_\w+", machine.shell(block))[0] for block in writes]
    recalled = machine.shell("set -e\n" + recall.replace("<id>", ids[-1]))
    assert "Price cache is cleared" in recalled
    assert "handoff from claude to codex" in recalled
    assert "> Open questions" in recalled


def test_the_verbs_in_the_learning_skill_work_as_written(machine):
    text = machine.skill("continuous-learning")
    start = re.search(r"```sh\n(.*) status\n", text)[1]
    make_pack(machine.project, {"shared.yaml": "".join(instinct(f"n{n}", "when testing", "Tëst.") for n in range(3))})
    machine.shell(f"{start} import shared.yaml")
    cells = re.findall(r"(?m)^\|[^|]+\| (`.*?) \|", text)
    verbs = [verb.replace("<file>", "out.yaml") for cell in cells for verb in re.findall(r"`(.*?)`", cell)]
    said = {verb: machine.shell(f"{start} {verb}") for verb in verbs}
    assert "Tëst." in said["status"]
    named = (re.findall(r"Run `(\w+)", path.read_text("utf-8")) for path in ROOT.glob("source/commands/instinct-*"))
    assert {"learn", "status"} <= {verb for each in named for verb in each} <= {verb.split()[0] for verb in verbs}


def test_instincts_evolve_into_a_pack_that_checks_and_builds_for_every_harness(machine, tmp_path):
    def harnessc(arguments):
        return machine.shell(f'"{sys.executable}" -m harnessc instinct {arguments}')

    awkward = "Mind !`date`, $ARGUMENTS, $1, ${HOME}, {{args}}, @notes.md, [a](gone.md) and <!-- harnessc:end -->."
    blocks = [instinct(f"db{n}", f"when writing: database migrations #{n}", awkward) for n in range(3)]
    blocks.append(instinct("lint-first", "before a git commit", "Run `make lint` before each commit.", "workflow"))
    make_pack(machine.project, {"shared.yaml": "".join(blocks)})
    harnessc("import shared.yaml")
    pack = Path(re.search(r"harnessc build '?(.*?)'?$", harnessc("evolve --generate"))[1])
    assert {"agents", "commands", "skills"} <= set(os.listdir(pack))
    checked = run("check", pack, "--format", "json")
    assert checked.exit_code == 0
    codes = {found["code"] for found in json.loads(checked.stdout)["diagnostics"]}
    assert codes <= {"context-budget", "widened-permission"}  # What some harness lacks, and no fault of the pack.
    assert run("build", pack, "--out", tmp_path / "dist").exit_code == 0
    bundles = [contents(folder) for folder in (tmp_path / "dist").glob("[!.]*/")]
    assert len(bundles) >= 9
    assert all(any(b"Run `make lint` before each commit." in text for text in each.values()) for each in bundles)


@pytest.mark.parametrize("arguments", [["memory", "search"], ["instinct", "status"]])
def test_the_passthroughs_load_none_of_the_compiler(machine, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "harnessc", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=machine.project, env=machine.env, check=True)
    loaded = set(re.findall(r"(?m)\| +(\w+)[\w.]*$", done.stderr))
    assert "harnessc_runtime" in loaded
    assert loaded.isdisjoint({"harnessc_ir", "harnessc_targets", "jinja2", "jsonschema", "mcp", "rich", "ruamel"})
