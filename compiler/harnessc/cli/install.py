"""`harnessc install`: from a pack to a working set-up."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import click

from harnessc import install as installer
from harnessc.cli import installing, options
from harnessc.cli.diagnostics import printable
from harnessc.install import NoTarget, Outcome
from harnessc.install_problems import EDITED_FILE
from harnessc_ir import Loss
from harnessc_runtime.flags import PROFILES


@click.command("install")
@options.pack_argument
@options.target_option
@installing.scope_option
@options.selection_options
@click.option("--hook-profile", type=click.Choice(PROFILES, case_sensitive=False), help="Which built-in hooks run.")
@installing.dry_run_option
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the install is not up to date.")
@installing.force_option
def install(
    pack: str | None, scope: str, hook_profile: str | None, dry_run: bool, check: bool, force: bool, **selection: Any
) -> None:
    """Put a pack where each harness reads it, merging with your own files.

    With no --target it repeats the last choice, and with no PACK either it does so for every installed pack.
    """
    place, request = installing.this_place(scope), options.request_for(pack, **selection)
    run = partial(
        installer.install, is_named=pack is not None, hook_profile=hook_profile, force=force, dry_run=dry_run or check
    )
    try:
        outcome = run(request, place)
    except NoTarget as error:
        if check or not (error.found and sys.stdin.isatty()):
            raise
        click.confirm(f"Install for {', '.join(error.found)}?", default=True, abort=True)
        outcome = run(replace(request, targets=error.found), place)
    installing.report(outcome, listing=dry_run or check, diffs=dry_run)
    if check:
        _judge(outcome)
    else:
        _summarise(outcome, dry_run)


def _judge(outcome: Outcome) -> None:
    if any(found.code == EDITED_FILE.code for found in outcome.findings):
        raise click.ClickException("installed files were edited by hand; change the pack instead")
    if outcome.changes_anything:
        raise click.ClickException("the install is not up to date; run this again without --check")
    click.echo("The install is up to date.")


def _summarise(outcome: Outcome, dry_run: bool) -> None:
    for bundle in outcome.bundles:
        pack = bundle.source.pack
        assets = Counter(kind for kind, _ in dict.fromkeys((each.kind, each.asset) for each in bundle.placements))
        lost = Counter(loss.grade for loss in bundle.losses)
        has = ", ".join(f"{count:,} {kind}{'s' * (count != 1 and kind != 'mcp')}" for kind, count in assets.items())
        losses = f" (lost: {', '.join(f'{count:,} {grade}' for grade, count in sorted(lost.items()))})" if lost else ""
        click.echo(
            printable(f"{pack.name} {pack.version} for {bundle.plan.target.title}: {has or 'it lacks nothing'}{losses}")
        )
        if dry_run:
            _print_losses(bundle.losses)
    for name in outcome.delisted:
        click.echo(
            printable(f"{'Would remove' if dry_run else 'Removed'} {name}, which left its marketplace.")
        )
    explains = not dry_run and any(bundle.losses for bundle in outcome.bundles)
    hint = " With --dry-run, this command tells what is lost." * explains
    click.echo(f"{'Would change' if dry_run else 'Changed'} {installing.changed(outcome)}.{hint}")
    if outcome.steps:
        click.echo("\nLeft for you to do:")
    for step in outcome.steps:
        click.echo("  " + "\n  ".join(map(printable, step.split("\n"))))


def _print_losses(losses: Iterable[Loss]) -> None:
    """An install has no lock file to look them up in, and its layout has losses that a bundle has not."""
    by_cause: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for loss in losses:
        by_cause[loss.grade, loss.message][f"{loss.kind} '{loss.asset}'"] = None
    for (grade, message), assets in sorted(by_cause.items()):
        others = f" and {len(assets) - 1:,} more" * (len(assets) > 1)
        click.echo(printable(f"  {grade}: {next(iter(assets))}{others}: {message}"))
