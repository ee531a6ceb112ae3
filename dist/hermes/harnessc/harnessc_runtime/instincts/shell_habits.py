"""Habits of the shell: the command that works where another fails, what precedes a commit, and a choice of tool."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile, zip_longest

from harnessc_runtime import shell
from harnessc_runtime.instincts.habit import Habit, Moment, associations, is_usual
from harnessc_runtime.instincts.history import Step
from harnessc_runtime.lib.secrets import REDACTED
from harnessc_runtime.shell import destructive

Run = tuple[Step, list["Program"]]
Session = list[Run]  # A run with no program is an edit.

EDITS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
CHORES = frozenset("[ . chmod cp export for mkdir mv popd pushd rm set sleep source tee test touch".split())
CHECKS_BEFORE_A_COMMIT = 3
MAX_COMMAND_CHARS = 120
# The job, what an agent uses for it when told nothing, and the alternatives. Only an alternative is worth an instinct.
CHOICES = (
    ("installing or running JavaScript packages", "npm", ("pnpm", "yarn", "bun")),
    ("installing Python packages", "pip", ("uv", "poetry", "pdm", "pipenv")),
    ("searching the text of files", "grep", ("rg", "ag")),
    ("finding files by name", "find", ("fd",)),
    ("running containers", "docker", ("podman",)),
)
ALIASES = {"npx": "npm", "pnpx": "pnpm", "bunx": "bun", "pip3": "pip", "uvx": "uv", "egrep": "grep", "fdfind": "fd"}
MIN_CHOICES = 7  # A coin falls the same way seven times running less than once in a hundred.
_OVERRIDE = r"--no-veri|--force-with-lease|HUSKY=0|^git commit\b.* -[a-z]*n\b"
_PRIVATE_SETTING = r"(?i)(?:pass|pwd|key|secret|token)\w*="
_INTERPRETER = r"python[\d.]*|node|perl|ruby"


class Program:
    """One program of a command line, at two levels of detail. Neither has the file names, which differ every time."""

    def __init__(self, command: shell.ShellCommand) -> None:
        git = shell.git(command)
        first, *args = ["git", git.subcommand, *git.args] if git else command.argv
        words = [arg for arg in args if re.fullmatch(r"[\w:=+,-]+", arg)]
        settings = [f"{name}={value}" for name, value in command.assignments.items()]
        verbs = list(takewhile(lambda arg: arg == "-m" or re.fullmatch(r"\w[\w:-]*", arg), args))
        self.name = command.name
        self.stem = " ".join([first, *verbs[: 1 if git else 3]])  # `uv run pytest`
        self.form = " ".join([*settings, first, *words])  # `CI=1 uv run pytest -q`
        self.is_filter = command.piped
        line = shlex.join(command.argv)
        is_chore = command.name in CHORES or shell.is_read_only(line)
        is_quotable = len(self.form) <= MAX_COMMAND_CHARS and "`" not in self.form and REDACTED not in self.form
        self.is_edit = _is_edit(command, self.stem)
        self.matters = is_quotable and not (is_chore or command.piped or self.is_edit)
        # A script that is typed on the spot is another program each time.
        self.is_inline = bool(re.fullmatch(_INTERPRETER, self.name)) and args[:1] in ([], ["-"], ["-c"], ["-e"])
        # Forcing a way through always "works", and a later session must not be told to start with it.
        self.is_advisable = self.matters and not (
            re.search(_OVERRIDE, self.form) or re.search(_PRIVATE_SETTING, self.form) or destructive.describe(line)
        )


def _is_edit(command: shell.ShellCommand, stem: str) -> bool:
    """Some models change files through the shell, and never call a tool for it."""
    if command.name in ("sed", "perl"):
        return shell.Options(command.args, "-e -f").has("-i", "--in-place")
    if command.name in ("cat", "echo", "printf"):
        written = (each.target for each in command.redirects if each.operator in (">", ">>"))
        return any(not path.startswith(("/dev/", "/tmp/", ".git/")) for path in written)
    return command.name in ("apply_patch", "patch") or stem == "git apply"


@lru_cache(maxsize=4096)
def _programs(line: str) -> list[Program]:
    return [Program(command) for command in shell.parse(line).commands if command.argv]


def habits(steps: list[Step]) -> Iterator[Habit]:
    sessions: defaultdict[str, Session] = defaultdict(list)
    parsed = [(step, _programs(step.command)) for step in steps if step.tool == "Bash" or step.tool in EDITS]
    for step, programs in parsed:
        since_edit = list(takewhile(lambda program: not program.is_edit, reversed(programs)))[::-1]
        if step.tool in EDITS or len(since_edit) < len(programs):
            sessions[step.session].append((step, []))
        if chosen := [program for program in since_edit if program.matters]:
            sessions[step.session].append((step, chosen))
    yield from _fixes(list(sessions.values()))
    yield from _checks(list(sessions.values()))
    yield from _choices(parsed)


def _fixes(sessions: list[Session]) -> Iterator[Habit]:
    """A command fails and the very next one works. An edit in between means that the code was at fault."""
    pairs = [pair for session in sessions for pair in zip_longest(session, session[1:])]
    for level in ("stem", "form"):
        # Of a line with several programs, nobody knows which one failed.
        failing = {getattr(programs[0], level) for (step, programs), _ in pairs if step.failed and len(programs) == 1}
        moments = [_moment(run, following, level, failing) for run, following in pairs]
        for failed, worked, occasions, is_established in associations(moments):
            action = f"Run `{worked}` instead of `{failed}`, which fails here."
            name = f"run {worked} instead of {failed}"
            yield Habit(name, f"about to run {failed}", action, "debugging", occasions, is_established)


def _moment(run: Run, following: Run | None, level: str, failing: set[str]) -> Moment:
    step, programs = run
    worked = following[1] if following and following[0].failed is False and len(following[1]) == 1 else []
    subject = getattr(programs[0], level) if len(programs) == 1 and step.failed is not None else ""
    if subject not in failing:
        return "", {getattr(program, level) for program in worked}, step
    # A change of options alone is told at the finer level, and any other change at the coarser.
    changed = [each for each in worked if step.failed and _may_replace(programs[0], each)]
    fixes = [each for each in changed if (each.stem == programs[0].stem) == (level == "form")]
    return subject, {getattr(program, level) for program in fixes}, step


def _may_replace(failed: Program, worked: Program) -> bool:
    """Git and inline scripts are how a failure is looked into, so they only stand in for their own kind."""
    is_alike = (worked.name == "git") == (failed.name == "git") and (failed.is_inline or not worked.is_inline)
    return is_alike and worked.is_advisable and worked.form != failed.form


def _checks(sessions: list[Session]) -> Iterator[Habit]:
    """The last few programs between the last edit and a commit."""
    moments: list[Moment] = []
    for session in sessions:
        recent: list[str] = []
        is_repeat = False  # A commit straight after another, such as a retry, says nothing new.
        for step, programs in session:
            if not programs:
                moments.append(("", set(recent), step))
                recent, is_repeat = [], False
            for program in programs:
                if program.stem == "git commit" and not (is_repeat or step.failed):
                    moments.append(("commit", set(recent), step))
                    recent, is_repeat = [], True
                elif program.name != "git" and program.is_advisable and not program.is_inline:
                    moments.append(("", set(recent), step))
                    recent, is_repeat = [*recent, program.stem][-CHECKS_BEFORE_A_COMMIT:], False
    for _, check, occasions, is_established in associations(moments):
        name, action = f"run {check} before commit", f"Run `{check}` before each commit."
        yield Habit(name, "before a git commit", action, "workflow", occasions, is_established)


def _choices(parsed: list[Run]) -> Iterator[Habit]:
    used = [
        (step, {ALIASES.get(program.name, program.name) for program in programs if not program.is_filter})
        for step, programs in parsed
    ]
    for job, usual, alternatives in CHOICES:
        uses = [(step, names) for step, names in used if not names.isdisjoint((usual, *alternatives))]
        for tool in alternatives:
            occasions = [(step, tool in names) for step, names in uses if not (step.failed and tool in names)]
            if lines := [step.command for step, seen in occasions if seen]:
                # One line over and over shows a task that recurs, not a tool that is preferred.
                is_established = len(lines) >= MIN_CHOICES and len(set(lines)) > 1 and is_usual(occasions, 0.9)
                action = f"Use `{tool}`, not `{usual}`, when {job}."
                yield Habit(f"use {tool} not {usual}", f"when {job}", action, "tooling", occasions, is_established)
