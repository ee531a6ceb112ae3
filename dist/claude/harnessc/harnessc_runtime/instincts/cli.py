"""`instinct status|learn|import|export|promote|evolve|prune|projects|migrate`, with ECC's flags."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Mapping

from harnessc_runtime.instincts import identity, subcommands, upkeep
from harnessc_runtime.lib import Any, console

_SWITCHES = {
    "--dry-run": "show what would change",
    "--force": "do not ask",
    "--generate": "write the pack",
    "--quiet": "print nothing",
}
_ASKS = ("--dry-run", "--force")
# For each command: what runs it, its line of help, and its switches.
_COMMANDS = {
    "status": (subcommands.status, "list this project's instincts and the global ones"),
    "learn": (subcommands.learn, "find habits in the observations, with no model", "--dry-run"),
    "import": (subcommands.import_, "add instincts from a file or an https URL", *_ASKS),
    "export": (subcommands.export, "print instincts in the form that `import` reads"),
    "promote": (subcommands.promote, "make instincts global", *_ASKS),
    "evolve": (subcommands.evolve, "cluster instincts into a pack that `harnessc build` compiles", "--generate"),
    "prune": (subcommands.prune, "delete pending instincts that nobody reviewed", "--dry-run", "--quiet"),
    "projects": (subcommands.projects, "list or tidy the projects"),
    "migrate": (subcommands.migrate, "move ECC's data from ~/.claude/homunculus", "--dry-run"),
}
_PROJECT_ACTIONS = {
    "delete": (subcommands.delete_projects, "delete all that a project has", *_ASKS),
    "gc": (subcommands.delete_projects, "delete the projects that hold nothing", *_ASKS),
    "merge": (subcommands.merge_projects, "move all that one project has into another", *_ASKS),
}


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


def _add(group: Any, table: Mapping[str, tuple[Any, ...]]) -> dict[str, argparse.ArgumentParser]:
    parsers = {}
    for name, (verb, summary, *switches) in table.items():
        parser = parsers[name] = group.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=_run, verb=verb)
        for switch in switches:
            parser.add_argument(switch, action="store_true", help=_SWITCHES[switch])
    return parsers


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="harnessc instinct", description="Habits learned from past sessions.")
    commands = _add(parser.add_subparsers(required=True, dest="command", metavar="COMMAND"), _COMMANDS)
    importing, exporting = commands["import"], commands["export"]
    importing.add_argument("source", metavar="FILE_OR_URL")
    importing.add_argument("--scope", type=str.lower, choices=("project", "global"), default="project")
    exporting.add_argument("-o", "--output", metavar="FILE")
    exporting.add_argument("--scope", type=str.lower, choices=("project", "global", "all"), default="all")
    exporting.add_argument("--domain", type=str.lower)
    for each in (importing, exporting):
        each.add_argument("--min-confidence", type=fraction, default=0.0, metavar="0..1")
    commands["promote"].add_argument(
        "id", nargs="?", help="default: those in two projects with a mean confidence of 0.8"
    )
    commands["prune"].add_argument("--max-age", type=days, default=upkeep.PENDING_DAYS, metavar="DAYS")

    actions = _add(commands["projects"].add_subparsers(metavar="ACTION"), _PROJECT_ACTIONS)
    actions["delete"].add_argument("id")
    actions["gc"].set_defaults(id="")
    actions["merge"].add_argument("source", metavar="FROM")
    actions["merge"].add_argument("into", metavar="INTO")
    return parser
