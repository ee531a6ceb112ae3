"""What is wrong with the installs of one place, each diagnostic with its fix. Nothing of the install is changed."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import PackError, UsageError
from harnessc.install.clones import clones_lack_the_runtime
from harnessc.install.damage import damaged, missing, unrunnable
from harnessc.install.hosts import broken_programs, steps_left, unread_hooks, version_of, which
from harnessc.install.place import Base, Place, read_ledger, read_shared, real
from harnessc.install.plan import described
from harnessc.install.staleness import CONFLICTED
from harnessc.write.claims import owner
from harnessc.write.ledger import Installs, Ledger, Origin, Record
from harnessc.write.paths import RUNTIMES
from harnessc_ir import Diagnostic, Location, Severity
from harnessc_ir.nodes.values import strings_in
from harnessc_runtime.dispatch import manifest
from harnessc_runtime.lib import crashes
from harnessc_runtime.lib.state import NewerFormat
from harnessc_targets import load_target
from harnessc_targets.emit.hook_wiring import ENTRY
from harnessc_targets.spec.host import host_of
from harnessc_targets.spec.layout import Scope

_OWN_SCRIPT = re.compile(r"\.claude/[\w./-]+\.(?:ba)?sh\b")


@dataclass
class Checkup:
    installs: list[tuple[str, Origin, str]] = field(default_factory=list)  # The pack, its origin and the target.
    personal: list[tuple[str, Origin, str]] = field(default_factory=list)  # The same for the personal layer.
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_among(self.diagnostics)


def doctor(place: Place, targets: tuple[str, ...] = ()) -> Checkup:
    checkup, records = Checkup(), list[Record]()
    checks = (
        _unfinished,
        _conflicted,
        _in_both_layers,
        _consent,
        _crashes,
        _in_both_scopes,
        _damage,
        _own_scripts,
        _ignored_runtime,
        _registered_twice,
        unread_hooks,
    )
    for base in (base for layer in place.layers for base in layer.bases(targets)):
        try:
            whole = read_ledger(base)
            installs = whole.installs(targets)
            listed = checkup.personal if base.place.is_local else checkup.installs
            listed += ((pack, whole.origins[pack], target) for pack, target in installs)
            records += installs.values()
            for check in checks:
                checkup.diagnostics += check(base, whole, installs)
        except PackError as error:
            checkup.diagnostics += error.diagnostics
    checkup.diagnostics += broken_programs(place, records)
    checkup.diagnostics += _versions(
        place, list(dict.fromkeys(target for _, _, target in checkup.installs + checkup.personal))
    )
    return checkup


def _unfinished(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    stopped = {(pack, record.unfinished) for (pack, _), record in installs.items() if record.unfinished}
    for pack, verb in sorted(stopped):
        message = f"the last {verb} of '{pack}' was stopped halfway"
        yield codes.UNFINISHED_RUN.at(base.at(base.ledger), message, f"run that {base.place.command(verb)} again")


def _conflicted(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    if whole.is_conflicted:
        yield codes.OUT_OF_DATE.at(base.at(base.ledger), CONFLICTED, f"run {base.place.command('install')}")


def _in_both_layers(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    """After a pull, the team may have what was one person's."""
    team = read_ledger(base.other_layer()).records if base.place.is_local and installs else {}
    for key, record in installs.items():
        if key in team and record.hooks not in ("", team[key].hooks) and record.programs:
            message = f"the team now has '{key[0]}' for {load_target(key[1]).title} too, so its hooks run twice"
            yield codes.DUPLICATE_HOOK.at(base.at(record.hooks), message, f"run {base.place.command('install')}")


