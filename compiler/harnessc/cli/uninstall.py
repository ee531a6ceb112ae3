"""`harnessc uninstall`: give back what was there before."""

import click

from harnessc import install as installer
from harnessc.cli import installing, options
from harnessc.cli.diagnostics import printable


@click.command("uninstall")
@options.target_option
@installing.scope_option
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Only this pack. May be repeated.")
@installing.dry_run_option
@installing.force_option
def uninstall(targets: tuple[str, ...], scope: str, packs: tuple[str, ...], dry_run: bool, force: bool) -> None:
    """Remove what was installed, and keep what you have changed since."""
    outcome = installer.uninstall(installing.this_place(scope), targets, packs, force=force, dry_run=dry_run)
    installing.report(outcome, listing=dry_run, diffs=dry_run)
    by_pack: dict[str, list[str]] = {}
    for pack, _, target in sorted(name.partition(":") for plan in outcome.plans for name in plan.goal.leaving):
        by_pack.setdefault(pack, []).append(target)
    gone = [f"{pack} for {', '.join(names)}" for pack, names in by_pack.items()]
    if not gone:
        click.echo(installing.nothing_installed(scope, bool(targets or packs)))
        return
    click.echo(
        printable(f"{'Would remove' if dry_run else 'Removed'} {'; '.join(gone)}: {installing.changed(outcome)}.")
    )
