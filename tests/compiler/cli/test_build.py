import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time

import pytest

from harnessc.build import driver
from harnessc.cli import COMMANDS
from tests.support import contents, document, make_pack, run

AGENT = {"agents/a.md": document(tools="Read", model="opus")}


@pytest.fixture
def here(tmp_path, monkeypatch):
    (tmp_path / "demo").mkdir()
    monkeypatch.chdir(tmp_path / "demo")
    return tmp_path / "demo"


def marketplace(count):
    plugins = [{"name": f"p{n}", "source": f"./plugins/p{n}"} for n in range(count)]
    files = {f"plugins/p{n}/agents/a.md": AGENT["agents/a.md"] for n in range(count)}
    return files | {".claude-plugin/marketplace.json": json.dumps({"name": "shop", "plugins": plugins})}


def test_a_build_ends_with_a_table_of_what_went_in_and_what_was_lost(here):
    make_pack(here / "source", AGENT)
    header, row, ending = run("build", "--target", "pi").stdout.splitlines()
    assert header.split()[:3] == ["bundle", "agents", "skills"]
    assert row.split()[:3] == ["dist/pi", "1", "0"] and row.endswith("1 dropped")
    assert ending.startswith("Wrote")


def test_json_has_the_diagnostics_and_losses_with_their_source_lines(here):
    make_pack(here, {"agents/a.md": document(tools="Read, Grpe", model="opus")})
    result = json.loads(run("build", "--target", "pi", "--format", "json").stdout)
    warning = {"code": "unknown-tool", "severity": "warning", "path": "agents/a.md", "line": 3, "column": 14}
    loss = {"target": "pi", "kind": "agent", "asset": "a", "field": "model", "grade": "dropped", "line": 4}
    assert any(
        warning.items() <= found.items() and found["message"] and found["help"] for found in result["diagnostics"]
    )
    assert any(loss.items() <= found.items() and found["path"] == "agents/a.md" for found in result["losses"])


def test_a_diagnostic_shows_its_line_and_a_hint(here):
    make_pack(here, {"agents/a.md": document(tools="[Read, Grpe]")})
    headline, *rest = run("check", "--target", "claude").stderr.splitlines()
    assert headline.startswith("agents/a.md:3:15: warning[unknown-tool]: ")
    assert rest == ["  3 | tools: [Read, Grpe]", "    |               ^", "  help: did you mean 'Grep'?"]


def test_many_warnings_of_one_cause_are_one_group_that_check_lists(here):
    make_pack(here, {f"agents/a{n}.md": document(f"Use for {n}.", tools="Grpe") for n in range(9)})
    assert run("build", "--target", "claude").stderr.count("warning[unknown-tool]") == 1
    assert run("check", "--target", "claude").stderr.count("warning[unknown-tool]") == 9


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_no_finding_prints_a_secret_or_a_terminal_escape(here, form):
    token = "ghp_" + "Zq8" * 12
    make_pack(here, {"agents/a.md": document(body=f"{token} [a](gone.md)\n\x1b[2J [b](\x1b[2Jgone.md)\n")})
    result = run("check", "--target", "claude", "--format", form, color=True)
    assert "secret" in result.output and token not in result.output and "\x1b[2J" not in result.output


def test_bad_input_leaves_the_last_good_output(here):
    make_pack(here, AGENT)
    run("build")
    before = contents(here / "dist")
    make_pack(here, {"agents/a.md": document(body="New.\n"), "agents/b.md": b"\xff", "hooks/hooks.json": "{"})
    result = run("build")
    assert (result.exit_code, contents(here / "dist")) == (1, before)
    assert "agents/b.md:1" in result.stderr and "hooks/hooks.json:1" in result.stderr


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["build", "--target", "cluade"], "did you mean 'claude'"),
        (["biuld"], "did you mean 'build'"),
        (["build", "nowhere"], "not a folder"),
        (["build", "--out", "agents"], "among the pack's own files"),
        (["build", "--out", "agents/a.md"], "not a folder"),
    ],
)
def test_a_mistaken_request_exits_2_with_a_hint(here, args, hint):
    make_pack(here, AGENT)
    result = run(*args)
    assert result.exit_code == 2 and hint in result.stderr


