"""Stops a git command that would skip the repository's own hooks."""

from __future__ import annotations

from harnessc_runtime import shell
from harnessc_runtime.hooks.inputs import command_line
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

COMMIT_VALUES = (
    "-m -F -C -c -t -S? -u? --message --file --reuse-message --reedit-message --template --author --date --fixup "
    "--squash --trailer --cleanup --pathspec-from-file"
)
# The subcommands that run hooks, with their options whose value might look like a flag.
_GUARDED = {
    "am": "-S?",
    "cherry-pick": "-m -X",
    "commit": COMMIT_VALUES,
    "merge": "-m -F -s -X -S? --message --file",
    "pull": "-s -X",
    "push": "-o --push-option",
    "rebase": "-x -s -X --exec",
}
# What switches a hook manager off. pre-commit's `SKIP` names the hooks to leave out.
_SWITCHES = "HUSKY=0 HUSKY_SKIP_HOOKS=1 LEFTHOOK=0 LEFTHOOK=false OVERCOMMIT_DISABLE=1 SKIP_SIMPLE_GIT_HOOKS=1"
_OVERRIDDEN = "core.hooksPath overridden"


def handle(event: Event, call: Call) -> Verdict | None:
    line = command_line(event)
    script = shell.parse(line)
    inherited = ""
    for command in (each for outer in script.commands for each in shell.reached(outer)):
        settings = command.args if command.name == "export" else command.prefix
        switch = next(filter(None, map(_bypassing_variable, settings)), "")
        if command.name in ("export", ""):  # These and `sh -c` hand a variable on. Any other command keeps its own.
            inherited = switch or inherited
        if not (git := shell.git(command)):
            continue
        if git.subcommand in _GUARDED and (bypass := _bypass(git) or switch or inherited):
            return _denial(f"`git {git.subcommand}` with {bypass}")
        if git.subcommand == "config" and _points_nowhere(git):
            return _denial("A core.hooksPath that leads nowhere")
    if script.too_complex and "--no-verify" in line:
        return _denial("A command too long or too deeply nested to read, with --no-verify in it,")
    return None


def _bypass(git: shell.Git) -> str:
    options = shell.Options(git.args, _GUARDED[git.subcommand])
    if options.has("--no-verify", "--no-verif", "--no-veri"):  # Git takes any prefix that is not ambiguous.
        return "--no-verify"
    if git.subcommand in ("commit", "am") and options.has("-n"):
        return "-n, which is --no-verify,"
    keys = [setting.partition("=")[0].lower() for setting in git.globals.values("-c", "--config-env")]
    return _OVERRIDDEN if "core.hookspath" in keys else ""


def _points_nowhere(git: shell.Git) -> bool:
    """Any real folder is how hooks are installed."""
    return [word.lower() for word in git.args[-2:]] in (["core.hookspath", path] for path in ("/dev/null", "nul", ""))


def _bypassing_variable(setting: str) -> str:
    if setting.startswith("GIT_CONFIG_") and "core.hookspath" in setting.lower():
        return _OVERRIDDEN
    if setting.startswith("SKIP=") and setting != "SKIP=":
        return "SKIP set"
    return setting if setting in _SWITCHES.split() else ""


def _denial(what: str) -> Verdict:
    return Verdict(deny=f"{what} would skip this repository's git hooks. Run it with them, and fix what they report.")
