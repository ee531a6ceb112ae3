"""Disarms a folder that Claude Code will load, by its files alone, so that no fault of our reader can let code run.

It fails closed. Markdown is made inert, the JSON that declares programs is written anew, and every other file is
replaced or removed. So there is no script, module, packed server or package.json left for anything to start.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harnessc.verify.sandbox.declarations import Declared, Rewriter
from harnessc.verify.sandbox.inert_text import inert
from harnessc_targets.spec.probe import Json

MARKETPLACE = ".claude-plugin/marketplace.json"
# The files that Claude Code reads although no manifest names them, and what each declares.
_USUAL_FILES = {
    ".claude-plugin/plugin.json": "manifest",
    "hooks/hooks.json": "hooks",
    ".mcp.json": "mcpServers",
    ".lsp.json": "lspServers",
    "monitors/monitors.json": "monitors",
    "settings.json": "settings",
    ".claude/settings.json": "settings",
}
_SCRIPT = re.compile(r"\.[cm]?[jt]s\Z")


@dataclass(frozen=True)
class OwnCode:
    """What harnessc put in a bundle to run the built-in hooks."""

    paths: Collection[str] = ()  # Files and folders.
    commands: Collection[str] = ()


@dataclass(frozen=True)
class Disarmed:
    """What the folder held before."""

    files: Mapping[str, bool]  # Whether each is executable.
    programs: Mapping[str, Declared]  # By the trace of its witness.
    withheld: Mapping[str, tuple[Any, str]]
    entry: Json


NO_CODE = OwnCode()


def disarm_folder(folder: Path, entry: Json | None = None, own: OwnCode = NO_CODE) -> Disarmed:
    """`entry` is the plugin's entry in a marketplace. It is given back disarmed, and without its source."""
    paths = list(_files(folder, "", frozenset(own.paths)))
    files = {path: os.access(folder / path, os.X_OK) for path in paths}
    declarations = Rewriter(own.commands, MARKETPLACE)
    entry = declarations.manifest(entry) if entry else {}
    contents = {path: text for path in paths if (text := _stand_in(folder, path)) is not None}
    contents |= _rewritten(folder, declarations)
    for path in paths:
        (folder / path).unlink()
    for path, text in contents.items():
        (folder / path).write_text(text, "utf-8", "surrogateescape", newline="")
        (folder / path).chmod(0o755 if files.get(path) else 0o644)
    return Disarmed(files, declarations.programs, declarations.withheld, entry)


def is_loaded_as_text(path: str) -> bool:
    """Whether its content matters to `disarm_folder`."""
    return path.lower().endswith((".md", ".json"))


def _files(folder: Path, below: str, spared: Collection[str]) -> Iterator[str]:
    """Whatever is neither a file nor a folder is removed on the way."""
    for found in sorted((folder / below).iterdir()):
        if (path := below + found.name) in spared:
            continue
        if found.is_symlink() or not (found.is_dir() or found.is_file()):
            found.unlink()
        else:
            yield from _files(folder, f"{path}/", spared) if found.is_dir() else [path]


def _stand_in(folder: Path, path: str) -> str | None:
    if path.startswith("bin/"):
        return "#!/bin/sh\n"
    if path.lower().endswith(".md"):
        return inert((folder / path).read_bytes().decode("utf-8", "surrogateescape"))
    if _SCRIPT.search(path):  # If it is a workflow, it is still listed, under a name that hides no command.
        meta = {"name": f"workflow-in-{Path(path).stem}", "description": "A script."}
        return f"export const meta = {json.dumps(meta)}\n"
    return None


def _rewritten(folder: Path, declarations: Rewriter) -> dict[str, str]:
    texts: dict[str, str] = {}
    keys: dict[str, str] = {}
    declarations.named_files += ((key, path) for path, key in _USUAL_FILES.items())
    for key, path in declarations.named_files:  # The manifest adds to this list.
        if not os.path.isfile(folder / path):
            continue
        if keys.setdefault(path.casefold(), key) != key:  # What is safe as one sort of file need not be as another.
            keys[path.casefold()], texts[path] = "", "{}"
        elif path not in texts:
            declarations.path, texts[path] = path, "This was not JSON."
            with suppress(ValueError, RecursionError):
                data = json.loads((folder / path).read_text("utf-8-sig"))
                # A manifest may have this file read as a command.
                texts[path] = json.dumps(declarations.rewritten(key, data)).replace("!", "\\u0021")
    return {path: text if keys[path.casefold()] else "{}" for path, text in texts.items()}
