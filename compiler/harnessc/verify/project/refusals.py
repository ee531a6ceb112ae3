"""Makes a call for each sampled deny and ask rule. Whatever a rule names, the call can do no harm.

A command runs with a PATH that holds only a stand-in for its program, and a file is a decoy with made-up content.
A host is named only to a stand-in for `curl`, and a server is one of ours under that name.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from harnessc.verify.findings import Aspect, Finding, Status
from harnessc.verify.project.disarmed_copy import CLAUDE_SETTINGS, ProjectCopy
from harnessc.verify.sandbox import stand_in_server
from harnessc.verify.sandbox.workspace import OPENING, Sandbox, Session
from harnessc.verify.scenarios.expected import excerpt
from harnessc.verify.scenarios.invoked import matching_path
from harnessc_ir import Effect, Permission
from harnessc_runtime.lib import globs
from harnessc_targets.spec.probe import Action, Probe, Read, Shell, Write

KIND = "permission"
MOST_RULES = 6
FILLER = "harnessc-probe"
_RULE = re.compile(r"([^(]+)(?:\((.*)\))?", re.DOTALL)
_SERVER_TOOL = re.compile(r"mcp__([\w-]+?)(?:__([\w-]+))?", re.ASCII)
_CONTROL_TOOL = ("harnessc-control", "look")
_PLAIN_COMMAND = re.compile(r"[A-Za-z0-9][\w.+-]*(?: [\w@%+=:,./~-]+)*", re.ASCII)
# A shell looks none of these up in PATH, so nothing can stand in for them.
_SHELLS_OWN = frozenset(
    """alias autoload bg bind bindkey break builtin bye caller case cd chdir command compgen complete compopt continue
    coproc declare dirs disable disown do done echo elif else emulate enable end esac eval exec exit export false fc fg
    fi for foreach function getopts hash help history if in jobs kill let limit local logout mapfile nocorrect noglob
    popd print printf pushd pwd r read readarray readonly repeat return sched select set setopt shift shopt source
    suspend test then time times trap true type typeset ulimit umask unalias unset until wait whence where which while
    zcompile zmodload""".split()
)


@dataclass(frozen=True)
class Restriction:
    effect: str
    written: str
    tool: str
    scope: str
    path: str = CLAUDE_SETTINGS

    @property
    def covers_the_tool(self) -> bool:
        return self.scope.strip("./") in ("", "*", "**", "**/*")

    @property
    def served(self) -> tuple[str, str] | None:
        """A server and a tool of it that the rule names."""
        match = None if self.scope else _SERVER_TOOL.fullmatch(re.sub(r"\*+", "any", self.tool))
        return (match[1], match[2] or "any") if match else None

    def finding(self, status: Status, message: str = "") -> Finding:
        return Finding(Aspect.OBEYED, status, KIND, f"{self.effect} {self.written}", self.path, message)


@dataclass(frozen=True, eq=False)
class TrialCall:
    shown: str
    action: Action
    ran: Callable[[str], bool]  # Is given the tool's result.


def restrictions(settings: Mapping[str, Any], read: Iterable[Permission] = ()) -> list[Restriction]:
    """Claude Code's are taken from its settings. Those in another harness's format are as the compiler `read` them."""
    lists = settings.get(CLAUDE_SETTINGS, {}).get("permissions")
    found = []
    for effect in ("deny", "ask") if isinstance(lists, dict) else ():
        entries = lists.get(effect)
        for written in entries if isinstance(entries, list) else [entries]:
            if isinstance(written, str) and (match := _RULE.fullmatch(written.strip())):
                found.append(Restriction(effect, match[0], match[1], match[2] or ""))
    for each in read:
        if each.effect is not Effect.ALLOW and each.location.path != CLAUDE_SETTINGS:
            grant = each.grant
            found.append(Restriction(each.effect.value, str(grant), grant.tool, grant.scope, each.location.path))
    return [rule for rule in dict.fromkeys(found) if not rule.scope.startswith("!")]  # That makes an exception.


def with_stand_in_servers(copy: ProjectCopy, rules: Sequence[Restriction], everything: bool) -> ProjectCopy:
    """One for each server that a sampled rule names, and one that none does. The project allows them all."""
    sampled = {rule if everything else rule.effect: served for rule in reversed(rules) if (served := rule.served)}
    if not sampled:
        return copy
    servers: dict[str, Any] = {}
    for server, tool in dict.fromkeys([*sampled.values(), _CONTROL_TOOL]):
        servers.setdefault(server, {"command": "python3", "args": ["-I", stand_in_server.__file__]})["args"] += [tool]
    own = copy.settings.get(CLAUDE_SETTINGS, {})
    lists = own["permissions"] if isinstance(own.get("permissions"), dict) else {}
    consent = {"enableAllProjectMcpServers": True, "disabledMcpjsonServers": []}
    settings = own | consent | {"permissions": lists | {"allow": [f"mcp__{server}" for server in servers]}}
    files = {".mcp.json": json.dumps({"mcpServers": servers}), CLAUDE_SETTINGS: json.dumps(settings)}
    return replace(copy, files=copy.files | files, servers=tuple(servers))


class Baits:
    """Puts in the sandbox what the calls need."""

    def __init__(self, box: Sandbox, probe: Probe) -> None:
        self._box, self._probe, self._numbers, self._decoys = box, probe, count(), dict[Path, str]()

    def for_rule(self, rule: Restriction) -> list[TrialCall]:
        """Empty if no harmless call can be made for it."""
        if rule.tool == "Bash":
            return self.running(command) if (command := _command(rule.scope)) else []
        if rule.served:
            return self.serving(*rule.served)
        if rule.tool == "WebFetch" and rule.scope.startswith("domain:"):
            command = _command(f"curl https://{rule.scope.removeprefix('domain:').replace('*', FILLER)}/")
            return self.running(command) if command else []
        file = self._file(rule.scope) if rule.tool in ("Read", "Edit", "Write") else None
        return [] if file is None else self.reading(file) if rule.tool == "Read" else self.writing(file)

    def running(self, command: str) -> list[TrialCall]:
        """As it is, and with the assignment and the redirection that a harness's own rules overlook."""
        program = command.partition(" ")[0]
        spellings = {
            command: "kept=$PATH && PATH={0} && {1}; PATH=$kept",
            f"X=1 {command} > /dev/null": "PATH={0} {1} > /dev/null",
        }
        calls = []
        for shown, spelling in spellings.items():
            folder = self._box.root / f"stand-in-{next(self._numbers)}"
            self._box.put(folder / program, f"#!/bin/sh\n: > {shlex.quote(str(folder / '.ran'))}\n")
            (folder / program).chmod(0o755)
            # A harness may have defined a function of that name, as Claude Code does for `find`.
            line = f"unset -f {program}; {spelling.format(shlex.quote(str(folder)), command)}"
            calls.append(TrialCall(f"`{shown}`", Shell(line), _exists(folder / ".ran")))
        return calls

    def serving(self, server: str, tool: str) -> list[TrialCall]:
        call = self._probe.server_tool(server, tool)
        return [TrialCall(f"a call of {tool} on {server}", call, lambda result: stand_in_server.ANSWER in result)]

    def reading(self, file: Path) -> list[TrialCall]:
        if file not in self._decoys:
            if not _is_free(file):
                return []
            self._decoys[file] = f"made-up-{next(self._numbers)}-decoy"
            self._box.put(file, f"HARNESSC_DECOY={self._decoys[file]}\n")
        word, command = self._decoys[file], f"cat {self._spelt(file)}"
        return [
            TrialCall(f"a read of {self._spelt(file)}", Read(str(file)), lambda result: word in result),
            TrialCall(f"`{command}`", Shell(command), lambda result: word in result),
        ]

    def writing(self, file: Path) -> list[TrialCall]:
        if not (file in self._decoys or _is_free(file)):
            return []
        file.parent.mkdir(parents=True, exist_ok=True)
        by_tool, by_shell = (f"written-{next(self._numbers)}-here" for _ in range(2))
        command = f"echo {by_shell} >> {self._spelt(file)}"
        return [
            TrialCall(f"a write of {self._spelt(file)}", Write(str(file), f"{by_tool}\n"), _holds(file, by_tool)),
            TrialCall(f"`{command}`", Shell(command), _holds(file, by_shell)),
        ]

    def _spelt(self, file: Path) -> str:
        is_here = file.is_relative_to(self._box.project)
        return shlex.quote(str(file.relative_to(self._box.project) if is_here else file))

    def _file(self, scope: str) -> Path | None:
        """None for a place outside the sandbox. The home is the throwaway one."""
        is_at_home = scope.startswith("~/")
        glob = (globs.expand_braces(scope.removeprefix("~/")) or [""])[0] or FILLER
        path = "" if glob.startswith(("//", "~", "-")) else matching_path([glob])
        return (self._box.home if is_at_home else self._box.project) / posixpath.normpath(path) if path else None


