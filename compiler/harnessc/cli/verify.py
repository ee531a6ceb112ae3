"""`harnessc verify`: build, then prove each bundle in its real harness."""

import json
import os
import shutil
import signal
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc.build.result import diagnostic_data
from harnessc.cli import options
from harnessc.cli.output import proof_table
from harnessc.cli.output.messages import counted, print_diagnostics, print_lines
from harnessc.diagnostics.codes import errors_among
from harnessc.install.origins import folder_of
from harnessc.read import is_a_product
from harnessc.verify.findings import Proof, Status
from harnessc.verify.project.prove import prove_project
from harnessc.verify.project.subject import for_project, is_for_a_project, rehearsed
from harnessc.verify.prove import ProofOptions, prove_all
from harnessc.verify.sandbox.workspace import SECONDS
from harnessc_ir import Diagnostic
from harnessc_targets.spec.layout import Scope


@click.command()
@options.pack_argument
@options.selection_options
@click.option(
    "--scope",
    type=click.Choice([scope.value for scope in Scope]),
    help="Prove the built bundle, or an install into a throwaway project or home. Default: bundle for a pack, "
    "and project for a project.",
)
@click.option("--all", "everything", is_flag=True, help="Invoke every asset, not one of each shape.")
@click.option(
    "--bin-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look for the harnesses here, and not on PATH.",
)
@click.option("--run-pack-code", is_flag=True, help="Let the pack's own hook commands and MCP servers run.")
@click.option(
    "--timeout",
    "seconds",
    type=click.IntRange(1, 86_400),
    default=SECONDS,
    metavar="SECONDS",
    help=f"The limit for each start of a harness. Default: {SECONDS}.",
)
@options.format_option()
def verify(
    pack: str | None,
    scope: str | None,
    everything: bool,
    bin_dir: Path | None,
    run_pack_code: bool,
    seconds: int,
    form: str,
    **given: Any,
) -> None:
    """Prove that each installed harness loads, invokes and obeys PACK.

    For a project, prove that each harness is told its instructions once, and is held to its deny list.
    The harnesses run in a throwaway home and project, against a scripted model on loopback, so no account is needed.
    Exits 1 on a miss, or when a harness that was named with --target could not be run.
    """
    if os.name != "posix" or not shutil.which("git"):
        raise click.ClickException("verify needs a POSIX system with `git` on PATH")
    request = options.request_for(pack, **given)
    how = ProofOptions(
        bin_dir=bin_dir,
        scope=Scope(scope or Scope.BUNDLE),
        everything=everything,
        run_pack_code=run_pack_code,
        seconds=seconds,
    )
    may_be_a_project = scope in (None, Scope.PROJECT) and not run_pack_code
    project = may_be_a_project and is_for_a_project(request, is_named=bool(pack or scope))
    if project and form == "text" and is_a_product(folder_of(request)):
        click.echo("This folder is a product too, and this is its project. For the product, pass --scope bundle.\n")
    _stop_cleanly_when_terminated()
    root, errors, coming = _of_project(request, how) if project else _of_pack(request, how)
    proofs = []
    for proof in coming:
        proofs.append(proof)
        if sys.stderr.isatty():
            click.echo(f"{proof.target}: {proof.status} ({proof.seconds} s)", err=True)
    failing = (Status.MISSED, Status.NOT_RUN) if request.targets else (Status.MISSED,)
    ok = not errors and not any(proof.status in failing for proof in proofs)
    if form == "json":
        document = {"ok": ok, "diagnostics": diagnostic_data(errors, root), "targets": list(map(asdict, proofs))}
        click.echo(json.dumps(document, indent=2))
    elif errors:
        print_diagnostics(errors, root)
    else:
        print_lines(*_report(proofs, "install" if project else "bundle"))
    sys.exit(0 if ok else 1)


_Proving = tuple[str, Sequence[Diagnostic], Iterable[Proof]]  # The source's folder, its errors, and the proofs to come.


def _of_pack(request: Request, how: ProofOptions) -> _Proving:
    compilation = compile_pack(request)
    # A curated package is never installed. If it was named, the installer says so.
    bundles = [each for each in compilation.bundles if request.targets or how.scope in each.plan.target.layouts]
    return compilation.reading.tree.root, errors_among(compilation.diagnostics), prove_all(request, bundles, how)


def _of_project(request: Request, how: ProofOptions) -> _Proving:
    request = for_project(request)
    source, errors = rehearsed(request)
    return source.tree.root, errors, () if errors else prove_project(request, source, how)


def _stop_cleanly_when_terminated() -> None:
    """As on Ctrl-C, so that a cancelled CI job removes its sandboxes."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))


def _report(proofs: list[Proof], noun: str) -> list[str]:
    notes = list(dict.fromkeys(line for proof in proofs for line in proof_table.notes(proof)))
    misses = [line for proof in proofs for line in proof_table.misses(proof)]
    tally = ", ".join(f"{n} {status}" for status in Status if (n := sum(proof.status is status for proof in proofs)))
    sections = (proof_table.table(proofs), notes, misses, [f"{counted(len(proofs), noun)}: {tally}"])
    return [line for section in sections if section for line in ("", *section)][1:]
