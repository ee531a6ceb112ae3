"""From observations to instincts, with no model.

Counts are worked out afresh from the observations every time, never added up, so a second run changes nothing.
"""

from __future__ import annotations

import calendar
import re
import time
from itertools import dropwhile

from harnessc_runtime.instincts import corrections, history, shell_habits, store
from harnessc_runtime.instincts.habit import LEARNED, Habit
from harnessc_runtime.instincts.instinct import QUOTED, Instinct
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import state

OBSERVED = "model-observer"
# The sources whose instincts are ours to keep up to date, and what one sighting is worth. Nobody should have to
# correct an agent six times before it listens.
WEIGHTS = {LEARNED: 1, OBSERVED: 1, QUOTED: 2}
# Confidence by the number of sightings; more than are listed count as the last.
LADDER = (0.3, 0.3, 0.3, 0.5, 0.55, 0.6, 0.7, 0.75, 0.8, 0.8, 0.8, 0.85, 0.9)
RECENT_OCCASIONS = 10
PER_CONTRADICTION = 0.1
PER_UNSEEN_WEEK = 0.02


def confidence(sightings: int, contradictions: int, unseen_weeks: int) -> float:
    earned = LADDER[min(sightings, len(LADDER) - 1)]
    return round(max(LADDER[0], earned - PER_CONTRADICTION * contradictions - PER_UNSEEN_WEEK * unseen_weeks), 2)


def count_of(instinct: Instinct, key: str) -> int:
    value = instinct.header.get(key, "")
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0


def rated(instinct: Instinct, now: float) -> Instinct:
    """With the confidence that its header's counts and age give."""
    try:
        last_seen = calendar.timegm(time.strptime(instinct.header.get("last_seen", ""), state.TIME_FORMAT))
    except ValueError:
        return instinct
    weeks = max(0, int((now - last_seen) // (7 * state.DAY)))
    sightings = count_of(instinct, "sightings") * WEIGHTS[instinct.header["source"]]
    return instinct.changed(confidence=confidence(sightings, count_of(instinct, "contradictions"), weeks))


def learn(project: Project, now: float, dry_run: bool = False) -> list[tuple[str, Instinct]]:
    """What changed: ("new" or "updated", the instinct)."""
    steps = history.steps(state.lines_of(*history.recent_files(project)))
    return record(project, [*shell_habits.habits(steps), *corrections.habits(steps)], now, dry_run)


def record(project: Project, habits: list[Habit], now: float, dry_run: bool = False) -> list[tuple[str, Instinct]]:
    with store.lock(project):
        existing = store.load(project)
        ours = {key: instinct for key, instinct in existing.items() if _is_ours(instinct)}
        # A new, less confident copy would hide a global instinct.
        taken = {*existing, *store.load(Project(project.base))}
        for habit in habits:
            if habit.id in ours or (habit.is_established and habit.id not in taken):
                ours[habit.id] = _with_evidence(ours.get(habit.id) or _drafted(habit), habit)
        changes = []
        for key, instinct in sorted(ours.items()):
            old, new = existing.get(key), rated(instinct, now)
            if str(new) == str(old) or new.has_secret:
                continue
            changes.append(("updated" if old else "new", new))
            if old and not dry_run:
                store.replace(old, new)
            elif not dry_run:
                store.add(project, "personal", f"{key}.md", [new])
    return changes


def _is_ours(instinct: Instinct) -> bool:
    return instinct.header.get("source") in WEIGHTS and not instinct.is_dropped


def _drafted(habit: Habit) -> Instinct:
    header = {"id": habit.id, "trigger": habit.trigger, "confidence": str(LADDER[0])}
    header.update(domain=habit.domain, source=habit.source)
    return Instinct(header, f"# {habit.trigger[:1].upper()}{habit.trigger[1:]}\n\n## Action\n\n{habit.action}")


def _with_evidence(instinct: Instinct, habit: Habit) -> Instinct:
    """Only the counts and the section `Evidence` change, so the user may reword the rest."""
    seen = [step for step, is_sighting in habit.occasions if is_sighting]
    known, last_seen = count_of(instinct, "sightings"), instinct.header.get("last_seen", "")
    # Old observations are deleted, and the observer is shown each only once. What they taught stays counted.
    sightings = max(len(seen), known + sum(step.time > last_seen for step in seen))
    # What was done before a habit began does not contradict it.
    recent = list(dropwhile(lambda occasion: not occasion[1], habit.occasions))[-RECENT_OCCASIONS:]
    against = sum(not is_sighting for _, is_sighting in recent)
    harnesses = ", ".join(sorted({step.harness for step in seen} - {""}))
    evidence = [
        f"- Sightings: {sightings}" + f", in {harnesses}" * bool(harnesses),
        f"- Contradicted on {against} of the last {len(recent)} occasions",
        *(f"- {step.time}: {step.summary}" for step in seen[-3:]),
    ]
    before, *after = re.split(r"(?ms)^## Evidence$.*?(?=^## |\Z)", instinct.body, maxsplit=1)
    changed = instinct.changed(sightings=sightings, contradictions=against, last_seen=max(last_seen, seen[-1].time))
    if habit.said_in:
        changed = changed.changed(said_in=" ".join(sorted(instinct.said_in | habit.said_in)))
    changed.body = "\n\n".join([before.rstrip(), "## Evidence", "\n".join(evidence), *after]).strip()
    return changed
