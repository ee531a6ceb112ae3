"""The files of a plugin that nothing is known to need. Claude Code's bundle takes them too, since it is the plugin."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from harnessc.read.beside import leaving_links
from harnessc.read.claude.manifest import PLUGIN_MANIFEST
from harnessc.read.claude.mcp import CATALOGUE
from harnessc.read.claude.sidecar import sidecar_of
from harnessc.read.reach import APART, Reached, is_for_people
from harnessc.read.source import Source
from harnessc.read.tree import inside
from harnessc_ir import Resource, Severity, plain_text

_SETTINGS = ("pack.yaml", "pack.yml", CATALOGUE)
_PATH_IN = {top: re.compile(rf"{top}/[\w@./+-]*\w") for top in APART}


def with_the_rest(source: Source, reached: Reached, left_out: frozenset[str]) -> Reached:
    tree, files = source.tree, dict[str, Resource]()
    with tree.reporting_apart() as faults:
        for path in _paths(source, left_out):
            with tree.reporting():
                if path not in reached.files and (file := tree.swept(path)):
                    files[path] = file
    # Claude Code loads the plugin without a file that cannot be read, so that stops no build.
    warnings = [replace(fault, severity=Severity.WARNING) for fault in faults]
    return reached._replace(files={**reached.files, **files}, diagnostics=[*reached.diagnostics, *warnings])


def _paths(source: Source, left_out: frozenset[str]) -> Iterator[str]:
    tree, unwanted = source.tree, left_out | _modelled(source)

    def is_wanted(path: str) -> bool:
        is_aside = "/" not in path and (path.startswith(".") or path in APART or is_for_people(path))
        is_another_plugin = tree.is_dir(path) and ".claude-plugin" in tree.entries(path)
        is_astray = tree.type_of(path) == "refused"
        return not (path in unwanted or is_aside or is_another_plugin or is_astray or f"/{path}".endswith("/secrets"))

    # Without a manifest of its own, a folder may be any repository, or the root of many plugins.
    if source.config.carry is None and (tree.is_file(PLUGIN_MANIFEST) or source.prefix):
        yield from tree.walk("", is_wanted)
    named = (*_spelt_in_prose(source), *_linked_beside_skills(source))
    yield from (path for path in named if tree.is_file(path) and path not in left_out)


def _modelled(source: Source) -> set[str]:
    """What the bundle has in another form, or only harnessc reads."""
    pack = source.pack
    paths = {*_SETTINGS, *source.tree.included, *source.hook_files, *map(sidecar_of, source.hook_files)}
    paths |= {node.location.path for node in pack.nodes} | {rule.path for rule in pack.hook_rules}
    paths |= {skill.folder for skill in pack.skills}
    return paths | ({pack.curation.location.path} if pack.curation else set())


def _spelt_in_prose(source: Source) -> Iterator[str]:
    """A text that tells the model to read `docs/guide.md` needs no link for that."""
    patterns = [pattern for top, pattern in _PATH_IN.items() if source.tree.is_dir(top)]
    for asset in source.pack.assets if patterns else ():
        text = plain_text(asset.body)
        yield from (path for pattern in patterns for path in pattern.findall(text))


def _linked_beside_skills(source: Source) -> Iterator[str]:
    for links in leaving_links(source.tree, source.pack.skills).values():
        yield from (inside(posixpath.dirname(at.path), written) or "" for (_, written), at in links.items())
