"""The runtime of a bundle or an install: where it lies, the scripts that start it, and the modules that they use."""

import hashlib
import inspect
import json
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import harnessc_targets
from harnessc.link.runtime_modules import ON_DEMAND, PACKAGE, closure, imports, paths, text
from harnessc.write.paths import RUNTIMES
from harnessc_runtime import cli, entry
from harnessc_runtime.dispatch import catalogue
from harnessc_runtime.dispatch.serve import DIALECT_MODULE
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.emit.hook_wiring import entry_path
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import render
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.outputs import File

LAUNCHER = "scripts/harnessc-runtime.py"
TARGETS_FOLDER = Path(harnessc_targets.__file__).parent

_IN_A_BUNDLE = 'RUNTIME, DIALECT = "", ""'
_NOT_IGNORED = "# The hooks need every module, even where the project ignores `lib/`.\n!*/\n!*.py\n__pycache__/\n"


def manifest_among(emitted: Iterable[File], layout: Layout) -> Mapping[str, Any]:
    wanted = manifest_path(layout)
    return next((json.loads(file.content) for file in emitted if file.path == wanted), {})


def hooks_in(manifest: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [hook for group in manifest["hooks"].values() for hook in group]


def runtime_files(plan: Plan, emitted: Sequence[File]) -> Iterator[File]:
    folder, modules = runtime_folder(plan.layout), set[str]()
    if manifest := manifest_among(emitted, plan.layout):
        script, dialect = _hook_files(plan)
        yield from (script, dialect)
        hooks = hooks_in(manifest)
        modules |= imports(script.content.decode()) | imports(dialect.content.decode())
        modules |= {catalogue.locate(catalogue.entry(hook["builtin"]))[0] for hook in hooks if "builtin" in hook}
        modules |= {module for key, module in ON_DEMAND.items() if any(key in hook for hook in hooks)}
    if launchers := list(_launchers(plan, emitted)):
        yield from launchers
        modules |= {cli.__name__, *(f"{PACKAGE}.{module}" for module in cli.COMMANDS.values())}
    for path in closure(modules):
        yield File(f"{folder}/{path}", text(path).encode())
    if modules and plan.layout.scope is not Scope.USER:
        own = folder if plan.layout.scope is Scope.PROJECT else f"{folder}/{PACKAGE}"
        yield File(f"{own}/.gitignore", _NOT_IGNORED.encode())


def runtime_folder(layout: Layout) -> str:
    """All the packs and harnesses of a project share one.

    An install gives each version of the runtime a folder of its own. So no module is ever changed below a hook that
    may run, an update switches over by replacing `hook.py`, and a pack keeps its version when another is updated.
    """
    if layout.scope is Scope.BUNDLE:
        return layout.support
    is_shared = layout.scope is Scope.PROJECT and not layout.keeps_own_runtime
    return f"{RUNTIMES}/{_version()}" if is_shared else f"{layout.support}/runtime/{_version()}"


@cache
def _version() -> str:
    dialects = {file.parent.name: _dialect(file.parent.name) for file in TARGETS_FOLDER.glob("*/dialect.py")}
    sources = {path: text(path) for path in paths().values()} | dialects | {".gitignore": _NOT_IGNORED}
    return hashlib.sha256(json.dumps(sources, sort_keys=True).encode()).hexdigest()[:10]


@cache
def _dialect(harness: str) -> str:
    return (TARGETS_FOLDER / harness / "dialect.py").read_text("utf-8")


def _hook_files(plan: Plan) -> tuple[File, File]:
    """The entry script and the dialect. That imports the runtime, so it lies with the version that it fits."""
    layout, harness = plan.layout, plan.target.harness
    folder, script = runtime_folder(layout), text(paths()[entry.__name__])
    if layout.scope is not Scope.BUNDLE:
        way = folder.removeprefix(f"{layout.support}/")
        script = script.replace(_IN_A_BUNDLE, f'RUNTIME, DIALECT = "{way}", "{harness}"')
        folder = f"{folder}/{harness}"
    return File(entry_path(plan), script.encode()), File(f"{folder}/{DIALECT_MODULE}.py", _dialect(harness).encode())


def _launchers(plan: Plan, emitted: Sequence[File]) -> Iterator[File]:
    """One for each skill that tells the model to run it, unless the skill brings its own."""
    taken = {file.path for file in emitted}
    for file in (file for file in emitted if file.path.endswith("/SKILL.md") and LAUNCHER.encode() in file.content):
        folder = posixpath.dirname(file.path)
        if f"{folder}/{LAUNCHER}" not in taken:
            launcher = render(
                "emit/templates/launcher.py.j2",
                find_runtime=inspect.getsource(entry.find_runtime),
                runtime=runtime_folder(plan.layout),
                harness=plan.target.harness,
            )
            yield File(f"{folder}/{LAUNCHER}", launcher.encode(), file.source, executable=True)
