"""Looks at what a commit is about to record. Secrets and conflict markers stop it; the rest is advice."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from harnessc_runtime import shell
from harnessc_runtime.hooks import inputs
from harnessc_runtime.hooks.no_verify import COMMIT_VALUES
from harnessc_runtime.lib import secrets, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict
from harnessc_runtime.shell import folders

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--ignore-submodules")  # Each of the three could start a program.
_AS_PATCH = ("-U0", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_MAX_SUBJECT = 72
_MAX_LISTED = 10


def handle(event: Event, call: Call) -> Verdict | None:
    start, script = event.cwd or call.project, shell.parse(inputs.command_line(event))
    # What the line itself stages first: folder, paths, new files too.
    additions: list[tuple[str, list[str], bool]] = []
    for command, folder in folders.located(script, start, call.env):
        if not (git := next(filter(None, map(shell.git, shell.reached(command))), None)):
            continue
        where = os.path.join(folder or start, *git.globals.values("-C"))
        options = shell.Options(git.args, COMMIT_VALUES)
        paths = list(map(str, options.operands)) or [":/"] * options.has("-a", "-A", "-u", "--all", "--update")
        if git.subcommand in ("add", "commit") and paths:
            additions.append((where, paths, git.subcommand == "add" and not options.has("-u", "--update")))
        if git.subcommand == "commit":
            return _judge(_added_lines(where, additions, call), options.values("-m", "--message"))
    return None


def _added_lines(
    folder: str, additions: list[tuple[str, list[str], bool]], call: Call
) -> dict[str, list[tuple[int, str]]]:
    from harnessc_runtime.lib import programs

    def git(where: str, *args: str) -> str:
        return programs.git(list(args), where, call.env, call.project) or ""

    added = dict(_read_diff(git(folder, *_DIFF, *_AS_PATCH, "--cached")))
    for where, paths, with_new in additions:
        for name in git(where, *_DIFF, "--name-only", "-z", "--", *paths).split("\0"):
            added.pop(name, None)  # The staged version is about to be replaced.
        added.update(_read_diff(git(where, *_DIFF, *_AS_PATCH, "HEAD", "--", *paths)))
        new = git(where, "ls-files", "-z", "--others", "--exclude-standard", "--", *paths) if with_new else ""
        for name in new.split("\0"):
            if os.path.isfile(path := os.path.join(where, name)) and not os.path.islink(path):
                added[name] = list(enumerate(state.skim(path, 1 << 20).split("\n"), 1))
    return added


def _read_diff(diff: str) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    for section in diff.split("\ndiff --git "):
        header, *hunks = section.split("\n@@ ")
        lines: list[tuple[int, str]] = []
        for hunk in hunks:
            start = int(hunk.split()[1].partition(",")[0])
            lines += enumerate((line[1:] for line in hunk.split("\n") if line.startswith("+")), start)
        yield header.rpartition("\n+++ ")[2].strip('\t\n"').removeprefix("b/"), lines


def _is_placeholder(source: str, offset: int) -> bool:
    """Such as the `sk-your-api-key-here` of an example file. This denial never lifts, so it must not be a guess."""
    token = re.split(r"[^\w-]", source[offset : offset + 200], maxsplit=1)[0]
    return bool(re.search(r"^[a-z_-]+$|EXAMPLE|[xX]{8}", token))


def _judge(added: dict[str, list[tuple[int, str]]], messages: list[str]) -> Verdict | None:
    from harnessc_runtime.hooks import debug_prints

    faults, advice = [], []
    for path, lines in added.items():
        source, name = "\n".join(line for _, line in lines), inputs.shown(path)
        found = [each for each in secrets.find_secrets(source) if not _is_placeholder(source, each[1])][:_MAX_LISTED]
        found += [("conflict marker", mark.start()) for mark in [re.search(r"(?m)^<{7} ", source)] if mark]
        faults += [f"{name}:{lines[source.count(chr(10), 0, offset)][0]}: {kind}" for kind, offset in found]
        advice += [
            f"{name}:{lines[index - 1][0]}: debugging statement" for index in debug_prints.lines_in(path, source)
        ]
    if faults:
        return Verdict(deny="\n".join(["This commit would record:", *faults[:_MAX_LISTED], "Take them out first."]))
    subject = messages[0].partition("\n")[0] if messages else ""
    if len(subject) > _MAX_SUBJECT:
        advice.insert(0, f"The subject has {len(subject)} characters; keep it within {_MAX_SUBJECT}.")
    return Verdict(context="\n".join(["About this commit:", *advice[:_MAX_LISTED]])) if advice else None
