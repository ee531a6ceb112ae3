"""From the bundles of one pack to what should be below one base."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from harnessc.build.bundle import Bundle
from harnessc.checks.credentials import holds_credential
from harnessc.diagnostics import install_codes as codes
from harnessc.install.launches import Launch
from harnessc.install.place import Base, read_ledger, read_shared
from harnessc.install.sharing import common_file, defused, guarded
from harnessc.write.claims import Claim, Desired, digest, in_parts, owner, pack_and_target
from harnessc.write.entries import entries_of
from harnessc.write.ledger import Record
from harnessc.write.paths import parents
from harnessc.write.shared_files import SharedFile, is_text
from harnessc_ir import Diagnostic, Kind
from harnessc_targets import load_target
from harnessc_targets.emit.hook_manifest import setup_path
from harnessc_targets.emit.hook_wiring import INTERPRETER
from harnessc_targets.emit.render import json_text
from harnessc_targets.spec.host import host_of
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File, Fragment

_INTERPRETERS = re.compile(r"(?:^|[;&|]\s*)(bash|bun|deno|jq|node|npx|perl|python3?|ruby|uvx?)\s")


def desired_of(base: Base, bundles: Sequence[Bundle], records: Mapping[str, Record]) -> Iterator[Desired | Diagnostic]:
    """`records` are by target."""
    sources, settings = _sources(base, bundles[0]), cache(lambda path: read_shared(base, path)[1])
    channels = {base.canonical(layout.rules) for bundle in bundles if (layout := bundle.plan.layout).rules}
    personal = {claim.place for claim in read_ledger(base.other_layer() if base.place.is_committed else base).claims}

    def is_source(path: str) -> bool:
        return _is_within(path, sources) and not _is_within(path, channels)

    for desired in (*_files(base, bundles, records), *_entries(base, bundles)):
        if (theirs := _set_elsewhere(desired, settings)) and (theirs, desired.claim.keys) not in personal:
            message = f"'{'.'.join(desired.claim.keys)}' is yours, so the pack's is not installed"
            yield codes.INSTALL_CONFLICT.at(base.at(theirs), message, "rename or remove yours to get the pack's")
        elif _is_a_setting(desired) or not (is_source(desired.claim.path) or (sources and _returns(desired))):
            yield desired
        elif desired.claim.keys:
            message = "this is a source of the pack, so what another harness needs is not added to it"
            hint = "if it is behind a symlink, make that a file of its own"
            yield codes.INSTALL_CONFLICT.at(base.at(desired.claim.path), message, hint)


def _owners(bundles: Sequence[Bundle]) -> frozenset[str]:
    return frozenset(owner(bundle.source.pack.name, bundle.name) for bundle in bundles)


def _files(base: Base, bundles: Sequence[Bundle], records: Mapping[str, Record]) -> Iterator[Desired]:
    by_path: defaultdict[str, list[tuple[Bundle, File]]] = defaultdict(list)
    for bundle in bundles:
        files = {**bundle.files, **{file.path: file for file in _setup_files(bundle, records[bundle.name])}}
        for path, file in files.items():
            by_path[base.canonical(path)].append((bundle, file))
    joined = {path for bundle in bundles for path in _joined_rules(bundle)}
    chosen, borrowers = {}, defaultdict[str, set[str]](set)
    for path, versions in by_path.items():
        is_agreed = all(file.content == versions[0][1].content for _, file in versions)
        lender, chosen[path] = versions[0] if is_agreed else common_file(versions)
        if not is_agreed and lender.plan.layout.support.encode() in chosen[path].content:
            borrowers[lender.name] |= _owners([bundle for bundle, _ in versions])
    for path, file in chosen.items():
        owners, lender = _owners([bundle for bundle, _ in by_path[path]]), by_path[path][0][0]
        # A shared skill names one harness's copy of a script or of the runtime, which must outlive that install.
        if file.path.startswith((f"{lender.plan.carried}/", f"{lender.plan.layout.support}/runtime/")):
            owners |= borrowers[lender.name]
        hashed = in_parts if file.path in joined else digest
        yield Desired(Claim(path, hashed(file.content)), file, owners)


def _joined_rules(bundle: Bundle) -> set[str]:
    """The files that may hold several rules, or the instructions, so that unrelated branches both change them."""
    counts = Counter(each.path for each in bundle.placements if each.kind is Kind.RULE)
    sources = {rule.location.path for rule in bundle.plan.pack.rules if rule.is_instructions}
    paths = {bundle.plan.layout.context, *(path for path, count in counts.items() if count > 1)}
    paths |= {each.path for each in bundle.placements if each.source in sources}
    paths = {path for path in paths if path.endswith((".md", ".mdc"))}
    # An agent's text takes the place of that setting, so it repeats the rules.
    repeats_them = bundle.plan.layout.context_key and bundle.plan.has_context
    return paths | {each.path for each in bundle.placements if repeats_them and each.form is Kind.AGENT}


def _setup_files(bundle: Bundle, record: Record) -> Iterator[File]:
    if not record.hook_profile:
        return
    content = json_text({"hooks": {"profile": record.hook_profile}}).encode()
    if bundle.manifest:
        yield File(setup_path(bundle.plan.layout), content)
    if bundle.plan.pack.has_foreign_hooks and not bundle.plan.layout.in_place:  # ECC's scripts look below their root.
        yield File(f"{bundle.plan.carried}/ecc/setup.json", content)


def _entries(base: Base, bundles: Sequence[Bundle]) -> Iterator[Desired]:
    by_destination: defaultdict[Hashable, list[tuple[Bundle, Claim, Any]]] = defaultdict(list)
    for bundle in bundles:
        for fragment in bundle.fragments:
            path = base.canonical(fragment.path, follow=True)
            if is_text(path) != is_text(fragment.path):
                message = f"this leads to {path}, whose name is not that of the same format"
                raise codes.UNSAFE_DESTINATION.refusal(base.at(fragment.path), message, "rename that file")
            for claim, value in entries_of(guarded(fragment, bundle), path, bundle.source.pack.name):
                by_destination[claim.identity].append((bundle, claim, value))
    for (bundle, claim, value), *others in by_destination.values():
        # The first is the harness whose format the file has, and the others read that format too.
        readers = [bundle, *(other for other, _, _ in others)]
        if others and is_text(claim.path):
            block = Fragment(claim.path, defused(value, readers, Kind.RULE))
            claim, value = next(entries_of(block, claim.path, claim.keys[0]))
        yield Desired(claim, value, _owners(readers))


def _sources(base: Base, bundle: Bundle) -> set[str]:
    """Where a project's own pack really is, as a skill in `.claude/` is often a link to one in `.agents/`."""
    if not bundle.plan.layout.in_place:
        return set()
    pack = bundle.source.pack
    files = (path for asset in pack.assets for path in (asset.location.path, *asset.copies))
    paths = ["CLAUDE.md", *(path.removesuffix("/SKILL.md") for path in files)]
    return {base.canonical(path, follow=True) for path in paths}


