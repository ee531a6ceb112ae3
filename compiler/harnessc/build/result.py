"""The result of a run as JSON data: what `--format json` prints, what the text is made from, and what is cached."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from harnessc.build.bundle import Bundle
from harnessc.build.driver import Build
from harnessc.diagnostics import limits
from harnessc.diagnostics.accept import accepts_loss
from harnessc.diagnostics.causes import cause_of
from harnessc.diagnostics.errors import PackError
from harnessc.memo import remembered
from harnessc.read import seen_from_root
from harnessc.read.tree import read_file
from harnessc_ir import Diagnostic, Grade, Kind
from harnessc_runtime.dispatch.catalogue import FIRST_TOUCH
from harnessc_runtime.lib.secrets import redact

Data = dict[str, Any]

_LONGEST_EXCERPT = 2_000


def result_of(build: Build, out: str, most_excerpts: int | None = None) -> Data:
    compilation = build.compilation
    diagnostics = diagnostic_data(compilation.diagnostics, compilation.reading.tree.root, most_excerpts)
    return {
        "ok": build.ok,
        "diagnostics": diagnostics + diagnostic_data(build.faults),
        "losses": [loss for bundle in compilation.bundles for loss in loss_data(bundle)],
        "bundles": [bundle_data(bundle, out) for bundle in compilation.bundles],
        "written": sum(len(survey.missing) + len(survey.changed) for survey in build.surveys),
        "removed": sum(len(survey.stale) for survey in build.surveys),
    }


def diagnostic_data(
    diagnostics: Iterable[Diagnostic], root: str | None = None, most_excerpts: int | None = None
) -> list[Data]:
    """With the `root` that their paths start at, each gets the line that it points to, or only so many of a cause."""
    seen = Counter[tuple[str, ...]]()

    @lru_cache(maxsize=1)
    def lines(path: str) -> list[str]:
        absolute = os.path.realpath(os.path.join(root or "", path))
        if root and absolute.startswith(os.path.join(root, "")) and os.path.isfile(absolute):
            with suppress(PackError, UnicodeDecodeError):
                return read_file(absolute, path, limits.MARKDOWN_BYTES, {}).content.decode("utf-8-sig").split("\n")
        return []

    def excerpt(found: Diagnostic, entry: Data) -> str:
        if most_excerpts:
            seen[cause := cause_of(entry)] += 1
            if seen[cause] > most_excerpts:
                return ""
        at = found.location
        is_about_the_file = (at.line, at.column) == (1, 1)
        line = "" if is_about_the_file else "".join(lines(at.path)[at.line - 1 : at.line]).rstrip()
        if not line or len(line) > _LONGEST_EXCERPT or found.code.endswith(("secret", "credential")):
            return ""
        above = [each.rstrip()[-_LONGEST_EXCERPT:] for each in lines(at.path)[max(at.line - 9, 0) : at.line - 1]]
        return line if _may_be_shown(line, above) else ""

    entries = ((found, _entry(found)) for found in diagnostics)
    return [entry | {"excerpt": excerpt(found, entry)} for found, entry in entries]


def _entry(found: Diagnostic) -> Data:
    return {
        "code": found.code,
        "severity": str(found.severity),
        "path": found.location.path,
        "line": found.location.line,
        "column": found.location.column,
        "message": found.message,
        "help": found.help,
        "target": found.target or None,
    }


@remembered
def _may_be_shown(line: str, above: list[str]) -> bool:
    """A line with a secret is left out whole: what stands beside the part that we recognise may be secret too.

    Where a list has a line for each word, only the lines above say that this one is a password.
    """
    return redact(line) == line and redact("\n".join([*above, line])).endswith(line)


def loss_data(bundle: Bundle) -> list[Data]:
    source = bundle.source
    return [
        {
            "target": loss.target,
            "kind": str(loss.kind),
            "asset": loss.asset,
            "field": str(loss.field),
            "grade": str(loss.grade),
            "message": loss.message,
            "path": seen_from_root(source, loss.location).path if source.prefix else loss.location.path,
            "line": loss.location.line,
            "accepted": accepts_loss(source.config.accept, loss),
        }
        for loss in bundle.losses
    ]


def asset_counts(bundle: Bundle) -> Counter[Kind]:
    """By the kind that each has in the source. Hooks count by what runs, of which a matcher group may have several."""
    counts = Counter(kind for kind, _ in dict.fromkeys((each.kind, each.asset) for each in bundle.placements))
    dispatched = json.loads(bundle.manifest.content)["hooks"] if bundle.manifest else {}
    counts[Kind.HOOK] = sum(hook.get("builtin") != FIRST_TOUCH for hooks in dispatched.values() for hook in hooks)
    if (support := bundle.plan.target.hooks) and support.runs_foreign:
        placed = {each.asset for each in bundle.placements if each.kind is Kind.HOOK}
        counts[Kind.HOOK] += sum(hook.name in placed and not each.builtin for hook, each in bundle.plan.pack.handlers)
    return +counts


def bundle_data(bundle: Bundle, out: str) -> Data:
    kinds = asset_counts(bundle)
    grades = Counter(loss.grade for loss in bundle.losses if not accepts_loss(bundle.source.config.accept, loss))
    return {
        "target": bundle.name,
        "path": os.path.normpath(os.path.join(out, bundle.folder)).replace(os.sep, "/"),
        "assets": {str(kind): kinds[kind] for kind in Kind if kind is not Kind.SETTING},
        "files": len(bundle.files),
        "bytes": sum(len(file.content) for file in bundle.files.values()),
        "lost": {str(grade): grades[grade] for grade in reversed(Grade) if grades[grade]},
        "accepted": len(bundle.losses) - grades.total(),
    }