def _damage(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    finished = [key for key, record in installs.items() if not record.unfinished]
    for claim, fault in unrunnable(base, whole, finished):
        message = f"this file {fault}, so a hook or skill that needs it may not work"
        yield codes.BROKEN_SCRIPT.at(base.at(claim.path), message, f"run {base.place.command('repair')}")
    for destination in damaged(base, whole, finished):
        if destination.found is None:
            yield missing(base, destination, f"run {base.place.command('repair')}")
        else:
            undo = base.place.command("repair --force")
            hint = f"make the change in the pack, or run {undo} to back it up and undo it"
            found = codes.EDITED_FILE.at(base.at(destination.path), f"{described(destination)} was edited", hint)
            yield replace(found, severity=Severity.ERROR)


def _own_scripts(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    """A project's own scripts run where they are. They are source, so only the user may mend them."""
    supports = (record.support for (pack, _), record in installs.items() if whole.origins[pack].source == ".claude")
    manifests = [_manifest(base, support) for support in supports]
    for path in sorted({path for text in strings_in(manifests) for path in _OWN_SCRIPT.findall(text)}):
        with suppress(OSError):
            if (base.root / path).is_file() and b"\r\n" in (base.root / path).read_bytes():
                hint = f"save it with LF line ends, and add `{path} text eol=lf` to .gitattributes"
                message = "this script has CRLF line ends, so the hook that runs it may not work"
                yield codes.BROKEN_SCRIPT.at(base.at(path), message, hint)


def _ignored_runtime(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    users = {name for claim, names in whole.claims.items() if claim.path.startswith(f"{RUNTIMES}/") for name in names}
    supports = [record.support for key, record in installs.items() if owner(*key) in users]
    if supports and clones_lack_the_runtime(base.root, supports):
        message = "git ignores this folder, so the hooks may not start in a clone"
        hint = f"stop ignoring it, or run {base.place.command('install')}, which moves the runtime beside the hooks"
        yield codes.IGNORED_RUNTIME.at(base.at(RUNTIMES), message, hint)


def _manifest(base: Base, support: str) -> dict[str, Any]:
    with suppress(OSError, ValueError, NewerFormat, LookupError, TypeError):  # Damage is reported as such.
        return manifest.load(str(base.root / support))
    return {}


def _consent(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    for key, record in installs.items():
        for step in (step for step in steps_left(base, whole, {key: record}) if step.is_certain):
            title, _, fix = step.text.partition("\n")[0].partition(": ")
            message = f"{title} skips part of '{key[0]}' until you have done this"
            yield codes.CONSENT_NEEDED.at(base.at(record.hooks), message, fix.rstrip(":"))


def _registered_twice(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    shared = whole.files_with_items
    for (pack, target), record in installs.items():
        events = read_shared(base, record.hooks)[1].get(("hooks",)) if record.hooks in shared else None
        for event, groups in events.items() if isinstance(events, dict) else ():
            calls = Counter(_calls(groups, record.support) if isinstance(groups, list) else ())
            if any(count > 1 for count in calls.values()):
                message = f"{load_target(target).title} runs a hook of '{pack}' more than once on {event}"
                yield codes.DUPLICATE_HOOK.at(base.at(record.hooks), message, f"delete the copy under hooks.{event}")


def _calls(groups: Sequence[Any], support: str) -> Iterator[object]:
    """The dispatcher is known by its argument alone, since another version may have spelt the rest differently."""
    for group in (group for group in groups if isinstance(group, dict)):
        for command in (text for text in strings_in(group) if f"{support}/" in text):
            dispatcher = re.search(rf"{re.escape(f'{support}/{ENTRY}')}\W+(\w+)", command)
            yield dispatcher[1] if dispatcher else json.dumps([command, group], default=str)


def _in_both_scopes(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    place = replace(
        base.place, is_local=False, scope=Scope.USER if base.place.scope is Scope.PROJECT else Scope.PROJECT
    )
    for (pack, target), record in installs.items():
        with suppress(PackError, UsageError):  # The other scope has its own checkup.
            if record.programs and (pack, target) in read_ledger(place.bases((target,))[0]).records:
                message = f"'{pack}' is installed for both this project and the user, so its hooks are delivered twice"
                hint = f"run `harnessc uninstall --pack {pack} --target {target}`, with or without --scope user"
                yield codes.DUPLICATE_HOOK.at(base.at(record.hooks), message, hint)


def _crashes(base: Base, whole: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    env = base.place.hook_env
    logged = crashes.read(env)
    for (pack, target), record in installs.items():
        support = real(base.root / record.support)
        since = max((os.path.getmtime(file) for file in support.glob("*") if file.is_file()), default=0)
        start = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(since))
        own = [each for each in logged if real(str(each.get("root"))) == support and str(each.get("time")) >= start]
        for hook, count in Counter(str(each.get("hook") or "") for each in own).items():
            last = [each for each in own if str(each.get("hook") or "") == hook][-1]
            name = f"the hook '{hook}'" if hook else "the dispatcher"
            message = f"{name} of '{pack}' failed {count} time(s) in {load_target(target).title}, last at "
            message += f"{last.get('time')}: {last.get('error')}"
            hint = f"mend it, or add {hook} to ECC_DISABLED_HOOKS" if hook else f"run {base.place.command('repair')}"
            yield codes.HOOK_CRASH.at(Location(crashes.path(env)), message, f"{hint}; then delete this log")


def _versions(place: Place, names: Sequence[str]) -> Iterator[Diagnostic]:
    targets = [target for target in map(load_target, names) if target.proved_with]
    hosts = [host_of(target) for target in targets]
    with ThreadPoolExecutor(4) as pool:
        versions = pool.map(lambda host: version_of(place, host.program, host.version_arguments), hosts)
    for target, host, version in zip(targets, hosts, versions, strict=True):
        at = Location(which(place, host.program) or host.program)
        if not version:
            cause = "does not tell its version" if which(place, host.program) else "is not on the PATH"
            hint = f"install {target.title}, unless you do not use it on this machine"
            yield codes.OTHER_VERSION.at(at, f"'{host.program}' {cause}", hint)
        elif version != target.proved_with:
            message = f"this is {target.title} {version}, and the target was proved with {target.proved_with}"
            yield codes.OTHER_VERSION.at(at, message, f"run `harnessc verify PACK --target {target.name}` to try it")
