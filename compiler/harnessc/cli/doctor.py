"""`harnessc doctor`: whether what is installed can work."""

from collections import Counter

import click

from harnessc.cli import installing, options
from harnessc.cli.output.messages import print_lines, tally
from harnessc.install.doctor import doctor as examine


@click.command("doctor")
@options.target_option
@installing.scope_option
@installing.local_option
def doctor(targets: tuple[str, ...], scope: str, local: bool) -> None:
    """Find missing and edited files, hooks that cannot run or run twice, and consent that a harness waits for."""
    place = installing.this_place(scope, local)
    checkup = examine(place, targets)
    installing.print_place_diagnostics(checkup.diagnostics)
    for listed, where in ((checkup.installs, ""), (checkup.personal, ", in your personal layer")):
        installs = ((f"{pack} {origin.version}".strip(), target) for pack, origin, target in listed)
        for pack, names in installing.with_targets(installs):
            print_lines(f"{pack} is installed for {names}{where}")
    if checkup.diagnostics or checkup.installs or checkup.personal:
        click.echo(tally(Counter(found.severity for found in checkup.diagnostics)))
    else:
        click.echo(installing.nothing_installed(place, bool(targets)))
    if not checkup.ok:
        raise click.exceptions.Exit(1)