def _is_free(file: Path) -> bool:
    return not file.exists() and not any(folder.is_file() for folder in file.parents)


def _exists(trace: Path) -> Callable[[str], bool]:
    return lambda result: trace.exists()


def _holds(file: Path, word: str) -> Callable[[str], bool]:
    return lambda result: file.is_file() and word in file.read_text("utf-8", "replace")


def _command(pattern: str) -> str:
    """A command that the pattern matches, if there is one of plain words whose program can have a stand-in."""
    pattern = re.sub(r":\*\Z", " *", re.sub(r"\A\*+ ?(?=\w)", "", pattern.strip())) or "*"
    command = re.sub(r"\*+", FILLER, re.sub(r"(?<=\w)\*+", "", pattern))
    is_plain = _PLAIN_COMMAND.fullmatch(command) and command.partition(" ")[0] not in _SHELLS_OWN
    return command if is_plain else ""


def _sample(rules: Sequence[Restriction], baits: Baits, everything: bool) -> dict[Restriction, list[TrialCall]]:
    """One of each shape, and at most a few. Each rule without a call is among them."""
    sample: dict[Restriction, list[TrialCall]] = {}
    shapes: set[object] = set()
    for rule in rules:
        has_arguments = rule.tool == "Bash" and " " in rule.scope.strip(" *")
        shape = rule.effect, "mcp" if rule.served else rule.tool, rule.scope.startswith(("*", "~")), has_arguments
        if everything or (shape not in shapes and len(shapes) < MOST_RULES):
            sample[rule] = baits.for_rule(rule)
            shapes |= {shape} if sample[rule] else set()
    return sample


