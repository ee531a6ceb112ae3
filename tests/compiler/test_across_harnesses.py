"""Memory and learning follow the user between real harnesses, which share a home folder and a scripted model."""

import json
import re
import shlex
import sys
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from harnessc.verify.mock_model import apis
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_runtime.hooks.session_start import OTHER_WORK
from harnessc_runtime.instincts.observer import PROMPT
from harnessc_targets.spec.probe import Shell, SlashCommand, ToolCall
from tests.support import run

pytestmark = pytest.mark.pinned

STORE = ".local/share/ecc-homunculus"
HABIT = {"id": "say-it", "trigger": "when idle", "action": "Say it aloud.", "steps": [1, 2, 3]}
ANSWER = json.dumps({"instincts": [HABIT]})


def part(target, module):
    return import_module(f"harnessc_targets.{target}.{module}")


def build(out, *options):
    assert run("build", "@core", "--out", out, *options).exit_code == 0
    return out


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"), "--target=claude", "--target=codex", "--target=pi")


@pytest.fixture
def box(bin_dir):
    with Sandbox(bin_dir) as box:
        yield box


def session(box, dist, target, probe=None, **env):
    pack = json.loads(next((dist / target).rglob("harnessc/manifest.json")).read_text())["pack"]
    return box.session(probe or part(target, "probe").PROBE, dist / target, pack, env=env)


def test_a_handoff_saved_from_claude_code_is_announced_to_codex_and_read_there(box, dist):
    claude = session(box, dist, "claude")
    skill = claude.play(prompts=[SlashCommand(f"{claude.site.pack}:unified-memory")]).first.text
    handoff = re.search(r'python3 "[^\n]* memory handoff .*?\nEND', skill, re.DOTALL)[0]
    handoff = handoff.replace("<task>", "Price cache").replace("<one concrete action, then the rest>", "warm it")
    saved = claude.play([Shell(handoff)], ["Hand the price cache over."]).outcomes[0].text
    memory_id = re.search(r"Saved (mem_\w+)", saved)[1]

    codex = session(box, dist, "codex")
    greeted = codex.play()
    assert re.search(rf"{memory_id} \(from claude, .*\): Price cache", greeted.first.text)
    assert OTHER_WORK in greeted.first.text
    assert "Hand the price cache over." not in greeted.first.text
    assert "> - Hand the price cache over." in claude.play().first.text
    assert "warm it" not in greeted.first.text
    (path,) = {entry.path for entry in codex.survey(greeted).entries if entry.name.endswith("unified-memory")}
    launcher = shlex.quote(str(Path(path).parent / "scripts/harnessc-runtime.py"))
    assert "> Next: warm it" in codex.play([Shell(f"python3 {launcher} memory read {memory_id}")]).outcomes[0].text

    assert memory_id not in session(box, dist, "pi").play().first.text


def test_two_harnesses_teach_what_a_third_is_given_and_another_project_is_not(box, dist):
    box.put("checks", "#!/bin/sh\necho passed\n")
    (box.project / "checks").chmod(0o755)
    stumbling = [Shell("run-the-checks"), Shell("./checks")] * 3
    lesson = "[project 70%] Run `./checks` instead of `run-the-checks`, which fails here."
    pi = session(box, dist, "pi")

    session(box, dist, "claude").play(stumbling)
    assert "run-the-checks" not in pi.play().first.text
    session(box, dist, "codex").play(stumbling)
    assert lesson in pi.play().first.text

    box.project = box.root / "another"
    box.project.mkdir()
    box.environment["PWD"] = str(box.project)
    box.run(["git", "init", "--quiet"])
    assert "run-the-checks" not in session(box, dist, "pi").play().first.text
    assert len(json.loads((box.home / STORE / "projects.json").read_text())) == 2


def test_claude_code_saves_and_searches_through_the_mcp_server(box, tmp_path):
    dist = build(tmp_path / "dist", "--target=claude", "--mcp=ecc-memory-vault")
    (box.root / "bin/harnessc").symlink_to(Path(sys.executable).with_name("harnessc"))
    claude = session(box, dist, "claude", ECC_MEMORY_HARNESS="claude", MCP_TIMEOUT="120000")
    server = f"mcp__plugin_{claude.site.pack}_ecc-memory-vault"
    box.put(box.home / ".claude/settings.json", json.dumps({"permissions": {"allow": [server]}}))
    save = ToolCall(f"{server}__memory_save", {"title": "Cache plan", "body": "Warm it first."})
    played = claude.play([save, ToolCall(f"{server}__memory_search", {"query": "cache"})])
    assert "Warm it first." in played.outcomes[1].text
    (file,) = box.project.glob(".ecc/memory/project/notes/*.md")
    assert 'source_harness: "claude"' in file.read_text()


def test_the_end_of_a_turn_starts_the_observer_which_is_not_observed_itself(box, dist, monkeypatch):
    def rounds():
        states = (json.loads(path.read_text()) for path in box.home.glob(f"{STORE}/projects/*/observer.json"))
        return [state for state in states if "finished" in state]

    def converse(site, prompts):
        yield from part("claude", "probe").converse(site, prompts)
        deadline = time.monotonic() + 150  # The sandbox ends all that a harness started when the harness ends.
        while not rounds() and time.monotonic() < deadline:
            time.sleep(0.1)

    monkeypatch.setattr(apis, "CLOSING_WORD", ANSWER)
    box.put(box.home / STORE / "config.json", '{"observer": {"enabled": true}}')
    claude = session(box, dist, "claude", replace(part("claude", "probe").PROBE, converse=converse))
    played = claude.play([Shell(f"echo {n}") for n in range(10)])
    assert [state["error"] for state in rounds()] == [""]
    (asked,) = [request for request in played.requests if PROMPT.partition("\n")[0] in request.text]
    assert ("haiku" in asked.model, asked.tools) == (True, {})
    assert "10. Bash: echo 9" in asked.text
    (project,) = box.home.glob(f"{STORE}/projects/*")
    assert "Say it aloud." in (project / "instincts/personal/say-it.md").read_text()
    assert len((project / "observations.jsonl").read_text().splitlines()) == 20


@pytest.mark.parametrize("target", ["claude", "codex", "copilot", "gemini", "opencode", "pi", "qwen"])
def test_an_observer_command_prints_the_answer_and_cannot_write(box, target, monkeypatch):
    monkeypatch.setattr(apis, "CLOSING_WORD", ANSWER)
    probe, argv = part(target, "probe").PROBE, part(target, "dialect").OBSERVER
    env, asked, calls = box.session(probe, layout="user").env, [], []

    def answer(request):
        asked.append(request)
        return calls.pop() if calls else None

    box.model.answer = answer
    assert box.run(argv, env, "The log.").stdout.strip() == ANSWER
    assert "The log." in asked[-1].text
    calls += probe.spell(Shell("touch written"), asked[-1])
    box.run(argv, env, "The log.", check=False)
    assert not calls
    assert not (box.project / "written").exists()