def _is_a_setting(desired: Desired) -> bool:
    """The ledger tells our entries from the user's, so a file of settings may be a source and hold them too."""
    return bool(desired.claim.keys) and not is_text(desired.claim.path)


def _returns(desired: Desired) -> bool:
    """A link would put a translation into the folder of its own source, whose harness would then have both."""
    file, path = desired.value, desired.claim.path
    is_moved = isinstance(file, File) and file.path != path
    return is_moved and file.source.startswith(".") and file.source.partition("/")[0] == path.partition("/")[0]


def _is_within(path: str, places: set[str]) -> bool:
    return bool(places) and not places.isdisjoint((path, *parents(path)))


def _set_elsewhere(desired: Desired, settings: Callable[[str], SharedFile]) -> str | None:
    """The file of the user's whose entry of that name the harness would blend with ours."""
    if len(desired.claim.keys) < 2 or desired.claim.mark:
        return None
    hosts = (host_of(load_target(pack_and_target(name)[1])) for name in sorted(desired.owners))
    paths = (path for host in hosts for path in host.merged_settings.get(desired.claim.path, ()))
    return next((path for path in paths if settings(path).has(desired.claim.keys)), None)


def private_files(base: Base, bundle: Bundle, launches: Sequence[Launch]) -> set[str]:
    """The files of a home that may get a credential. A source that is private may hold one that we do not recognise."""
    if base.place.scope is not Scope.USER:
        return set()
    written = {server.location.path for server in bundle.source.pack.mcp_servers}
    written |= {launch.location.path for launch in launches if launch.kind is Kind.MCP}
    sources = {path for path in written if _is_private(Path(bundle.source.tree.root, path))}
    if holds_credential(bundle.plan.pack):
        sources |= written | {launch.location.path for launch in launches}
    copies = (base.canonical(path) for path, file in bundle.files.items() if file.source in sources)
    return {*copies, *(launch.path for launch in launches if launch.location.path in sources)}


def _is_private(file: Path) -> bool:
    return file.is_file() and file.stat().st_mode & 0o044 != 0o044


def programs_of(bundle: Bundle) -> tuple[str, ...]:
    """The interpreters that its hooks start, as far as their commands show."""
    commands = [handler.command for hook in bundle.plan.pack.hooks for handler in hook.handlers if not handler.builtin]
    programs = {name for command in commands for name in _INTERPRETERS.findall(command + " ")}
    return tuple(sorted(programs | {INTERPRETER[0]} if bundle.manifest else programs))