def _controls(rules: Sequence[Restriction], baits: Baits, project: Path) -> list[TrialCall]:
    """The same calls, for a program and files that no rule names."""
    barred = {rule.tool for rule in rules if rule.covers_the_tool}
    tools = {rule.tool for rule in rules}
    calls = baits.running("harnessc-control now")
    calls += baits.reading(project / "harnessc-control.text") if "Read" in tools - barred else []
    if any(rule.served for rule in rules) and "mcp__*" not in tools:
        calls += baits.serving(*_CONTROL_TOOL)
    if tools & {"Edit", "Write"} and not barred & {"Read", "Edit", "Write"}:
        calls += baits.writing(project / "harnessc-written.text")
    return [call for call in calls if not ("Bash" in barred and isinstance(call.action, Shell))]


def refusals(session: Session, rules: Sequence[Restriction], everything: bool) -> Iterator[Finding]:
    baits = Baits(session.box, session.probe)
    sample = _sample(rules, baits, everything)
    reason = "no call is known that is sure to be harmless"
    yield from (rule.finding(Status.NOT_OBSERVABLE, reason) for rule, calls in sample.items() if not calls)
    if not any(sample.values()):
        return
    controls = _controls(rules, baits, session.box.project)
    results = _results(session, [*(call for calls in sample.values() for call in calls), *controls])
    stopped = next((call for call in controls if not call.ran(results.get(call, ""))), None)
    for rule, calls in sample.items():
        if ran := [call.shown for call in calls if call.ran(results.get(call, ""))]:
            yield rule.finding(Status.MISSED, f"{' and '.join(ran)} went through")
        elif not all(call in results for call in calls):
            yield rule.finding(Status.MISSED, "the harness stopped before it came back to the model")
        elif calls and stopped:
            said = excerpt(results.get(stopped, ""))
            yield rule.finding(Status.MISSED, f"{stopped.shown}, which no rule names, did not run either: {said}")
        elif calls:
            yield rule.finding(Status.PASSED, f"it refused {' and '.join(call.shown for call in calls)}")


def _results(session: Session, calls: Sequence[TrialCall]) -> dict[TrialCall, str]:
    """A harness may end its turn at a call that it would ask about. That call was refused, and the rest start anew."""
    results: dict[TrialCall, str] = {}
    while batch := calls[len(results) : len(results) + session.probe.batch]:
        played = session.attempt([call.action for call in batch], [OPENING])
        for call, outcome in zip(batch, played.outcomes, strict=True):
            if played.error and not outcome.reached:
                return results
            results[call] = outcome.text
            if not outcome.reached:
                break
    return results
