"""The machine around an install: which harnesses it has, what they wait for, and whether the hooks can start."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.errors import PackError
from harnessc.install.place import Base, Place, installable, read_shared
from harnessc.install.plan import InstallPlan
from harnessc.write.entries import entry_destinations
from harnessc.write.ledger import Installs, Ledger, Record
from harnessc.write.shared_files import SharedFile
from harnessc.write.shared_files.jsonc import liberties
from harnessc_ir import Diagnostic, Location
from harnessc_targets import load_target
from harnessc_targets.emit.hook_wiring import INTERPRETER
from harnessc_targets.spec.host import Installed, ManualStep, host_of

_OLDEST_PYTHON = (3, 9)
_SECONDS_TO_ANSWER = 30
_VERSION = re.compile(r"\d+(?:\.\d+)+")


def which(place: Place, program: str) -> str | None:
    return shutil.which(program, path=place.env.get("PATH", ""))


def found_targets(place: Place) -> list[str]:
    """Those whose program is on the PATH, or that have a folder in the home."""
    programs = {name: host_of(load_target(name)).program for name in installable(place.scope)}
    return [name for name, program in programs.items() if which(place, program) or place.user_root_of(name).is_dir()]


def version_of(place: Place, program: str, arguments: Sequence[str]) -> str:
    """Empty if it does not run. It starts in the home, so that it reads no project's configuration."""
    with suppress(OSError, subprocess.SubprocessError):
        command = [which(place, program) or program, *arguments]
        options: dict[str, Any] = {"env": place.env, "cwd": place.home, "timeout": _SECONDS_TO_ANSWER}
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, **options)
        return "".join(_VERSION.findall(done.stdout.decode(errors="replace"))[:1])
    return ""


def broken_programs(place: Place, records: Iterable[Record]) -> Iterator[Diagnostic]:
    for program in sorted({program for record in records for program in record.programs}):
        at = Location(which(place, program) or program)
        if not which(place, program):
            message = f"the hooks start '{program}', which is not on the PATH, so they do not run"
            yield codes.BROKEN_INTERPRETER.at(at, message, f"install {program}")
        elif program == INTERPRETER[0]:
            version = version_of(place, program, [*INTERPRETER[1:], "-c", "import sys; print(sys.version)"])
            if not version or tuple(map(int, version.split("."))) < _OLDEST_PYTHON:
                message = f"this {f'is Python {version}' if version else 'does not run'}, so the hooks do not run"
                hint = f"put Python {'.'.join(map(str, _OLDEST_PYTHON))} or later first on the PATH, as {program}"
                yield codes.BROKEN_INTERPRETER.at(at, message, hint)


def steps_left(base: Base, ledger: Ledger, installs: Installs) -> Iterator[ManualStep]:
    steps = (
        replace(step, text=f"{load_target(target).title}: {step.text}")
        for pack, target in installs
        for step in host_of(load_target(target)).steps_left(_installed(base, ledger, pack, target))
    )
    return iter(dict.fromkeys(steps))


def _installed(base: Base, ledger: Ledger, pack: str, target: str) -> Installed:
    record, place = ledger.records[pack, target], base.place
    layout = replace(load_target(target).layouts[place.scope].named(pack), hooks=record.hooks)
    claims = ledger.claims_of([(pack, target)])
    hooks = []
    if items := {claim: owners for claim, owners in claims.items() if claim.mark and claim.path == record.hooks}:
        with suppress(PackError):
            document = read_shared(base, record.hooks)[1]
            for destination in entry_destinations(document, items):
                if destination.is_intact:
                    at = destination.at[: len(destination.keys) + 1]
                    hooks.append((str(at[-2]), int(at[-1]), document.get(at)))
    return Installed(
        layout=layout,
        base=base.root,
        home=place.home,
        user_base=place.user_root_of(target),
        env=place.env,
        files=sorted({claim.path for claim in claims}),
        hooks=hooks,
        has_servers=any(claim.path == layout.mcp and claim.keys[1:] and not claim.mark for claim in claims),
        read=cache(_trust_record),
    )


def _trust_record(file: Path) -> Mapping[str, Any]:
    data: Mapping[str, Any] = {}
    with suppress(OSError, ValueError):  # A record that cannot be read grants nothing.
        data = SharedFile(file.name, file.read_bytes()).data
    return data


def unread_hooks(base: Base, ledger: Ledger, installs: Installs) -> Iterator[Diagnostic]:
    """We merge into more than a harness parses, and most of them skip such a file without a word."""
    shared = ledger.files_with_items
    for (_, name), record in installs.items():
        target = load_target(name)
        if record.hooks in shared and (refused := host_of(target).refuses):
            text = (read_shared(base, record.hooks)[0] or b"").decode(errors="replace")
            if found := " and ".join(each for each in liberties(text) if each in refused):
                message = f"{target.title} does not read this file, and so runs no hook, as it has {found}"
                yield codes.HIDDEN_FILE.at(base.at(record.hooks), message, "make it plain JSON")


def hidden_files(plan: InstallPlan) -> Iterator[Diagnostic]:
    base = plan.base
    ours = {claim.path for claim in plan.after.claims if claim.keys}
    for pack, target in plan.goal.records:
        layout, title = load_target(target).layouts[base.place.scope], load_target(target).title
        is_source = plan.after.origins[pack].source == ".claude"  # Its CLAUDE.md is in what we wrote.
        for first, second in layout.first_found:
            if second == layout.context and second in ours and (base.root / first).is_file():
                message = f"{title} reads this instead of {second}, which holds the pack's rules"
                yield codes.HIDDEN_FILE.at(base.at(first), message, f"tell the model in it to read {second} too")
            elif first in plan.after.made and not is_source and _is_another_file(base.root / second, base.root / first):
                message = f"{title} reads {first}, which the install made, and so no longer this file"
                yield codes.HIDDEN_FILE.at(base.at(second), message, f"copy what {title} needs of it into {first}")


def _is_another_file(file: Path, other: Path) -> bool:
    return file.is_file() and file.resolve() != other.resolve()
