"""Time the hooks before a shell call, an edit and a read, against starting Python and importing json.

The core pack runs as its Claude bundle registers it, in the standard profile, in a project with no hookify rules and
in one with 20. The edit is of a file that GateGuard has already asked about. Fails past 2.5 times.

With `--against-ecc`, ECC's own hook scripts are run too, for the same calls and all at once as Claude Code does.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from harnessc_runtime.dispatch.matchers import matches
from harnessc_runtime.lib import crashes

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / ".tools/npm/node_modules/ecc-universal"
BUDGET = 2.5
ROUNDS = 60
ECC_ROUNDS = 7
RULES = 20

BARE = 'python3 -I -S -c "import json"'
CALLS = {
    "Bash": {"command": "git status --short && python -m pytest -q tests/test_app.py | tail -5"},
    "Edit": {"file_path": "src/app.py", "old_string": "limit = 1", "new_string": "limit = 2"},
    "Read": {"file_path": "src/app.py"},
}
RULE = "---\nname: rule-{0}\nenabled: true\nevent: {1}\naction: block\npattern: {2}\n---\n\nNot that.\n"
_call_ids = count()


def prepare(folder: Path) -> dict[str, str]:
    (folder / "bin").mkdir()
    (folder / "bin/python3").symlink_to(Path(sys.executable).resolve())  # Not a version manager's slow shim.
    build = ["build", "@core", "--target", "claude", "--out", f"{folder}/dist"]
    subprocess.run([Path(sys.executable).with_name("harnessc"), *build], check=True, capture_output=True)
    path = os.pathsep.join([str(folder / "bin"), str(ROOT / ".tools/bin"), os.defpath])
    return {"HOME": str(folder), "TMPDIR": str(folder), "PATH": path}


def in_project(env: dict[str, str], rules: int) -> dict[str, str]:
    project = Path(tempfile.mkdtemp(dir=env["HOME"]))
    for name in ("src", ".claude"):
        (project / name).mkdir()
    (project / "src/app.py").write_text("limit = 1\n")
    for n in range(rules):
        event, pattern = (("bash", rf"deploy{n}\s+--prod"), ("file", rf"console\.log{n}\("))[n % 2]
        (project / f".claude/hookify.rule-{n}.local.md").write_text(RULE.format(n, event, pattern))
    subprocess.run(["git", "init", "--quiet", project], env=env, check=True)
    return {**env, "CLAUDE_PROJECT_DIR": str(project)}


def registered(plugin: Path, tool: str) -> list[str]:
    """The commands that Claude Code waits for before this tool."""
    groups = json.loads((plugin / "hooks/hooks.json").read_text("utf-8"))["hooks"]["PreToolUse"]
    handlers = (handler for group in groups if matches(group.get("matcher", ""), tool) for handler in group["hooks"])
    return [handler["command"] for handler in handlers if not handler.get("async")]


def deliver(commands: list[str], tool: str, given: dict[str, Any], env: dict[str, str]) -> tuple[float, str]:
    """The milliseconds until all have answered a new call, and what they said."""
    project = env["CLAUDE_PROJECT_DIR"]
    call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{next(_call_ids)}"}
    payload = json.dumps({"session_id": Path(project).name, "cwd": project, "hook_event_name": "PreToolUse", **call})
    started = time.perf_counter()
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    running = []
    for command in commands:
        stdin, writer = os.pipe()
        os.write(writer, payload.encode())
        os.close(writer)
        running.append(
            subprocess.Popen(command, shell=True, stdin=stdin, stdout=pipe, stderr=quiet, cwd=project, env=env)
        )
        os.close(stdin)
    said = b"".join(process.communicate()[0] for process in running)
    return 1000 * (time.perf_counter() - started), said.decode()


def medians(rounds: int, *runs: Callable[[], tuple[float, str]]) -> list[float]:
    """The runs take turns, so that a busy moment slows them all. The first two rounds only fill the caches."""
    times = [[run()[0] for run in runs] for _ in range(rounds + 2)][2:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def measure(tool: str, bundle: Path, env: dict[str, str], against_ecc: bool) -> bool:
    ours, given = registered(bundle, tool), CALLS[tool]
    plain, ruled = (in_project({**env, "CLAUDE_PLUGIN_ROOT": str(bundle)}, rules) for rules in (0, RULES))
    forbidden = {**given, "command": "deploy18 --prod", "new_string": "console.log19("}
    if tool != "Read" and "Not that." not in deliver(ours, tool, forbidden, ruled)[1]:
        raise SystemExit(f"the hookify rules do not apply to {tool}, so its time would mean nothing")
    runs = (([BARE], plain), (ours, plain), (ours, ruled))
    bare, *times = medians(ROUNDS, *(partial(deliver, commands, tool, given, each) for commands, each in runs))
    if failures := crashes.read(env):
        raise SystemExit(f"a hook failed: {failures[0]}")
    for rules, took in zip((0, RULES), times, strict=True):
        ratio = f"{took / bare:.2f} x {bare:.1f} ms (budget {BUDGET} x)"
        print(f"PreToolUse {tool}, {rules} hookify rules: {len(ours)} process, {took:.1f} ms, {ratio}")
    if against_ecc:
        theirs = registered(CORPUS, tool)
        (ecc,) = medians(
            ECC_ROUNDS, partial(deliver, theirs, tool, given, {**plain, "CLAUDE_PLUGIN_ROOT": str(CORPUS)})
        )
        print(f"PreToolUse {tool}, ECC: {len(theirs)} hooks, {ecc:.0f} ms, {ecc / times[0]:.0f} x ours")
    return len(ours) == 1 and max(times) <= BUDGET * bare


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against-ecc", action="store_true", help="also run and time ECC's hook scripts")
    against_ecc = parser.parse_args().against_ecc
    with tempfile.TemporaryDirectory() as folder:
        env = prepare(Path(folder))
        held = [measure(tool, Path(folder, "dist/claude"), env, against_ecc) for tool in CALLS]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
