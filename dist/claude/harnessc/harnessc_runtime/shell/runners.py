"""Programs such as `uv run` and `docker exec`, which do a job of their own and also run a command that they are given.

`parse` leaves them whole, since a grant or a habit is about the runner. A guard cares about both.
"""

from __future__ import annotations

from collections.abc import Iterator

from harnessc_runtime.shell.commands import ShellCommand, parse
from harnessc_runtime.shell.options import Options

_PYTHON = "-p -n -e -w --python --with --group --extra --project --directory --package --env-file --name --prefix"
_NODE = "-p -C -F -w --package --prefix --dir --cwd --filter --workspace"
_CONTAINER = "-e -u -w -f -p -H --env --env-file --user --workdir --file --project-name --profile --context --index"
# For each program: its subcommands that run a command, its options that take a value, and how many operands come first.
_RUNNERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda"), (("run",), _PYTHON, 0)),
    **dict.fromkeys(("npm", "pnpm", "yarn"), (("exec", "dlx"), _NODE, 0)),
    **dict.fromkeys(("npx", "bunx"), (("",), _NODE, 0)),
    **dict.fromkeys(("docker", "podman", "docker-compose"), (("exec", "compose exec"), _CONTAINER, 1)),
    "bundle": (("exec",), "", 0),
    "direnv": (("exec",), "", 1),
    "git": (("submodule foreach",), "-c -C", 0),
}
_AFTER_A_MARK = {
    **dict.fromkeys(("kubectl", "mise"), ("--",)),
    **dict.fromkeys(("pwsh", "powershell", "nix"), ("-c", "-command", "--command")),
    "cmd": ("/c",),
}
_TAKE_A_SCRIPT = ("git", "pwsh", "powershell", "cmd")


def reached(command: ShellCommand, depth: int = 4) -> Iterator[ShellCommand]:
    """The command, and then those that it is given to run."""
    yield command
    if not depth or not (words := _handed_on(command)):
        return
    from shlex import join

    is_script = command.name in _TAKE_A_SCRIPT and len(words) == 1
    settings = [f"{name}={value}" for name, value in command.assignments.items()]
    line = join(["env", *settings, *(["sh", "-c"] if is_script else []), *words])
    for inner in parse(line).commands:
        yield from reached(inner, depth - 1)


def _handed_on(command: ShellCommand) -> list[str]:
    if marks := _AFTER_A_MARK.get(command.name):
        start = next((at for at, word in enumerate(command.args, 1) if word.lower() in marks), len(command.args))
        return [*command.args[start:]]
    subcommands, valued, skipped = _RUNNERS.get(command.name, ((), "", 0))
    for subcommand in subcommands:
        rest = Options(command.args, valued, in_order=True).operands
        for word in subcommand.split():
            rest = Options(rest[1:], valued, in_order=True).operands if rest[:1] == [word] else []
        if rest:
            return [*rest[skipped:]]
    return []
