"""What the report page shows. An output is mostly its source, so it is stored as runs of source lines."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from harnessc.build.budget import context_cost
from harnessc.build.bundle import Bundle
from harnessc.checks.credentials import blanked_source
from harnessc.checks.scan import may_hold_secret
from harnessc.read.tree import Tree
from harnessc.report.inventory import AssetRow
from harnessc.report.matrix import NEVER_LOADED, matrix
from harnessc_ir import Asset, Hook, Kind, Loss, Node, Skill
from harnessc_runtime.lib.secrets import find_secrets, redact

Run = str | list[int]  # A line of its own, or the start and end of some lines of the pool.

_LARGEST_SHOWN = 5
_SERVER_KEYS = ("transport", "command", "args", "env", "cwd", "url", "headers", "timeout")


def report_data(bundles: Sequence[Bundle], rows: Sequence[AssetRow]) -> dict[str, Any]:
    """The assets and targets are made one at a time, as they are written."""
    pool: list[str] = []
    spans = []
    as_read = {asset.location.path: asset for asset in bundles[0].source.pack.assets}
    for row in rows:
        lines = _source_text(bundles[0].source.tree, row.node, as_read).split("\n")
        spans.append([len(pool), len(pool) + len(lines)])
        pool += lines
    return {
        "lines": pool,
        "assets": (_asset(row, span) for row, span in zip(rows, spans, strict=True)),
        "targets": (_target(bundle, dict(_files(bundle, rows, spans, pool))) for bundle in bundles),
        "matrix": matrix() | {"never_loaded": NEVER_LOADED},
    }


def _shareable(text: str, is_config: bool = False) -> str:
    """A report gets passed around, and must not take a secret with it."""
    return redact(text) if is_config or _holds_secret(text) else text


def _holds_secret(text: str) -> bool:
    return may_hold_secret(text.encode()) and bool(find_secrets(text))


def _source_text(tree: Tree, node: Node, as_read: Mapping[str, Asset]) -> str:
    if isinstance(node, Asset):
        return _shareable(blanked_source(as_read[node.location.path], tree.text(node.location.path)))
    if isinstance(node, Hook):
        data = {"event": node.event, "matcher": node.matcher, "hooks": [handler.written for handler in node.handlers]}
    else:
        data = {key: getattr(node, key) for key in _SERVER_KEYS if getattr(node, key)}
    return _shareable(json.dumps(data, indent=2, ensure_ascii=False), is_config=True)


def _asset(row: AssetRow, span: list[int]) -> dict[str, Any]:
    node = row.node
    return {
        "kind": node.kind,
        "name": node.name,
        "description": _shareable(node.description),
        "path": row.path,
        "source": span,
        "beside": [file.path for file in node.resources] if isinstance(node, Skill) else [],
        "outputs": {name: {"path": p.path, "cost": row.costs[name]} for name, p in row.placements.items()},
        "losses": {name: [_loss(loss, row.path) for loss in losses] for name, losses in row.losses.items()},
    }


def _loss(loss: Loss, path: str) -> list[Any]:
    return [loss.grade, loss.field, loss.location.line if loss.location.path == path else 0, loss.message]


def _target(bundle: Bundle, files: Mapping[str, list[Run]]) -> dict[str, Any]:
    cost = context_cost(bundle)
    return {
        "name": bundle.name,
        "title": bundle.name if bundle.plan.target.curated else bundle.plan.target.title,
        "files": files,
        "total": cost.total,
        "listing": cost.listing,
        "limit": cost.limit,
        "largest": [[item.kind, item.name, item.characters] for item in cost.items[:_LARGEST_SHOWN]],
        "settings": [_loss(loss, "") for loss in bundle.losses if loss.kind is Kind.SETTING],
    }


def _files(
    bundle: Bundle, rows: Sequence[AssetRow], spans: Sequence[list[int]], pool: Sequence[str]
) -> Iterator[tuple[str, list[Run]]]:
    sources: dict[str, list[list[int]]] = {}
    configs = set[str]()
    for row, span in zip(rows, spans, strict=True):
        if (placement := row.placements.get(bundle.name)) and placement.path in bundle.files:
            sources.setdefault(placement.path, []).append(span)
            configs.update(() if isinstance(row.node, Asset) else [placement.path])
    for path, own in sources.items():
        text, candidates = bundle.files[path].content.decode(), [number for span in own for number in range(*span)]
        found = runs(text.split("\n"), pool, candidates)
        # The pool has been searched, which leaves the few lines that are not from it.
        if path in configs or _holds_secret("\n".join(run for run in found if isinstance(run, str))):
            found = runs(redact(text).split("\n"), pool, candidates)
        yield path, found


def runs(lines: Iterable[str], pool: Sequence[str], candidates: Iterable[int]) -> list[Run]:
    first: dict[str, int] = {}
    for number in candidates:
        first.setdefault(pool[number], number)
    found: list[Run] = []
    for line in lines:
        last = found[-1] if found else ""
        if isinstance(last, list) and last[1] < len(pool) and pool[last[1]] == line:
            last[1] += 1
        else:
            found.append([first[line], first[line] + 1] if line in first else line)
    return found
