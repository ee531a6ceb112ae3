"""`instinct status|learn|import|export|promote|evolve|prune|projects|migrate`, with ECC's flags."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator

from harnessc_runtime.instincts import identity, subcommands, upkeep
from harnessc_runtime.lib import Any, console

_SWITCHES = {
    "--dry-run": "show what would change",
    "--force": "do not ask",
    "--generate": "write the pack",
    "--quiet": "print nothing",
}
_ASKS = ("--dry-run", "--force")


def main(argv: list[str]) -> int:
    return console.run(_parser(), argv)


def _run(args: argparse.Namespace) -> Iterator[str]:
    yield from args.verb(identity.current(os.environ, os.getcwd()), args)


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ValueError(text)
    return float(text)


def days(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def _add(group: Any, name: str, verb: object, summary: str, *switches: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = group.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=_run, verb=verb)
    for switch in switches:
        parser.add_argument(switch, action="store_true", help=_SWITCHES[switch])
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="harnessc instinct", description="Habits learned from past sessions.")
    group = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    _add(group, "status", subcommands.status, "list this project's instincts and the global ones")
    _add(group, "learn", subcommands.learn, "find habits in the observations, with no model", "--dry-run")

    importing = _add(group, "import", subcommands.import_, "add instincts from a file or an https URL", *_ASKS)
    importing.add_argument("source", metavar="FILE_OR_URL")
    importing.add_argument("--scope", type=str.lower, choices=("project", "global"), default="project")
    exporting = _add(group, "export", subcommands.export, "print instincts in the form that `import` reads")
    exporting.add_argument("-o", "--output", metavar="FILE")
    exporting.add_argument("--scope", type=str.lower, choices=("project", "global", "all"), default="all")
    exporting.add_argument("--domain", type=str.lower)
    for each in (importing, exporting):
        each.add_argument("--min-confidence", type=fraction, default=0.0, metavar="0..1")

    promoting = _add(group, "promote", subcommands.promote, "make instincts global", *_ASKS)
    promoting.add_argument("id", nargs="?", help="default: those in two projects with a mean confidence of 0.8")
    _add(
        group,
        "evolve",
        subcommands.evolve,
        "cluster instincts into a pack that `harnessc build` compiles",
        "--generate",
    )
    pruning = _add(
        group, "prune", subcommands.prune, "delete pending instincts that nobody reviewed", "--dry-run", "--quiet"
    )
    pruning.add_argument("--max-age", type=days, default=upkeep.PENDING_DAYS, metavar="DAYS")

    actions = _add(group, "projects", subcommands.projects, "list or tidy the projects").add_subparsers(
        metavar="ACTION"
    )
    _add(actions, "delete", subcommands.delete_projects, "delete all that a project has", *_ASKS).add_argument("id")
    _add(actions, "gc", subcommands.delete_projects, "delete the projects that hold nothing", *_ASKS).set_defaults(
        id=""
    )
    merging = _add(actions, "merge", subcommands.merge_projects, "move all that one project has into another", *_ASKS)
    merging.add_argument("source", metavar="FROM")
    merging.add_argument("into", metavar="INTO")
    _add(group, "migrate", subcommands.migrate, "move ECC's data from ~/.claude/homunculus", "--dry-run")
    return parser
