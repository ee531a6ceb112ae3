"""Which formatter and type checker a project has chosen for a file. Only what is installed is ever named."""

from __future__ import annotations

import os
import re
import shutil
from glob import escape, glob

from harnessc_runtime.hooks import accumulator, inputs, programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc_runtime.call import Call

# With these, a missing module or toolchain is an error and not a download.
OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0", "CARGO_NET_OFFLINE": "true"}

_RUFF = "ruff.toml .ruff.toml pyproject.toml#[tool.ruff"
_MYPY = "mypy.ini .mypy.ini pyproject.toml#[tool.mypy setup.cfg#[mypy"
_PRETTIER = '.prettierrc* prettier.config.* package.json#"prettier"'
# For each language, the candidates in order: the command, and the files that show that the project uses it.
# `name#text` is a file that holds that text.
FORMATTERS = {
    "python": [("black -q FILES", "pyproject.toml#[tool.black"), ("ruff format -q --force-exclude FILES", _RUFF)],
    "javascript": [("biome format --write FILES", "biome.json biome.jsonc"), ("prettier --write FILES", _PRETTIER)],
    "go": [("gofmt -w FILES", "go.mod")],
    # Without the option, it would also rewrite every module that an edited file declares.
    "rust": [("rustfmt --edition EDITION --config skip_children=true FILES", "Cargo.toml")],
}
CHECKERS = {
    "python": [("mypy --no-pretty --no-color-output FILES", _MYPY)],
    "javascript": [("tsc --noEmit --pretty false", "tsconfig.json")],
    "go": [("go vet ./...", "go.mod")],
    "rust": [("cargo check --offline --quiet --message-format short", "Cargo.toml")],
}
_OWN_BINS = ("node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts")


def jobs(table: dict[str, list[tuple[str, str]]], paths: list[str], call: Call) -> list[tuple[list[str], str]]:
    """Each command to run and its folder: one for all the files that share a config."""
    groups: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        candidates = table[accumulator.language(path)]
        choices = (
            (line, folder) for folder in _folders(path, call) for line, signs in candidates if _has(folder, signs)
        )
        if choice := next(choices, None):
            groups.setdefault(choice, []).append(path)
    found = []
    for (line, folder), files in groups.items():
        name, *args = line.split()
        if program := _installed(name, files[0], call):
            values = {"FILES": files, "EDITION": [_edition(files[0], call)] if "EDITION" in args else []}
            found.append(([program, *(value for arg in args for value in values.get(arg, [arg]))], folder))
    return found


def _folders(path: str, call: Call) -> list[str]:
    """From the file's folder up to the project's root."""
    inside = os.path.join(os.path.realpath(call.project), "")
    return [each for each in inputs.folders_above(path) if os.path.join(os.path.realpath(each), "").startswith(inside)]


def _has(folder: str, signs: str) -> bool:
    pairs = (sign.partition("#") for sign in signs.split())
    return any(text in _read(path) for name, _, text in pairs for path in glob(os.path.join(escape(folder), name)))


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def _installed(name: str, path: str, call: Call) -> str | None:
    own = os.pathsep.join(os.path.join(folder, bin) for folder in _folders(path, call) for bin in _OWN_BINS)
    return shutil.which(name, path=own) or programs.find(name, call.env)


def _edition(path: str, call: Call) -> str:
    """rustfmt does not read Cargo.toml, and would parse the file as 2015 Rust."""
    manifests = "\n".join(_read(os.path.join(folder, "Cargo.toml")) for folder in _folders(path, call))
    match = re.search(r"""^edition *= *["'](\d+)""", manifests, re.MULTILINE)
    return match[1] if match else "2015"
