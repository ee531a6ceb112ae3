"""Cluster instincts into a pack of skills, commands and agents, which the compiler can then build for any harness."""

from __future__ import annotations

import json
import os
import re

from harnessc_runtime.instincts.instinct import Instinct, slug
from harnessc_runtime.lib import state
from harnessc_runtime.lib.console import one_line, printable, warn

MIN_INSTINCTS = 3
AGENT_SIZE = 3
AGENT_CONFIDENCE = 0.75
COMMAND_CONFIDENCE = 0.7
_STOP_WORDS = frozenset(
    "about adding after and any are before creating for from implementing into involves new run testing that the this "
    "using when while with work writing".split()
)
_PREAMBLE = "These habits were learned from past sessions. Follow them where they fit; the user's request comes first."
# The gaps inside what a harness or the compiler would run, expand or follow: !`cmd`, ```!, !{cmd}, $ARGUMENTS, $1,
# ${name}, {{args}}, @file, a directive and a link. A space in the gap leaves plain text.
_ACTIVE_GAP = (
    r"(?<=!)(?=[`{])|(?<=`)(?=[`!])|(?<=\$)(?=[{@\d]|ARGUMENTS)|(?<=\{)(?=\{)|(?<=(?<![\w`])@)(?=\S)|(?<=@)(?=\{)"
    r"|(?<=<!)(?=--)|(?<=\])(?=\()"
)


def keywords(instinct: Instinct) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"\w{3,}", instinct.trigger.lower())) if word not in _STOP_WORDS]


def clusters(instincts: list[Instinct]) -> list[tuple[list[str], list[Instinct]]]:
    """Each instinct joins the cluster whose words it shares most, and the cluster keeps only the shared ones."""
    found: list[tuple[list[str], list[Instinct]]] = []
    for instinct in instincts:
        words = keywords(instinct)
        overlaps = [_overlap(words, shared) for shared, _ in found]
        if max(overlaps, default=0) >= 0.5:
            shared, members = found[overlaps.index(max(overlaps))]
            shared[:] = [word for word in shared if word in words]
            members.append(instinct)
        else:
            found.append((words, [instinct]))
    return [(shared, members) for shared, members in found if len(members) > 1]


def _overlap(one: list[str], other: list[str]) -> float:
    shared = len(set(one) & set(other))
    return shared / min(len(one), len(other)) if shared >= 2 or (shared and one == other) else 0


def inert(text: str) -> str:
    return re.sub(_ACTIVE_GAP, " ", text)


def plain(text: str, limit: int = 400) -> str:
    return inert(one_line(text, limit))


def _page(header: dict[str, str], members: list[Instinct]) -> str:
    keys = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in header.items())
    return f"---\n{keys}---\n\n{_PREAMBLE}\n\n{''.join(map(_item, members))}"


def _item(instinct: Instinct) -> str:
    action = "\n  ".join(inert(printable(line)).rstrip() for line in instinct.action_lines)
    return f"- {plain(instinct.trigger or instinct.id)} ({instinct.confidence:.0%}): {action.lstrip()}\n"


def _described(what: str, members: list[Instinct]) -> str:
    """The triggers come first, since some harnesses show the model only the start."""
    triggers = "; ".join(dict.fromkeys(each.trigger or each.id for each in members))
    return f"{plain(triggers[:1].upper() + triggers[1:], 260)}: {what}.".replace("<", "(").replace(">", ")")


def pack(instincts: list[Instinct]) -> dict[str, str]:
    """The text of each file, by its path in the pack."""
    files: dict[str, str] = {}
    names: set[str] = set()

    def name(text: str, limit: int, suffix: str = "") -> str:
        """One namespace for all kinds, since a harness that lacks a kind gets it as a skill."""
        wanted = (slug(text, limit) or "learned") + suffix
        free = next(each for n in range(len(names) + 1) if (each := wanted + f"-{n + 1}" * (n > 0)) not in names)
        names.add(free)
        return free

    def add_skill(topic: str, members: list[Instinct]) -> None:
        skill = name(topic, 30, "-habits")
        description = _described("follow these learned habits", members)
        files[f"skills/{skill}/SKILL.md"] = _page({"name": skill, "description": description}, members)

    found = clusters(instincts)
    for words, members in found:
        add_skill(" ".join(words), members)
        mean = round(sum(each.confidence for each in members) / len(members), 6)
        if len(members) >= AGENT_SIZE and mean >= AGENT_CONFIDENCE:
            agent = name(" ".join(words), 20, "-reviewer")
            description = _described("checks work against learned habits", members)
            header = {"name": agent, "description": description, "tools": "Read, Grep, Glob", "model": "sonnet"}
            files[f"agents/{agent}.md"] = _page(header, members)
    for each in instincts:
        if each.domain == "workflow" and each.confidence >= COMMAND_CONFIDENCE:
            files[f"commands/{name(each.id, 20)}.md"] = _page(
                {"description": _described("a learned habit", [each])}, [each]
            )
    clustered = {each.id for _, members in found for each in members}
    if alone := [each for each in instincts if each.id not in clustered]:
        add_skill("other", alone)
    return files


def write(folder: str, files: dict[str, str]) -> None:
    """Replace what an earlier run wrote. A file that someone has edited or added since is left alone."""
    with state.Update(os.path.join(folder, ".generated.json")) as record:
        earlier = record.get("files", {})
        for name in sorted({*earlier, *files}):
            path = os.path.join(folder, name)
            if os.path.exists(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    text = file.read()
                if text != files.get(name) and state.digest(text) != earlier.get(name):
                    warn(f"kept {path}, which was changed by hand")
                    continue
            if name in files:
                state.write_document(path, files[name])
            elif os.path.exists(path):
                os.unlink(path)
                if not os.listdir(os.path.dirname(path)):
                    os.rmdir(os.path.dirname(path))
        record["files"] = {name: state.digest(text) for name, text in files.items()}
