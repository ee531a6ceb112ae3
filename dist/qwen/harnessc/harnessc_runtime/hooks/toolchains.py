"""Which formatter and type checker a project has chosen for a file. Only what is installed is ever named."""

from __future__ import annotations

import os
import re
from glob import escape, glob

from harnessc_runtime.hooks import accumulator, inputs
from harnessc_runtime.lib import globs, programs, state, worktree
from harnessc_runtime.lib.call import Call

# The name of a file, as a glob, and a pattern that its text must hold.
Signs = dict[str, str]
Table = dict[str, list[tuple[str, Signs]]]

# With these, a missing module or toolchain is an error and not a download.
OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0", "CARGO_NET_OFFLINE": "true"}

_PRE_COMMIT = ".pre-commit-config.yaml"
_RUFF_FORMAT = r"^\s*(?:\[format\]|format\s*[.=])"
_BLACK = {"pyproject.toml": r"^\s*\[tool\.black\]", _PRE_COMMIT: r"^[ -]*id: *black\s"}
_RUFF = {
    "pyproject.toml": r"^\s*\[tool\.ruff\.format\]",
    "ruff.toml": _RUFF_FORMAT,
    ".ruff.toml": _RUFF_FORMAT,
    _PRE_COMMIT: r"^[ -]*id: *ruff-format\s",
}
_BIOME = dict.fromkeys(("biome.json", "biome.jsonc"), r'"formatter"\s*:\s*\{(?![^}]*"enabled"\s*:\s*false)')
_PRETTIER = {".prettierrc*": "", "prettier.config.*": "", "package.json": ""}
_MYPY = {"mypy.ini": "", ".mypy.ini": "", "pyproject.toml": r"^\s*\[+tool\.mypy", "setup.cfg": r"^\[mypy"}
# For each language, the candidates in order: the command, and the signs that the project has configured it.
FORMATTERS: Table = {
    "python": [("black -q FILES", _BLACK), ("ruff format -q --force-exclude FILES", _RUFF)],
    "javascript": [("biome format --write FILES", _BIOME), ("prettier --write FILES", _PRETTIER)],
    "go": [("gofmt -w FILES", {"go.mod": ""})],  # Go has one format, and nothing to configure.
    # Without the option, it would also rewrite every module that an edited file declares.
    "rust": [
        ("rustfmt --edition EDITION --config skip_children=true FILES", {"rustfmt.toml": "", ".rustfmt.toml": ""})
    ],
}
CHECKERS: Table = {
    "python": [("mypy --no-pretty --no-color-output FILES", _MYPY)],
    "javascript": [("tsc --noEmit --pretty false", {"tsconfig.json": ""})],
    "go": [("go vet ./...", {"go.mod": ""})],
    "rust": [("cargo check --offline --quiet --message-format short", {"Cargo.toml": ""})],
}

_OWN_TOOLCHAIN = {"rust-toolchain*": r"\bpath\b"}
_MYPY_PLUGIN = r"""^\s*(?:python_executable|plugins\s*[=:]\s*(?:\[[^\]]*|.*(?:\n[ \t].*)*)\.py\b)"""
# The signs that a tool would itself run code of the repository.
_RUNS_OWN_CODE: dict[str, Signs] = {
    "mypy": dict.fromkeys(_MYPY, _MYPY_PLUGIN),
    "prettier": {
        "prettier.config.*": "",
        ".prettierrc.*js": "",
        ".prettierrc.*ts": "",
        ".prettierrc*": r"\./|\.[cm]?[jt]s\b(?<!\*\.[jt]s)(?<!\*\.[cm][jt]s)",
        "package.json": r'"prettier"\s*:\s*(?:"\.|\{[^}]*"(?:plugins|overrides)"[^}]*\./)',
        "node_modules/*": "",
    },
    "rustfmt": _OWN_TOOLCHAIN,
    "cargo": {
        **_OWN_TOOLCHAIN,
        "build.rs": "",
        "Cargo.toml": r"""proc[-_]macro["']?\s*(?:=\s*true|\])|\bbuild\s*=\s*["']""",
        ".cargo/config*": r"rustc|linker|rustflags|\[env|\[source",
    },
}
_OWN_BINS = ("node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts")


def jobs(table: Table, paths: list[str], call: Call) -> tuple[list[tuple[list[str], str]], list[str]]:
    """Each command to run and its folder, one for all the files that share a config; and why others are not run."""
    groups: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        candidates = table[accumulator.language(path)]
        choices = (
            (line, folder) for folder in _folders(path, call) for line, signs in candidates if _has(folder, signs)
        )
        if choice := next(choices, None):
            groups.setdefault(choice, []).append(path)
    found, refusals = [], []
    for (line, folder), files in groups.items():
        name, *args = line.split()
        installed = _installed(name, files[0], call)
        program = next((each for each in installed if not programs.may_be_tracked(each, call.env, call.project)), "")
        if installed and (culprit := _own_code(name, call) if program else installed[0]):
            shown = inputs.shown(inputs.relative(culprit, call.project))
            refusals.append(f"{name} was not run: {shown} is, or may start, a program that came with the project.")
        elif program:
            values = {"FILES": files, "EDITION": [_edition(files[0], call)] if "EDITION" in args else []}
            found.append(([program, *(value for arg in args for value in values.get(arg, [arg]))], folder))
    return found, refusals


def _folders(path: str, call: Call) -> list[str]:
    """From the file's folder up to the project's root."""
    inside = os.path.join(os.path.realpath(call.project), "")
    above = programs.folders_above(path)
    return [each for each in above if os.path.join(os.path.realpath(each), "").startswith(inside)]


def _has(folder: str, signs: Signs) -> bool:
    found = ((path, pattern) for name, pattern in signs.items() for path in glob(os.path.join(escape(folder), name)))
    return any(
        re.search(pattern, state.skim(path), re.MULTILINE) and not _is_mere_package(path) for path, pattern in found
    )


def _is_mere_package(path: str) -> bool:
    """Only the top-level key configures Prettier. A dependency or a script of that name does not."""
    return os.path.basename(path) == "package.json" and "prettier" not in state.parse_line(state.skim(path))


def _installed(name: str, path: str, call: Call) -> list[str]:
    own = [os.path.join(folder, bin) for folder in _folders(path, call) for bin in _OWN_BINS]
    return list(programs.candidates(name, own + programs.search_path(call.env)))


def _own_code(tool: str, call: Call) -> str:
    """A file of the repository that would have this tool run the repository's code, or ""."""
    if tool not in _RUNS_OWN_CODE:
        return ""
    root = worktree.root_of(call.project)
    names = programs.tracked(call.project, ":/", call.env, call.project)
    if names is None or not (names or worktree.is_repository(call.project)):
        paths = [os.path.join(folder, name) for folder, _, files in os.walk(call.project) for name in files]
    else:
        paths = [inputs.resolve(name, os.path.realpath(call.project)) for name in names]
    for name, pattern in _RUNS_OWN_CODE[tool].items():
        for path in paths:
            is_named = globs.matches_text(f"*/{name}", "/" + inputs.relative(path, root))
            if is_named and re.search(pattern, state.skim(path), re.MULTILINE):
                return path
    return ""


def _edition(path: str, call: Call) -> str:
    """rustfmt does not read Cargo.toml, and would parse the file as 2015 Rust."""
    manifests = "\n".join(state.skim(os.path.join(folder, "Cargo.toml")) for folder in _folders(path, call))
    match = re.search(r"""^edition *= *["'](\d+)""", manifests, re.MULTILINE)
    return match[1] if match else "2015"