@pytest.mark.parametrize("out", ["dist", "."])
def test_the_output_is_never_read_as_source(here, out):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/go.sh"}]}]}}
    make_pack(here, AGENT | {"hooks/hooks.json": json.dumps(hooks), "go.sh": "true"})
    run("build", "--out", out)
    assert run("build", "--out", out, "--check").exit_code == 0


def test_an_output_folder_that_the_pack_runs_from_is_refused(here):
    server = {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/server.js"]}
    make_pack(here, {".mcp.json": json.dumps({"mcpServers": {"s": server}}), "dist/server.js": ""})
    assert run("build").exit_code == 2 and run("build", "--out", "bundles").exit_code == 0


def test_each_plugin_of_a_marketplace_gets_a_folder_unless_one_is_chosen(here):
    make_pack(here, marketplace(2))
    losses = json.loads(run("build", "--target", "pi", "--format", "json").stdout)["losses"]
    assert {loss["path"] for loss in losses} == {"plugins/p0/agents/a.md", "plugins/p1/agents/a.md"}
    run("build", "--target", "pi", "--plugin", "p1", "--out", "one")
    assert (here / "dist/p0/pi/agents/a.md").exists() and (here / "one/pi/agents/a.md").exists()


def test_a_large_marketplace_builds_whole(here):
    make_pack(here, marketplace(12))
    assert run("build").exit_code == 0 and (here / "dist/p11/pi/agents/a.md").exists()


def test_a_fault_of_our_own_is_a_message_and_no_traceback(here, monkeypatch):
    monkeypatch.delenv("HARNESSC_TRACEBACK")
    monkeypatch.setattr(driver, "run_build", lambda *args: 1 / 0)
    result = run("build")
    assert result.exit_code == 1 and "ZeroDivisionError" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert command in run("--help").stdout
    result = run(command, "--help")
    assert result.exit_code == 0 and "usage" in result.output.lower()


def test_the_shell_completes_targets():
    words = {"_HARNESSC_COMPLETE": "bash_complete", "COMP_WORDS": "harnessc build --target co", "COMP_CWORD": "3"}
    assert run(env=words).stdout.split() == ["plain,codex", "plain,copilot"]


def test_watch_survives_a_broken_edit(here):
    make_pack(here, AGENT)
    command = [sys.executable, "-m", "harnessc", "build", "--watch", "--target", "claude"]
    lines = queue.Queue()

    def wait_for(text):
        while text not in lines.get(timeout=60):
            pass

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()
        try:
            wait_for("Watching")
            make_pack(here, {"agents/a.md": document(tools="{x")})
            wait_for("unreadable-tools")
            make_pack(here, {"agents/a.md": document(body="Mended.\n")})
            wait_for("Wrote")
        finally:
            os.kill(process.pid, signal.SIGTERM)
            reader.join()
    assert (here / "dist/claude/agents/a.md").read_text().endswith("Mended.\n")


def test_json_has_every_source_line_though_the_text_before_it_showed_one(here):
    make_pack(here / "source", {f"agents/a{n}.md": document(tools=f"Grpe{n}") for n in range(5)})
    time.sleep(0.015)  # Nothing is remembered of a file that changed within the clock's last tick.
    assert run("build", "--target", "pi").stderr.count("| tools: Grpe") == 1
    diagnostics = json.loads(run("build", "--target", "pi", "--format", "json").stdout)["diagnostics"]
    excerpts = [each["excerpt"] for each in diagnostics if each["code"] == "unknown-tool"]
    assert excerpts == [f"tools: Grpe{n}" for n in range(5)]
