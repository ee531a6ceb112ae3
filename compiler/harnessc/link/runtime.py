"""The parts of the runtime that a bundle uses, found by following imports."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import harnessc_runtime
from harnessc_runtime import cli
from harnessc_runtime.dispatch import catalogue
from harnessc_runtime.dispatch.serve import DIALECT_MODULE
from harnessc_targets.emit.hook_wiring import entry_path
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import render
from harnessc_targets.spec.outputs import File

LAUNCHER = "scripts/harnessc-runtime.py"

_PACKAGE = harnessc_runtime.__name__
_BASE = Path(harnessc_runtime.__file__).parent.parent
# Parsing the runtime would take longer than the rest of a small build. A test holds this pattern to what `ast` finds.
_IMPORT = re.compile(rf"^ *(?:from ({_PACKAGE}[\w.]*) import (\([^)]*\)|.*)|import ({_PACKAGE}[\w.]*))", re.MULTILINE)
# Modules that are imported only for what a manifest may lack, by the key of a hook that needs them.
_ON_DEMAND = {"command": f"{_PACKAGE}.dispatch.foreign", "if": f"{_PACKAGE}.permissions.scopes"}


def runtime_files(plan: Plan, emitted: Sequence[File], manifest: Mapping[str, Any]) -> Iterator[File]:
    support, modules = plan.layout.support, set[str]()
    if manifest:
        entry, dialect = _text(f"{_PACKAGE}/entry.py"), _dialect(plan.target.harness)
        yield File(entry_path(plan), entry.encode())
        yield File(f"{support}/{DIALECT_MODULE}.py", dialect.encode())
        hooks = [hook for group in manifest["hooks"].values() for hook in group]
        modules |= imports(entry) | imports(dialect)
        modules |= {catalogue.locate(catalogue.entry(hook["builtin"]))[0] for hook in hooks if "builtin" in hook}
        modules |= {module for key, module in _ON_DEMAND.items() if any(key in hook for hook in hooks)}
    if launchers := list(_launchers(plan, emitted)):
        yield from launchers
        modules |= {cli.__name__, *(f"{_PACKAGE}.{module}" for module in cli.COMMANDS.values())}
    for path in closure(modules):
        yield File(f"{support}/{path}", _text(path).encode())


def closure(modules: Iterable[str]) -> list[str]:
    """The files of these modules, of their packages and of all that they import."""
    found, waiting = set[str](), list(modules)
    while waiting:
        module = waiting.pop()
        if (path := _path(module)) and path not in found:
            found.add(path)
            waiting += [module.rpartition(".")[0], *(imports(_text(path)) - _left_out(module))]
    return sorted(found)


@cache
def imports(source: str) -> frozenset[str]:
    """The runtime's modules that this source imports, at any depth of its code."""
    names = set()
    for package, members, module in _IMPORT.findall(source):
        names |= {package or module, *(f"{package}.{member}" for member in re.findall(r"\w+", members))}
    return frozenset(filter(_path, names))


def _left_out(module: str) -> set[str]:
    return (
        set(_ON_DEMAND.values()) if module in (f"{_PACKAGE}.dispatch.run", f"{_PACKAGE}.dispatch.matchers") else set()
    )


@cache
def _modules() -> dict[str, str]:
    """Listed, not probed: where file names ignore case, a class `Options` would be taken for `options.py`."""
    paths = (file.relative_to(_BASE).as_posix() for file in (_BASE / _PACKAGE).rglob("*.py"))
    return {path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): path for path in paths}


def _path(module: str) -> str | None:
    return _modules().get(module)


@cache
def _text(path: str) -> str:
    return (_BASE / path).read_text("utf-8")


def _dialect(harness: str) -> str:
    return (files("harnessc_targets") / harness / "dialect.py").read_text("utf-8")


def _launchers(plan: Plan, emitted: Sequence[File]) -> Iterator[File]:
    """One for each skill that tells the model to run it, unless the skill brings its own."""
    paths = {file.path for file in emitted}
    for file in emitted:
        folder, name = posixpath.split(file.path)
        if name == "SKILL.md" and LAUNCHER.encode() in file.content and f"{folder}/{LAUNCHER}" not in paths:
            runtime = posixpath.relpath(f"/{plan.layout.support}", posixpath.dirname(f"/{folder}/{LAUNCHER}"))
            text = render("emit/templates/launcher.py.j2", runtime=runtime, harness=plan.target.harness)
            yield File(f"{folder}/{LAUNCHER}", text.encode(), file.source, executable=True)
