"""`harnessc list`."""

import json
import shutil
import sys
from collections.abc import Sequence
from typing import Any

import click

from harnessc.build.budget import context_cost
from harnessc.build.bundle import Bundle
from harnessc.cli.options import format_option, pack_argument, request_for, selection_options
from harnessc.cli.output.table import table
from harnessc.report.inventory import KINDS, inventory


@click.command("list")
@pack_argument
@selection_options
@click.option("--kind", "kinds", multiple=True, type=click.Choice([*map(str, KINDS)], case_sensitive=False))
@click.option("--search", default="", metavar="WORDS", help="Only what has these words in its name or description.")
@click.option("--sort", "order", type=click.Choice(["name", "cost"]), default="name")
@format_option()
def listing(pack: str | None, kinds: Sequence[str], search: str, order: str, form: str, **options: Any) -> None:
    """List the assets of PACK, with the characters that each adds to every request.

    The cost is shown for each --target, or else for the pack's first.
    """
    bundles, rows = inventory(request_for(pack, **options))
    if not options["targets"] and form == "text":
        bundles = bundles[:1]
    assets = [
        {
            "kind": row.node.kind,
            "name": row.node.name,
            "description": row.node.description,
            "path": row.path,
            "cost": {bundle.name: row.costs.get(bundle.name) for bundle in bundles},
            "losses": {bundle.name: len(row.losses.get(bundle.name, ())) for bundle in bundles},
        }
        for row in sorted(rows, key=lambda e: -e.costs.get(bundles[0].name, 0) if order == "cost" else 0)
        if (not kinds or row.node.kind in kinds)
        and all(word in f"{row.node.name} {row.node.description}".lower() for word in search.lower().split())
    ]
    costs = {bundle.name: context_cost(bundle) for bundle in bundles}
    context = {name: {"total": c.total, "listing": c.listing, "limit": c.limit or None} for name, c in costs.items()}
    profiles = {name: profile.description for name, profile in bundles[0].source.config.profiles.items()}
    if form == "json":
        click.echo(json.dumps({"assets": assets, "context": context, "profiles": profiles}, indent=2))
        return
    click.echo(_table(assets, bundles) + "\n" if assets else "Nothing matches.\n")
    for bundle in bundles:
        cost = costs[bundle.name]
        limit = f"; the listing takes {cost.listing:,} of its {cost.limit:,}" if cost.limit else ""
        click.echo(f"{bundle.plan.target.title} is sent {cost.total:,} characters on every turn{limit}.")
    if profiles:
        click.echo(table([["Profiles:", ", ".join(profiles)]]))


def _table(assets: Sequence[dict[str, Any]], bundles: Sequence[Bundle]) -> str:
    rows = [["kind", "name", *(f"cost: {bundle.name}" for bundle in bundles), "losses", "description"]]
    for asset in assets:
        costs = ("-" if cost is None else f"{cost:,}" for cost in asset["cost"].values())
        losses = str(sum(asset["losses"].values()) or "")
        rows.append([asset["kind"], asset["name"], *costs, losses, " ".join(asset["description"].split())])
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    return table(rows, right_aligned=range(2, len(rows[0]) - 1), width=width)
