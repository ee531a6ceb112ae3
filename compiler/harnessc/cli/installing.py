"""What `install`, `repair`, `uninstall` and `doctor` share: their options, their place and their report."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import unified_diff
from itertools import chain
from pathlib import Path

import click

from harnessc.cli.output.messages import COLOURS, Folding, counted, entries_for_text, print_entries, printable
from harnessc.diagnostics.causes import wording
from harnessc.diagnostics.install_codes import (
    INSTALL_CONFLICT,
    MISSING_FILE,
    NOT_LEFT_OUT,
    NOT_PERSONAL,
    OUT_OF_DATE,
    SHARED_FOLDER,
)
from harnessc.install import InstallResult, Place
from harnessc.write.apply import Change
from harnessc_ir import Diagnostic
from harnessc_runtime.lib.secrets import redact
from harnessc_targets.spec.layout import Scope

_MOST_LISTED = 10  # Past this the cause is a whole folder, and one line says more than a list.
# Each edited file needs its own decision.
_MAY_FLOOD = {
    each.code for each in (MISSING_FILE, INSTALL_CONFLICT, SHARED_FOLDER, OUT_OF_DATE, NOT_PERSONAL, NOT_LEFT_OUT)
}

scope_option = click.option(
    "--scope",
    type=click.Choice([Scope.PROJECT.value, Scope.USER.value], case_sensitive=False),
    default=Scope.PROJECT.value,
    help="The current folder (the default), or your home.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the plan, with diffs of shared files.")
force_option = click.option("--force", is_flag=True, help="Back up what was edited by hand, and then go ahead.")
local_option = click.option(
    "--local", is_flag=True, help="Your personal layer in this project, which git does not see."
)


def this_place(scope: str, local: bool = False) -> Place:
    if local and scope == Scope.USER:
        raise click.UsageError("--local is a layer of a project, so it does not go with --scope user")
    return Place(Path.cwd(), Path.home(), dict(os.environ), Scope(scope), local)


def with_targets(installs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """From pairs of a pack and a target: each pack once, with its targets in words."""
    targets: dict[str, list[str]] = {}
    for pack, target in installs:
        targets.setdefault(pack, []).append(target)
    return ((pack, ", ".join(names)) for pack, names in targets.items())


def nothing_installed(place: Place, is_narrowed: bool) -> str:
    where = "in your home" if place.scope is Scope.USER else "in this folder; for your home, pass --scope user"
    where = "in your personal layer of this folder" if place.is_local else where
    return f"Nothing{' like that' * is_narrowed} is installed {where}."


def _with_floods_folded(diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    groups: defaultdict[object, list[Diagnostic]] = defaultdict(list)
    for found in sorted(dict.fromkeys(diagnostics), key=lambda found: (found.severity == "error", found.code)):
        cause = found.code, found.help, found.code != MISSING_FILE.code and wording(found.message)
        groups[cause if found.code in _MAY_FLOOD else found].append(found)
    for first, *rest in groups.values():
        if len(rest) < _MOST_LISTED:
            yield from (first, *rest)
        else:
            examples = " and ".join(dict.fromkeys(found.location.path for found in rest[:2]))
            others = f"the same holds for {len(rest):,} more files and entries, such as {examples}"
            yield replace(first, message=f"{first.message}; {others}")


def print_place_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Each with its fix, unless the one before it had the same."""
    last = None
    for found in _with_floods_folded(diagnostics):
        label = click.style(f"{found.severity}[{found.code}]", fg=COLOURS[found.severity])
        click.echo(f"{printable(found.location.path)}: {label}: {printable(found.message)}", err=True)
        if found.help and found.help != last:
            click.echo(f"  help: {printable(found.help)}", err=True)
        last = found.help


def report(result: InstallResult, listing: bool = False, diffs: bool = False) -> None:
    """Ends the command if the result has an error."""
    of_packs = (entries_for_text(each.diagnostics, each.reading.tree.root) for each in result.compilations)
    print_entries(list(chain.from_iterable(of_packs)), Folding(lister="`harnessc install --dry-run --format json`"))
    print_place_diagnostics(result.diagnostics)
    if not result.ok:
        click.echo(f"Changed {changed(result)}." if result.is_applied else "Nothing was changed.", err=True)
        raise click.exceptions.Exit(1)
    for plan in result.plans if listing else ():
        for change in sorted(plan.changes, key=lambda change: (change.is_shared, change.path)):
            click.echo(f"{verb_for(change):7} {printable(plan.base.at(change.path).path)}")
            for line in _diff(change) if diffs and change.is_shared else ():
                click.secho(f"    {line}", fg={"+": "green", "-": "red"}.get(line[:1]))
    for backup in result.backups:
        click.echo(f"Saved your version as {printable(backup)}")


def verb_for(change: Change) -> str:
    if change.content is None:
        return "remove"
    return "create" if change.is_new else "merge" if change.is_shared else "update"


def _diff(change: Change) -> Iterator[str]:
    """Each side is blanked whole, as an option and its value may stand on two lines."""
    before, after = (
        redact((text or b"").decode("utf-8-sig", "replace")).splitlines() for text in (change.before, change.content)
    )
    return (printable(line) for line in list(unified_diff(before, after, lineterm="", n=2))[2:])


def changed(result: InstallResult) -> str:
    verbs = [verb_for(change) for plan in result.plans for change in plan.changes]
    counts = [f"{verbs.count(verb):,} {verb}d" for verb in ("create", "update", "merge", "remove") if verb in verbs]
    return f"{counted(len(verbs), 'file')} ({', '.join(counts)})" if verbs else "no file"
