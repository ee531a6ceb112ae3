"""`harnessc repair`: restore what is missing."""

import click

from harnessc import install as installer
from harnessc.cli import installing, options


@click.command("repair")
@options.target_option
@installing.scope_option
@installing.dry_run_option
@installing.force_option
def repair(targets: tuple[str, ...], scope: str, dry_run: bool, force: bool) -> None:
    """Restore the installed files and settings that are missing; with --force, those that were edited too."""
    result = installer.repair(installing.this_place(scope), targets, force=force, dry_run=dry_run)
    installing.report(result, listing=True, diffs=dry_run)
    if not result.has_installs:
        click.echo(installing.nothing_installed(scope, bool(targets)))
        return
    click.echo(f"{'Would change' if dry_run else 'Changed'} {installing.changed(result)}.")
