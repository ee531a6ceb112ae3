"""Stops a git command that would skip the repository's own hooks."""

from __future__ import annotations

from harnessc_runtime import shell
from harnessc_runtime.events import Verdict
from harnessc_runtime.hooks.inputs import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc_runtime.call import Call
    from harnessc_runtime.events import Event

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


def handle(event: Event, call: Call) -> Verdict | None:
    line = text(event.input, "command")
    script = shell.parse(line)
    # `export` and `sh -c` hand a variable on, so the line's assignments count for each of its commands.
    settings = [str(word) for each in script.commands for word in (each.args if each.name == "export" else each.prefix)]
    inherited = next(filter(None, map(_bypassing_variable, settings)), "")
    for command in script.commands:
        git = shell.git(command)
        if git and git.subcommand in _GUARDED and (bypass := _bypass(git) or inherited):
            return _denial(f"`git {git.subcommand}` with {bypass}")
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
    return "core.hooksPath overridden" if "core.hookspath" in keys else ""


def _bypassing_variable(setting: str) -> str:
    if setting.startswith("GIT_CONFIG_") and "core.hookspath" in setting.lower():
        return "core.hooksPath overridden"
    return setting if setting == "HUSKY=0" else ""


def _denial(what: str) -> Verdict:
    return Verdict(deny=f"{what} would skip this repository's git hooks. Run it with them, and fix what they report.")
