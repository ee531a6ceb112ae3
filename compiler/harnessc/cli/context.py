"""`harnessc context`: what each harness is told in a folder."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import click

from harnessc.cli import installing, options
from harnessc.cli.output.messages import print_lines
from harnessc.cli.output.table import table
from harnessc.context import Account, Overview, survey
from harnessc.context.sources import Owner, Told
from harnessc_targets.spec.outputs import BLOCKS

_MOST_ROWS = 20
_MOST_NAMES = 3


@click.command("context")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(readable=False))
@options.target_option
@click.option("--text", "with_text", is_flag=True, help="Show the instructions themselves.")
@options.format_option()
def context(folder: str, targets: tuple[str, ...], with_text: bool, form: str) -> None:
    """Show which instructions each harness gets in DIR, which it gets twice, and which it lacks.

    It needs no install, starts no harness and writes nothing.
    """
    if with_text and not targets and form == "text":
        raise click.UsageError("--text needs a harness, such as --target codex")
    found = survey(folder, targets, installing.this_place("user"))
    if form == "json":
        harnesses = [_data(account, with_text) for account in found.accounts]
        click.echo(json.dumps({"root": str(found.root), "folder": found.folder, "targets": harnesses}, indent=2))
        return
    if with_text:
        blocks = [block for account in found.accounts for block in _texts(account)]
    else:
        blocks = [block for account in found.accounts for block in _details(account)] if targets else _summary(found)
        blocks += _next_steps(found, folder, bool(targets))
    print_lines(*"\n\n".join(blocks).split("\n"))


def _data(account: Account, with_text: bool) -> dict[str, Any]:
    def source(told: Told) -> dict[str, Any]:
        loaded = told.loaded
        sizes = {"bytes": told.size, "repeated": told.repeated, "cut": told.cut}
        about = {"path": loaded.path, "owner": told.owner, "via": _via(told) or None, "globs": loaded.globs}
        return about | sizes | ({"text": loaded.text} if with_text else {})

    return {
        "target": account.target.name,
        "at_start": list(map(source, account.at_start)),
        "on_touch": list(map(source, account.on_touch)),
        "lacks": [{"path": g.path, "bytes": g.size, "globs": g.globs, "others": g.others} for g in account.lacks],
    }


def _via(told: Told) -> str:
    return told.loaded.via.removesuffix(BLOCKS)


def _summary(found: Overview) -> list[str]:
    if not any(any(account.told) for account in found.accounts):
        return [f"No harness is given any instructions in {found.root / found.folder}."]
    rows = [["harness", "at start", "on touch", "twice", "cut", "lacks", "loads at start"]]
    for account in found.accounts:
        sizes = (
            sum(told.size for told in account.at_start),
            sum(told.size for told in account.on_touch),
            sum(told.repeated for told in account.told),
            sum(told.cut for told in account.told),
            sum(gap.size for gap in account.lacks),
        )
        names = ["(installed)" if told.owner is Owner.INSTALLED else told.loaded.path for told in account.at_start]
        rows.append([account.target.name, *(f"{size:,}" if size else "-" for size in sizes), _some(names) or "nothing"])
    return [f"Instructions in {found.root / found.folder}, in bytes:", table(rows, right_aligned=range(1, 6))]


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + f" and {more:,} more" * (more > 0)


def _details(account: Account) -> Iterator[str]:
    title, size = account.target.title, sum(told.size for told in account.at_start)
    yield _section(
        f"{title} is told " + (f"{size:,} bytes at the start:" if account.at_start else "nothing at the start."),
        [(told.size, told.loaded.path, _remarks(told)) for told in account.at_start],
    )
    if account.on_touch:
        rows = [(told.size, told.loaded.path, _remarks(told)) for told in account.on_touch]
        yield _section("When it first touches a matching file:", rows)
    if account.lacks:
        rows = [
            (gap.size, gap.path, f"{'all' if gap.is_whole else 'part'} of it; loaded by {', '.join(gap.others)}")
            for gap in account.lacks
        ]
        yield _section(f"Another harness gets this, and {title} does not:", rows)


def _remarks(told: Told) -> str:
    remarks = (
        told.loaded.globs and f"for {_some(told.loaded.globs)}",
        _via(told) and f"through {_via(told)}",
        told.owner is not Owner.TEAM and told.owner,
        told.repeated and ("all of it comes twice" if told.repeated == told.size else f"{told.repeated:,} come twice"),
        told.cut and f"{told.cut:,} more are cut",
        told.loaded.distrusted and f"its scanner distrusts {told.loaded.distrusted[:60]!a}",
    )
    return "; ".join(str(remark) for remark in remarks if remark)


def _section(heading: str, rows: Sequence[tuple[int, str, str]]) -> str:
    lines = [table([[f"{size:>9,}", path, note] for size, path, note in rows[:_MOST_ROWS]], pad_to=48)] if rows else []
    more = [f"{'':11}and {len(rows) - _MOST_ROWS:,} more, which --format json lists"] * (len(rows) > _MOST_ROWS)
    return "\n".join([heading, *lines, *more])


def _texts(account: Account) -> Iterator[str]:
    for told in account.told:
        remarks = _remarks(told)
        heading = f"==> {account.target.name}: {told.loaded.path}{f' ({remarks})' * bool(remarks)} <=="
        yield f"{heading}\n{told.loaded.text.rstrip().expandtabs(4)}"


def _next_steps(found: Overview, folder: str, is_detailed: bool) -> list[str]:
    lacking = [account.target.name for account in found.accounts if account.lacks]
    there = f" {shlex.quote(folder)}" * (folder != ".")
    to_root = f"cd {shlex.quote(os.path.relpath(found.root))} && " * (not found.root.samefile("."))
    if not lacking and not any(any(account.told) for account in found.accounts):
        return [f"Write them in AGENTS.md, and give them to every harness: {to_root}harnessc install ."]
    steps = []
    if not is_detailed:
        steps.append(["See one harness:", f"harnessc context{there} --target {(lacking or ['codex'])[0]}"])
    elif any(any(account.told) for account in found.accounts):
        names = ",".join(account.target.name for account in found.accounts)
        steps.append(["Read the text:", f"harnessc context{there} --target {names} --text"])
    astray = [each.target.name for each in found.accounts if each.lacks and not each.reads_installs]
    lacking = [name for name in lacking if name not in astray]
    served = [each.target.name for each in found.accounts if any(t.owner is Owner.INSTALLED for t in each.told)]
    if new := [name for name in lacking if name not in served]:
        steps.append(["Send what is lacking:", f"{to_root}harnessc install . --target {','.join(new)}"])
    if any(name in served for name in lacking):
        steps.append(["See what an update would send:", f"{to_root}harnessc install . --dry-run"])
    note = f"What is installed reaches {', '.join(astray)} only when started in {found.root}."
    return [note] * bool(astray) + [table(steps)] * bool(steps)
