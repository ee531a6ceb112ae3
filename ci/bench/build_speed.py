"""Times harnessc and rulesync in turn on the corpus's agents, skills, commands and rules, for five harnesses."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
CORPUS = TOOLS / "npm/node_modules/ecc-universal"
KINDS = ("agents", "skills", "commands", "rules")
FEATURES = ("-f", "rules,subagents,commands,skills")
RUNS = 5

HARNESSC = str(Path(sys.executable).with_name("harnessc"))
FIVE_TARGETS = [f"--target={name}" for name in ("claude", "codex", "opencode", "cursor", "pi")]
EDITED_TOGETHER = ("planner", "architect", "code-reviewer", "doc-updater", "tdd-guide")
RULESYNC = [str(TOOLS / "bin/rulesync"), "generate", "-t", "claudecode,codexcli,opencode,cursor,pi", *FEATURES]


@dataclass(frozen=True)
class Tool:
    command: Sequence[str]
    folder: Path
    source: frozenset[str]  # The entries of the folder that are not output.
    agent: Path

    def clean(self) -> None:
        """Moved aside, not deleted: a file system is slow for a while after thousands of files are removed."""
        for path in self.folder.iterdir():
            if path.name not in self.source:
                path.rename(Path(tempfile.mkdtemp(dir=self.folder.parent)) / path.name)

    def edit(self) -> None:
        with self.agent.open("a") as file:
            file.write("\nOne more line.\n")

    def edit_five(self) -> None:
        for name in EDITED_TOGETHER:
            replace(self, agent=self.agent.with_stem(name)).edit()

    def edit_header(self) -> None:
        self.agent.write_text(self.agent.read_text("utf-8").replace("specialist", "specialist again", 1), "utf-8")

    def files(self) -> dict[Path, int]:
        paths = (path for path in self.folder.rglob("*") if path.is_file() and ".home" not in path.parts)
        return {path: path.stat().st_mtime_ns for path in paths}


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float
    written: float


def run(command: Sequence[str], folder: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak memory. The home folder, and so any cache, lies in `folder`."""
    env = {"HOME": str(folder / ".home"), "PATH": f"{TOOLS / 'bin'}{os.pathsep}{os.defpath}"}
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, status
    if status:
        sys.exit(f"failed in {folder}: {' '.join(command)}")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def sample(tool: Tool, prepare: Callable[[Tool], None]) -> Sample:
    prepare(tool)
    before = tool.files()
    os.sync()
    seconds, _, megabytes = run(tool.command, tool.folder)
    return Sample(seconds, megabytes, len(tool.files().items() - before.items()))


def medians(tools: Sequence[Tool], prepare: Callable[[Tool], None]) -> list[Sample]:
    rounds = [[sample(tool, prepare) for tool in tools] for _ in range(RUNS)]
    return [
        Sample(*(statistics.median(getattr(one, part) for one in each) for part in ("seconds", "megabytes", "written")))
        for each in zip(*rounds, strict=True)
    ]


def copy_pack(destination: Path, copies: int = 1) -> None:
    """Each further copy has a suffix on the name of every asset, and on that of every folder of rules."""
    for kind in KINDS:
        shutil.copytree(CORPUS / kind, destination / kind)
        for number in range(1, copies):
            for path in (path for path in (CORPUS / kind).iterdir() if path.name != "README.md"):
                copy = destination / kind / f"{path.stem}-copy{number}{path.suffix}"
                shutil.copytree(path, copy) if path.is_dir() else shutil.copy(path, copy)
                if (named := copy / "SKILL.md" if path.is_dir() else copy).exists():
                    text = re.sub(r"(?m)^name: .*", f"name: {copy.stem}", named.read_text("utf-8"), count=1)
                    named.write_text(text, "utf-8")


def harnessc_in(folder: Path, copies: int = 1) -> Tool:
    copy_pack(folder / "source", copies)
    return Tool([HARNESSC, "build", *FIVE_TARGETS], folder, frozenset(["source"]), folder / "source/agents/planner.md")


def rulesync_in(folder: Path) -> Tool:
    """Its import is not timed, and stops at an `argument-hint` that YAML reads as a list unless that is quoted."""
    copy_pack(folder / ".claude")
    for path in (folder / ".claude/commands").iterdir():
        path.write_text(re.sub(r"(?m)^(argument-hint:) (\[.*)", r"\1 '\2'", path.read_text("utf-8"), count=1), "utf-8")
    run([RULESYNC[0], "import", "-t", "claudecode", *FEATURES], folder)
    return Tool(RULESYNC, folder, frozenset([".rulesync"]), folder / ".rulesync/subagents/planner.md")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tools = [harnessc_in(Path(scratch, "harnessc")), rulesync_in(Path(scratch, "rulesync"))]
        print(f"{'median of ' + str(RUNS):18}{'harnessc':>29}{'rulesync':>29}  times as fast")
        installing = replace(tools[0], command=[HARNESSC, "install", "source", *FIVE_TARGETS])
        cases: dict[str, tuple[Tool, Callable[[Tool], None]]] = {
            "cold": (tools[0], Tool.clean),
            "nothing changed": (tools[0], lambda tool: None),
            "one body edited": (tools[0], Tool.edit),
            "one header edited": (tools[0], Tool.edit_header),
            "five files edited": (tools[0], Tool.edit_five),
            "install": (installing, Tool.clean),
        }
        for name, (tool, prepare) in cases.items():
            ours, theirs = medians([tool, tools[1]], prepare)
            cells = (
                f"{each.seconds:8.2f} s {each.megabytes:4.0f} MB {each.written:4.0f} files" for each in (ours, theirs)
            )
            print(f"{name:18}{''.join(cells)}  {theirs.seconds / ours.seconds:.1f}", flush=True)


if __name__ == "__main__":
    main()
