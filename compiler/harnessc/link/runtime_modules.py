"""The runtime's source, and which of its modules some hooks and commands can reach.

Parsing the runtime would take longer than the rest of a small build, so patterns read it. Tests hold them to `ast`.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import harnessc_runtime

PACKAGE = harnessc_runtime.__name__

_BASE = Path(harnessc_runtime.__file__).parent.parent
_IMPORT = re.compile(rf"^ *(?:from ({PACKAGE}[\w.]*) import (\([^)]*\)|.*)|import ({PACKAGE}[\w.]*))", re.MULTILINE)
_FOR_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)*", re.MULTILINE)
# Modules that the dispatcher imports only for what a manifest may lack, by the key of a hook that needs them.
ON_DEMAND = {"command": f"{PACKAGE}.dispatch.foreign", "if": f"{PACKAGE}.permissions.scopes"}


def closure(modules: Iterable[str]) -> list[str]:
    """The files of these modules, of their packages and of all that they import."""
    found, waiting = set[str](), list(modules)
    while waiting:
        module = waiting.pop()
        if (path := paths().get(module)) and path not in found:
            found.add(path)
            left_out = ON_DEMAND.values() if module.startswith(f"{PACKAGE}.dispatch.") else ()
            waiting += [module.rpartition(".")[0], *imports(text(path)).difference(left_out)]
    return sorted(found)


@cache
def imports(source: str) -> frozenset[str]:
    """The runtime's modules that this source imports when it runs, at any depth of its code."""
    names = set()
    for package, members, module in _IMPORT.findall(_FOR_TYPES_ONLY.sub("", source)):
        named = [f"{package}.{member}" for member in re.findall(r"\w+", members)] or [module]
        names |= {name if name in paths() else package for name in named}
    return frozenset(names & paths().keys())


@cache
def paths() -> Mapping[str, str]:
    """By module. Listed, not probed: where file names ignore case, a class `Options` would pass for `options.py`."""
    files = sorted(file.relative_to(_BASE).as_posix() for file in (_BASE / PACKAGE).rglob("*.py"))
    return {path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): path for path in files}


@cache
def text(path: str) -> str:
    """With LF line ends, however the file was checked out."""
    return (_BASE / path).read_text("utf-8")
