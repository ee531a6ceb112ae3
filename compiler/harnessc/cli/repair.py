"""`harnessc repair`: restore what is missing."""

import click

from harnessc import install as installer
from harnessc.cli import installing, options


@click.command("repair")
@options.target_option
@installing.scope_option
@installing.local_option
@installing.dry_run_option
@installing.force_option
def repair(targets: tuple[str, ...], scope: str, local: bool, dry_run: bool, force: bool) -> None:
    """Restore the installed files and settings that are missing; with --force, those that were edited too."""
    place, has_installs = installing.this_place(scope, local), False
    for layer in place.layers:
        result = installer.repair(layer, targets, force=force, dry_run=dry_run)
        installing.report(result, listing=True, diffs=dry_run)
        if result.has_installs:
            where = " in your personal layer" * layer.is_local
            click.echo(f"{'Would change' if dry_run else 'Changed'} {installing.changed(result)}{where}.")
        has_installs |= result.has_installs
    if not has_installs:
        click.echo(installing.nothing_installed(place, bool(targets)))
