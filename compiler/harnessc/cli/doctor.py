"""`harnessc doctor`: whether what is installed can work."""

from collections import Counter

import click

from harnessc.cli import installing, options
from harnessc.cli.output.messages import print_lines, tally
from harnessc.install.doctor import doctor as examine


@click.command("doctor")
@options.target_option
@installing.scope_option
def doctor(targets: tuple[str, ...], scope: str) -> None:
    """Find missing and edited files, hooks that cannot run or run twice, and consent that a harness waits for."""
    checkup = examine(installing.this_place(scope), targets)
    installing.print_place_diagnostics(checkup.diagnostics)
    installs = ((f"{pack} {origin.version}", target) for pack, origin, target in checkup.installs)
    for pack, names in installing.with_targets(installs):
        print_lines(f"{pack} is installed for {names}")
    if checkup.diagnostics or checkup.installs:
        click.echo(tally(Counter(found.severity for found in checkup.diagnostics)))
    else:
        click.echo(installing.nothing_installed(scope, bool(targets)))
    if not checkup.ok:
        raise click.exceptions.Exit(1)
