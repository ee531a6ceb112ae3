"""The pack's own files that a bundle needs: all of it for foreign hooks, and otherwise only what is named."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from harnessc import problems
from harnessc.errors import PackError
from harnessc.read.tree import Tree, inside
from harnessc_ir import Diagnostic, Location, PartKind, Resource, Severity, with_inner
from harnessc_targets.documents import COMMAND_KEYS
from harnessc_targets.hook_manifest import relocated
from harnessc_targets.mcp import strings
from harnessc_targets.outputs import File
from harnessc_targets.plan import Plan
from harnessc_targets.render import json_text

_EVERYTHING = ""
_NOT_AT_THE_TOP = frozenset(["docs", "test", "tests", ".claude/harnessc", ".claude/worktrees"])
# A file in one of these stands alone, whereas a script may load anything in its top folder.
_DOCUMENTS = frozenset(["agents", "commands", "docs", "rules", "skills", "node_modules"])
# `~/.claude` also holds transcripts, history and more with each release, so there only what people write is taken.
_SIGNS_OF_A_HOME = (".claude/projects", ".claude/history.jsonl", ".claude/.credentials.json")
_WRITTEN_IN_A_HOME = frozenset(["agents", "bin", "commands", "hooks", "lib", "rules", "scripts", "skills"])
_SECRETS = (".env", ".env.local", "settings.local.json")
_ROOTED = re.compile(r"""\$\{?CLAUDE_PLUGIN_ROOT\}?"?(/[^\s"'`;&|<>()$:]*)?""")
_READ: WeakKeyDictionary[Tree, dict[str, Resource]] = WeakKeyDictionary()  # Every bundle carries the same files.


def carried_files(plan: Plan, tree: Tree, carry: Sequence[str] | None, runs_hooks: bool) -> Iterator[File | Diagnostic]:
    named = {*_named_by_bodies(plan), *_named_by_servers(plan, tree), *_named_by_headers(plan, tree)}
    if runs_hooks:
        named |= {_EVERYTHING, *_named_by_hooks(plan, tree)}
    if not named:
        return
    known = len(tree.diagnostics)
    paths = set[str]()
    if carry is not None:
        named.discard(_EVERYTHING)
        for written in carry:
            path = inside("", written)
            if path is None or not tree.has(path):
                yield problems.INVALID_VALUE.at(
                    Location("pack.yaml"), f"'carry' names '{written}', which is not in the pack"
                )
            else:
                paths.update([path] if tree.is_file(path) else tree.walk(path))
    for path in named:
        paths.update(_files_of(tree, path or (".claude" if plan.pack.is_project else "")))
    # A symlink that leads out is not followed. Most have nothing to do with the hooks, so it stops no build.
    yield from (replace(found, severity=Severity.WARNING) for found in tree.diagnostics[known:])
    del tree.diagnostics[known:]
    yield from _copies(plan, tree, paths)
    if "package.json" not in paths and any(path.endswith((".js", ".ts")) for path in paths):
        yield File(f"{plan.carried}/package.json", json_text(_module_type(tree)).encode())


def _files_of(tree: Tree, path: str) -> Iterable[str]:
    is_home = any(map(tree.exists, _SIGNS_OF_A_HOME))

    def is_wanted(path: str) -> bool:
        folder, name = posixpath.split(path)
        is_private = name.startswith(".") and path != ".claude-plugin"
        is_private |= path.startswith(".claude/") and ".local." in name
        is_private |= is_home and folder == ".claude" and name not in _WRITTEN_IN_A_HOME
        is_installed = name == "node_modules" or "pyvenv.cfg" in tree.entries(path)
        return not (path in _NOT_AT_THE_TOP or is_private or is_installed)

    if tree.is_file(path):  # Naming a file of secrets is no reason to publish it; only `carry` is.
        return [] if posixpath.basename(path) in _SECRETS else [path]
    return tree.walk(path, is_wanted)


def _copies(plan: Plan, tree: Tree, paths: Iterable[str]) -> Iterator[File | Diagnostic]:
    read, sources = _READ.setdefault(tree, {}), {node.location.path for node in plan.pack.nodes}
    for path in sorted(paths):
        try:
            file = read[path] = read.get(path) or tree.resource(path)
        except PackError as error:
            yield from (
                replace(found, help="list what is needed under 'carry' in pack.yaml") for found in error.diagnostics
            )
            continue
        yield carried_copy(plan, file, is_asset=path in sources)


def carried_copy(plan: Plan, file: Resource, is_asset: bool) -> File:
    """The output does not depend on how git checked the assets out."""
    content = file.content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") if is_asset else file.content
    return File(f"{plan.carried}/{file.path}", content, file.path, file.executable)


def _named_by_bodies(plan: Plan) -> Iterator[str]:
    beside_skills = tuple(skill.folder + "/" for skill in plan.pack.skills)
    for part in (part for asset in plan.pack.assets for part in with_inner(asset.body) if part.value):
        if part.kind is PartKind.PACK_ROOT and not part.value.startswith(beside_skills):
            yield from _with_neighbours(inside("", part.value) or _EVERYTHING)
        elif part.kind in (PartKind.LINK, PartKind.FILE) and part.value != "." and not plan.placed_at(part.value):
            yield part.value


def _named_by_servers(plan: Plan, tree: Tree) -> Iterator[str]:
    texts = (text for server in plan.pack.mcp_servers if server.enabled for text in strings(server))
    return _rooted_paths(texts, tree)


def _named_by_headers(plan: Plan, tree: Tree) -> Iterator[str]:
    assets = plan.pack.assets if "hooks" in plan.target.skill_keys else ()
    values = (field.value for asset in assets for field in asset.header if field.key in COMMAND_KEYS)
    return _rooted_paths((json.dumps(value, ensure_ascii=False).replace('\\"', '"') for value in values), tree)


def _named_by_hooks(plan: Plan, tree: Tree) -> Iterator[str]:
    """What a command names is carried even from a folder that is otherwise left out."""
    handlers = (relocated(plan, handler) for hook in plan.pack.hooks for handler in hook.handlers)
    return _rooted_paths((text for handler in handlers for text in (handler.command, *(handler.args or ()))), tree)


def _rooted_paths(texts: Iterable[str], tree: Tree) -> Iterator[str]:
    for written in (written for text in texts for written in _ROOTED.findall(text)):
        path = inside("", written.lstrip("/"))
        if path is not None:
            yield from _with_neighbours(path if tree.exists(path) else path.partition("/")[0])


def _with_neighbours(path: str) -> tuple[str, str]:
    base = ".claude/" if path.startswith(".claude/") else ""
    top = path.removeprefix(base).partition("/")[0]
    return path, path if top in _DOCUMENTS else base + top


def _module_type(tree: Tree) -> dict[str, str]:
    """Node would otherwise take the type of the bundle's own package, or of the project that it is installed in."""
    with suppress(PackError, ValueError, KeyError, TypeError):
        return {"type": str(json.loads(tree.text("package.json"))["type"])}
    return {}
