"""A bundle's manifests, with what the harness accepts of the pack's metadata and a loss for the rest."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

from harnessc_ir import Field, Grade, Kind, Loss, OwnManifest, Pack, Plugin
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import present
from harnessc_targets.spec.backwards import backwards_of
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.manifests import COMPONENT_KEYS, About, Manifest
from harnessc_targets.spec.outputs import File, Fragment, Output

_MODELLED = COMPONENT_KEYS | {"name", "userConfig", "$schema"}


def filled_manifests(plan: Plan) -> dict[str, dict[str, Any]]:
    """By the name of their schema."""
    about = _about(plan.pack)
    return {manifest.schema: _filled(manifest.shape, about) for manifest in plan.target.manifests}


def manifest_files(plan: Plan, filled: Mapping[str, Mapping[str, Any]]) -> Iterator[Output]:
    pack = plan.pack
    own_by_path = _own_manifests(plan)
    for manifest in plan.target.manifests:
        data, own = present(filled[manifest.schema]), own_by_path.get(manifest.path)
        kept = _kept_keys(pack, own) if own else {}
        # What the author wrote is not held to our schema, which has only the keys that we write.
        is_ours = not (plan.layout.mirrors and pack.is_declared)
        yield Fragment(manifest.path, _without(data, kept), schema=manifest.schema if is_ours else "")
        if own:
            yield Fragment(manifest.path, kept, own.path)
            yield from (File(file.path, file.content, file.path, file.executable) for file in own.files)
            yield from _replaced_components(plan, own)
    if pack.license_text:
        yield File(pack.license_file if plan.layout.mirrors else "LICENSE", pack.license_text.encode())
    if pack.plugin and not plan.layout.mirrors:
        yield from _lost_keys(plan, pack.plugin)


def is_kept(plan: Plan, setting: Field) -> bool:
    """It is a key of the author's manifest for this harness, which the bundle has as it was written."""
    own = _own_manifests(plan).get(setting.location.path) if plan.layout.scope is Scope.BUNDLE else None
    return own is not None and setting.key in _kept_keys(plan.pack, own)


def _own_manifests(plan: Plan) -> dict[str, OwnManifest]:
    """Those that the author wrote for this harness, by path."""
    paths, plugin = {manifest.path for manifest in plan.target.manifests}, plan.pack.plugin
    return {own.path: own for own in plugin.own_manifests if own.path in paths} if plugin else {}


def _about(pack: Pack) -> dict[About, Any]:
    plugin = pack.plugin or Plugin(name=pack.name)
    author = plugin.get("author") if isinstance(plugin.get("author"), Mapping) and pack.author else {}
    repository = plugin.get("repository")
    texts = {
        About.DISPLAY_NAME: plugin.get("displayName"),
        About.EMAIL: author.get("email"),
        About.URL: author.get("url"),
        About.REPOSITORY: repository.get("url") if isinstance(repository, Mapping) else repository,
        About.CATEGORY: plugin.get("category"),
    }
    lists = {about: plugin.get(about.source_key) for about in (About.KEYWORDS, About.TAGS)}
    return {
        About.NAME: pack.name,
        About.VERSION: "" if pack.version == Pack.version else pack.version,
        About.ANY_VERSION: pack.version,
        About.DESCRIPTION: pack.description,
        About.SUMMARY: pack.description or f"The {pack.name} pack.",
        About.AUTHOR: pack.author,
        About.OWNER: pack.author or pack.name,
        About.LICENSE: pack.license,
        About.HOMEPAGE: pack.homepage,
        **{about: text if isinstance(text, str) else "" for about, text in texts.items()},
        **{about: _words(value) or None for about, value in lists.items()},
    }


def _words(value: Any) -> list[str]:
    return [word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str)]


def _filled(shape: Any, about: Mapping[About, Any]) -> Any:
    """A list in the pack's metadata adds its items to a list of the shape."""
    if isinstance(shape, Mapping):
        return present({key: _filled(item, about) for key, item in shape.items()}) or None
    if isinstance(shape, list):
        runs = (_words(about[item]) if isinstance(item, About) else [_filled(item, about)] for item in shape)
        return [item for run in runs for item in run]
    return about[shape] if isinstance(shape, About) else shape


def _kept_keys(pack: Pack, own: OwnManifest) -> dict[str, Any]:
    """The name must be the one that the bundle's marketplace lists, and all bundles have one version."""
    ours = COMPONENT_KEYS | ({"name"} if pack.version == Pack.version else {"name", "version"})
    return {field.key: field.value for field in own.keys if field.key not in ours}


def _without(data: Mapping[str, Any], kept: Mapping[str, Any]) -> dict[str, Any]:
    """Merging joins lists and mappings, so only a plain value can be left for the author's to replace."""
    return {key: value for key, value in data.items() if key not in kept or isinstance(value, str)}


def _replaced_components(plan: Plan, own: OwnManifest) -> Iterator[Loss]:
    layout = plan.layout
    usual = {layout.skills, layout.agents, layout.commands, layout.rules, layout.hooks, layout.mcp}
    backwards, plugin = backwards_of(plan.target), plan.pack.plugin
    # A pack that was written for another harness is built from these very keys.
    read = {*backwards.manifest_keys, backwards.context_key, "mcpServers", "hooks"} if plugin and plugin.harness else ()
    for field in (field for field in own.keys if field.key in COMPONENT_KEYS.difference(read) and field.value):
        if not (isinstance(field.value, str) and posixpath.normpath(field.value) in usual):
            yield _loss(plan, field, f"'{field.key}' of this manifest gives way to what is built from the plugin")


def _lost_keys(plan: Plan, plugin: Plugin) -> Iterator[Loss]:
    carried = {key for manifest in plan.target.manifests for key in _source_keys(manifest)}
    told = {field.key for field in plan.pack.settings}
    for field in (*plugin.manifest, *plugin.listing) if not plan.target.curated else ():
        if field.value and field.key not in carried | told | _MODELLED:
            yield _loss(plan, field, f"a bundle for {plan.target.title} has no place for '{field.key}'")


def _source_keys(manifest: Manifest) -> Iterator[str]:
    waiting: list[Any] = [manifest.shape]
    while waiting:
        shape = waiting.pop()
        waiting += shape.values() if isinstance(shape, Mapping) else shape if isinstance(shape, list) else ()
        yield from [shape.source_key] if isinstance(shape, About) else ()


def _loss(plan: Plan, field: Field, message: str) -> Loss:
    return Loss(plan.target.name, field.location, Kind.SETTING, field.key, field.key, Grade.DROPPED, message)
