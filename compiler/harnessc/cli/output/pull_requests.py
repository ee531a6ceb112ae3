"""Diagnostics for a pull request: SARIF for code scanning, and workflow commands for GitHub Actions."""

import json
import os
import posixpath
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harnessc.checks.catalogue import manual
from harnessc.diagnostics.manual import LOSS
from harnessc_ir import Diagnostic

_ESCAPES = {chr(code): f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}  # The log is shown as a terminal.
_IN_MESSAGE = str.maketrans(_ESCAPES | {"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def sarif(diagnostics: Iterable[Diagnostic], base: str) -> str:
    """A SARIF 2.1.0 log. `base` is the pack's folder, as seen from the current one."""
    found = list(diagnostics)
    codes = sorted({diagnostic.code for diagnostic in found})
    run = {
        "tool": {"driver": {"name": "harnessc", "version": version("harnessc"), "rules": list(map(_rule, codes))}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(diagnostic, codes.index(diagnostic.code), base) for diagnostic in found],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(code: str) -> dict[str, Any]:
    entry = manual().look_up(code)
    if entry is None:
        return {"id": code}
    text = f"{entry.summary}\n\n{entry.detail}"
    return {
        "id": code,
        "shortDescription": {"text": entry.summary},
        "fullDescription": {"text": " ".join(text.split())},
        "help": {"text": text, "markdown": text},
        "defaultConfiguration": {"level": "warning" if entry.level == LOSS else entry.level},
    }


def _result(diagnostic: Diagnostic, rule_index: int, base: str) -> dict[str, Any]:
    path = _path(diagnostic, base)
    place = {
        "artifactLocation": {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))},
        "region": {"startLine": diagnostic.location.line, "startColumn": diagnostic.location.column},
    }
    # In a SARIF message, `[text](target)` is a link, and a pack's text must not become one.
    text = _text(diagnostic).replace("](", "]\\(")
    return {
        "ruleId": diagnostic.code,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def github(diagnostics: Iterable[Diagnostic], base: str) -> str:
    """One workflow command for each diagnostic, on lines of their own."""
    return "\n".join(
        f"::{d.severity} file={_path(d, base).translate(_IN_PROPERTY)},line={d.location.line},col={d.location.column},"
        f"title={d.code.translate(_IN_PROPERTY)}::{_text(d).translate(_IN_MESSAGE)}"
        for d in diagnostics
    )


def _path(diagnostic: Diagnostic, base: str) -> str:
    return posixpath.normpath(posixpath.join(base.replace(os.sep, "/"), diagnostic.location.path))


def _text(diagnostic: Diagnostic) -> str:
    return f"{diagnostic.message}\nhelp: {diagnostic.help}" if diagnostic.help else diagnostic.message
