"""The exercises that invoke skills, commands and scoped rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from harnessc.verify.findings import Aspect, Finding, missed, not_observable
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.workspace import Played
from harnessc.verify.scenarios.agents import agent_exercise, limits
from harnessc.verify.scenarios.conversations import Exercise
from harnessc.verify.scenarios.expected import Expected, excerpt
from harnessc.verify.scenarios.loaded import Loaded
from harnessc_ir import Agent, Asset, Kind, PartKind, Rule, plain_text
from harnessc_ir.nodes.body import without_mentions
from harnessc_targets.spec.probe import Read, SlashCommand, UseSkill
from harnessc_targets.spec.target import Feature, Support

PLACEHOLDERS = (PartKind.ARGUMENTS, PartKind.ARGUMENT)
MOST_ARGUMENTS = 10
SLACK = 3  # Characters by which an emitter may lengthen the text between a word and the placeholder after it.


def choose(loaded: Loaded, assets: Sequence[Asset], everything: bool) -> list[Asset]:
    """What to invoke: all that can be, or else one asset of each shape, and those which no list shows."""
    chosen, shapes = [], set()
    for asset in assets:
        placement = loaded.expected.placement(asset)
        takes = frozenset(part.kind for part in asset.body if part.kind in PLACEHOLDERS)
        shape = (asset.kind, placement.form, placement.explicit, takes, isinstance(asset, Agent) and limits(asset))
        if loaded.shows_only_in_use(asset) or (loaded.entries(asset) and (everything or shape not in shapes)):
            chosen.append(asset)
            shapes.add(shape)
    return chosen


def invocations(loaded: Loaded, assets: Sequence[Asset], first_number: int = 0) -> Iterator[Exercise | Finding]:
    """An exercise for each asset, or for those that share a file; a finding for one that cannot be invoked headless."""
    expected = loaded.expected
    can_hide = expected.plan.target.support[Feature.EXPLICIT_SKILLS] is not Support.ABSENT
    skills: defaultdict[str, list[Asset]] = defaultdict(list)
    # Qwen Code takes five reads of one file for a loop, so the rules that a file brings in share one.
    rules: defaultdict[str, list[Asset]] = defaultdict(list)
    for number, asset in enumerate(assets, first_number):
        placement = expected.placement(asset)
        is_typed = placement.form is Kind.COMMAND or (placement.explicit and (can_hide or asset.kind is Kind.COMMAND))
        if isinstance(asset, Agent) and placement.form is Kind.AGENT:
            yield agent_exercise(expected, loaded.probe, asset, number)
        elif isinstance(asset, Rule) and placement.form is Kind.RULE:
            rules[matching_path(asset.scope)].append(asset)
        elif is_typed and asset.get("user-invocable") is not False:
            yield _command_exercise(expected, asset, number)
        elif placement.form is Kind.SKILL and not is_typed:
            skills[placement.name].append(asset)
        elif placement.form is Kind.COMMAND and not placement.explicit:
            skills[placement.name].append(asset)  # Only the model may start it.
        else:
            yield not_observable(asset, Aspect.INVOKED, "neither the model nor a person may start it")
    for rule in rules.pop("", ()):
        yield not_observable(rule, Aspect.INVOKED, "no file name could be made from its paths")
    yield from (_rule_exercise(expected, path, group) for path, group in rules.items())
    yield from (_skill_exercise(loaded, group) for group in skills.values())


def _size(assets: Sequence[Asset]) -> int:
    return sum(len(plain_text(asset.body)) for asset in assets)


def _skill_exercise(loaded: Loaded, assets: Sequence[Asset]) -> Exercise:
    def judge(outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
        text = outcomes[0].text
        for asset in assets:
            # A forked skill's body goes to an agent of its own.
            seen = "\n".join(request.news for request in played.requests) if asset.get("context") else text
            yield loaded.expected.body_finding(asset, Aspect.INVOKED, seen, f"its body is not in {excerpt(text)}")

    path = next((entry.path for entry in loaded.entries(assets[0]) if entry.path), "")
    return Exercise(assets, judge, [UseSkill(loaded.expected.name(assets[0]), path)], characters=_size(assets))


def _command_exercise(expected: Expected, asset: Asset, number: int) -> Exercise:
    indexes = [int(part.value) for part in asset.body if part.kind is PartKind.ARGUMENT]
    count = 1 + max((index for index in indexes if index < MOST_ARGUMENTS), default=0)
    arguments = [f"harnessc{number}argument{index}" for index in range(count)]

    def judge(outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
        news = [request.news for request in played.requests]
        text = "\n".join(each for each in news if any(argument in each for argument in arguments))
        if not text:
            yield missed(asset, Aspect.INVOKED, "neither it nor its arguments reached the model, or only its body did")
        elif expected.arrived(asset, text) and (line := _unexpanded(expected, asset, arguments, text)):
            yield missed(asset, Aspect.INVOKED, f"the placeholder on line {line} was not replaced by its argument")
        else:
            yield expected.body_finding(asset, Aspect.INVOKED, text, f"it was not expanded: {excerpt(text[-200:])}")

    command = SlashCommand(expected.name(asset), " ".join(arguments))
    return Exercise([asset], judge, command=command, characters=_size([asset]))


def _unexpanded(expected: Expected, asset: Asset, arguments: Sequence[str], text: str) -> int:
    """The line of the first placeholder whose argument does not follow the word that is before it, or 0."""
    for before, part in pairwise(without_mentions(asset.body)):
        if before.kind is PartKind.TEXT and part.kind in PLACEHOLDERS and not expected.losses(asset, part.kind):
            index = int(part.value) if part.kind is PartKind.ARGUMENT else 0
            lead = re.search(r"(\w+)(\W*)\Z", before.text[-80:])
            if lead and index < len(arguments):
                gap = len(lead[2]) + SLACK
                if not re.search(rf"{lead[1]}\W{{0,{gap}}}{arguments[index]}", text):
                    return part.location.line
    return 0


def matching_path(globs: Sequence[str]) -> str:
    """A path in the project that one of the globs matches, or "" if none is simple enough."""
    for glob in globs:
        path = re.sub(r"\[(\w)[^\]]*\]", r"\1", glob.removeprefix("./").removeprefix("/")).replace("**/", "")
        path = re.sub(r"\*+|\?", "x", path + "*" if path.endswith("/") else path)
        if re.fullmatch(r"[\w.@+ -]+(/[\w.@+ -]+)*", path) and not {"..", ".git"} & set(path.split("/")):
            return path
    return ""


def _rule_exercise(expected: Expected, path: str, rules: Sequence[Asset]) -> Exercise:
    def judge(outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
        text = played.requests[-1].text
        for rule in rules:
            yield expected.body_finding(rule, Aspect.INVOKED, text, f"reading {path} did not bring it in")

    return Exercise(rules, judge, [Read(path)], files={path: "{}\n"}, characters=_size(rules))
