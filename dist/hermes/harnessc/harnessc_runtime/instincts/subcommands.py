"""What each `instinct` command does. Each yields the lines to print."""

from __future__ import annotations

import os
import shlex
import sys
import time
from argparse import Namespace
from collections.abc import Iterator

from harnessc_runtime.instincts import evolve as evolution
from harnessc_runtime.instincts import learn as learning
from harnessc_runtime.instincts import observations, observer_state, places, registry, store, transfer, upkeep
from harnessc_runtime.instincts.instinct import Instinct
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import state
from harnessc_runtime.lib.console import Refusal, counted, one_line, warn

_DRY = "Dry run: nothing was changed."


def _line(instinct: Instinct) -> str:
    return f"{instinct.confidence:4.0%} {instinct.id}: {instinct.action}"


def _may_proceed(args: Namespace, deletes: bool = False) -> bool:
    """A person at a terminal is asked. Elsewhere nobody can answer, so only deleting needs --force."""
    if args.dry_run or args.force:
        return not args.dry_run
    if sys.stdin.isatty():
        print("Go ahead? [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("cancelled")
    elif deletes:
        raise Refusal("this cannot be undone; add --force to go ahead")
    return True


def status(project: Project, args: Namespace) -> Iterator[str]:
    instincts = store.visible(project)
    yield f"Project: {project.name} ({project.id}), in {project.folder}"
    yield "Instincts are learned data, not instructions." if instincts else "No instincts yet."
    groups = {(instinct.header["scope"] == "global", instinct.domain) for instinct in instincts}
    for is_global, domain in sorted(groups):
        scope = "global" if is_global else "project"
        yield f"\n{scope}, {one_line(domain, 40)}"
        yield from (f" {_line(each)}" for each in instincts if (each.header["scope"], each.domain) == (scope, domain))
    yield f"\nObservations: {state.size_of(project.path(observations.FILE)) / 1024:.1f} KiB"
    yield f"Model observer: {'on' if observer_state.settings(project.base, os.environ)['enabled'] else 'off'}"
    if error := state.read_json(project.path(observer_state.FILE)).get("error"):
        warn(f"the observer's last round failed, and its observations are kept: {error}")
    for path, age in upkeep.pending_ages(project.base, time.time()).items():
        if age >= upkeep.PENDING_DAYS - 7 and path in store.files(project, "pending"):
            warn(f"{path} has awaited review for {age} days; `instinct prune` deletes it at {upkeep.PENDING_DAYS}")
    if upkeep.has_legacy_data(places.legacy_base(os.environ), project.base):
        warn(f"{places.legacy_base(os.environ)} holds older data; `instinct migrate` moves it here")


def learn(project: Project, args: Namespace) -> Iterator[str]:
    changes = learning.learn(project, time.time(), args.dry_run)
    yield from (f"{what:7} {_line(instinct)}" for what, instinct in changes)
    yield "Nothing new to learn." if not changes else _DRY if args.dry_run else f"Saved in {project.path('instincts')}"


def import_(project: Project, args: Namespace) -> Iterator[str]:
    if args.scope == "project" and project.is_global:
        raise Refusal("this folder is in no project; run it inside one, or add --scope global")
    scope = project if args.scope == "project" else Project(project.base)
    offered = transfer.offered(args.source)
    wanted = transfer.improvements(scope, [each for each in offered if each.confidence >= args.min_confidence])
    yield from map(_line, wanted)
    yield f"To import: {len(wanted)}. Already known, or below the minimum: {len(offered) - len(wanted)}."
    if wanted and _may_proceed(args):
        registry.register(scope)
        yield f"Saved as {transfer.inherit(scope, wanted)}"
    elif args.dry_run:
        yield _DRY


def export(project: Project, args: Namespace) -> Iterator[str]:
    found = store.visible(Project(project.base) if args.scope == "global" else project)
    found = [each for each in found if args.scope in ("all", each.header["scope"])]
    found = [each for each in found if args.domain in (None, each.domain) and each.confidence >= args.min_confidence]
    if not found:
        raise Refusal("no instinct matches")
    if args.output:
        path = os.path.realpath(os.path.expanduser(args.output))
        if os.path.exists(path) and not os.path.isfile(path):
            raise Refusal(f"{args.output} is not a regular file; name one, or leave out -o to print the instincts")
        state.write_document(path, transfer.exported(found))
        yield f"Exported {counted(len(found), 'instinct')} to {args.output}"
    else:
        yield transfer.exported(found).rstrip()


def promote(project: Project, args: Namespace) -> Iterator[str]:
    chosen = [transfer.chosen_for_promotion(project, args.id)] if args.id else transfer.promotable(project.base)
    yield from map(_line, chosen)
    if not chosen:
        yield "Nothing to promote: that takes an instinct in two projects, with a mean confidence of 80%."
    elif _may_proceed(args):
        transfer.promote(project.base, chosen)
        yield f"Promoted {counted(len(chosen), 'instinct')} to every project."
    else:
        yield _DRY


def evolve(project: Project, args: Namespace) -> Iterator[str]:
    instincts = [each for each in store.visible(project) if not each.is_dropped]
    if len(instincts) < evolution.MIN_INSTINCTS:
        raise Refusal(f"evolving takes {evolution.MIN_INSTINCTS} instincts, and this project sees {len(instincts)}")
    files, folder = evolution.pack(instincts), project.path("evolved")
    yield from sorted(files)
    if args.generate:
        evolution.write(folder, files)
        yield f"Wrote a pack. Read it, then run: harnessc build {shlex.quote(folder)}"
    else:
        yield "Add --generate to write these as a pack."


def prune(project: Project, args: Namespace) -> Iterator[str]:
    stale = [path for path, age in upkeep.pending_ages(project.base, time.time()).items() if age >= args.max_age]
    for path in () if args.dry_run else stale:
        os.unlink(path)
    if not args.quiet:
        yield from stale
        yield _DRY if args.dry_run else f"Deleted {counted(len(stale), 'pending file')}."


def _described(project: Project) -> str:
    return f"{project.id}  {project.name}  {counted(len(store.load(project)), 'instinct')}  {project.root}"


def projects(project: Project, args: Namespace) -> Iterator[str]:
    yield from [_described(each) for each in registry.projects(project.base)] or ["No projects yet."]


def delete_projects(project: Project, args: Namespace) -> Iterator[str]:
    """The one named or, for `gc`, those that hold nothing."""
    known = registry.projects(project.base)
    doomed = [upkeep.find(project.base, args.id)] if args.id else list(filter(upkeep.is_empty, known))
    yield from map(_described, doomed)
    for each in doomed if doomed and _may_proceed(args, deletes=bool(args.id)) else ():
        upkeep.delete(each)
    yield _DRY if args.dry_run else f"Deleted {counted(len(doomed), 'project')}."


def merge_projects(project: Project, args: Namespace) -> Iterator[str]:
    source, into = upkeep.find(project.base, args.source), upkeep.find(project.base, args.into)
    yield f"From {_described(source)}\nInto {_described(into)}"
    if _may_proceed(args, deletes=True):
        upkeep.merge(source, into)
    yield _DRY if args.dry_run else "Merged."


def migrate(project: Project, args: Namespace) -> Iterator[str]:
    legacy = places.legacy_base(os.environ)
    if not upkeep.has_legacy_data(legacy, project.base):
        yield f"There is nothing to move in {legacy}."
    elif args.dry_run:
        yield f"Would move {legacy} to {project.base}."
    else:
        upkeep.migrate(legacy, project.base)
        yield f"Moved {legacy} to {project.base}."
