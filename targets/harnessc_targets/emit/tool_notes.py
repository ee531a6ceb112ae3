"""One line at the top of an asset that speaks of Claude Code's tools, saying what to use in this harness."""

from collections.abc import Sequence

from harnessc_ir import Asset, Grade, Kind, Loss, Part, PartKind
from harnessc_ir.tools import BASIC_TOOLS, READING_TOOLS, SHELL_TOOLS, TODO_TOOLS
from harnessc_targets.emit.plan import Plan

_OBVIOUS = frozenset([*BASIC_TOOLS, *READING_TOOLS, *SHELL_TOOLS])  # A model finds its own for these unaided.
# Which tools a harness offers may depend on its mode and its model, so each of these is true with the tool or without.
_IN_ANY_HARNESS = {
    "Agent": "start a subagent if you can, or else do the work yourself",
    "Skill": "load the skill, or read its SKILL.md",
    "AskUserQuestion": "ask the user, with a question tool if you have one",
    **dict.fromkeys(TODO_TOOLS, "use your to-do tool, or else keep a checklist"),
    **dict.fromkeys(["WebFetch", "WebSearch"], "use a web tool if you have one"),
    **dict.fromkeys(["EnterPlanMode", "ExitPlanMode"], "show the user your plan before you change anything"),
    **dict.fromkeys(["EnterWorktree", "ExitWorktree"], "use `git worktree`"),
}
_OTHERWISE = "use your nearest tool, if you have one"


def is_shared(plan: Plan, asset: Asset) -> bool:
    """Other harnesses may read the same copy of its text, which must then be true in all of them."""
    return plan.layout.shares_skills and asset.kind in (Kind.SKILL, Kind.RULE)


def note(plan: Plan, asset: Asset, built_in: Sequence[Part], lowered: Sequence[str]) -> tuple[list[Part], list[Loss]]:
    """`built_in` are its mentions of Claude Code's own agents, and `lowered` the agents it names that became skills."""
    if plan.target.is_source_harness:
        return [], []
    agents = {} if is_shared(plan, asset) else plan.target.wording.agents
    tools = (part for part in asset.body if part.kind is PartKind.TOOL and part.value not in _OBVIOUS)
    advised = [(part, advice) for part in tools if (advice := _for_tool(plan, asset, part))]
    advised += [(part, _IN_ANY_HARNESS["Agent"]) for part in built_in if part.text not in agents]
    names: dict[str, dict[str, None]] = {}
    for part, advice in advised:
        names.setdefault(advice, {})[f"`{part.text}`"] = None
    sentences = [f"For {' or '.join(written)}, {advice}." for advice, written in names.items()]
    if lowered:
        listed = ", ".join(f"`{name}`" for name in dict.fromkeys(lowered))
        sentences.append(f"These agents are skills here, to load and follow: {listed}.")
    if not sentences:
        return [], []
    gap = "\n" if asset.body[0].text.startswith("\n") else "\n\n"
    line = Part(PartKind.TEXT, f"> This was written for Claude Code. {' '.join(sentences)}{gap}", asset.location)
    if not advised:
        return [line], []
    listed = ", ".join(dict.fromkeys(f"'{part.text}'" for part, _ in advised))
    message = f"the text names Claude Code's {listed}, so a note says what to use in {plan.target.title}"
    return [line], [plan.loss(asset, "tool-name", Grade.APPROXIMATED, message, advised[0][0].location)]


def _for_tool(plan: Plan, asset: Asset, part: Part) -> str:
    """Empty if the harness's name differs by letter case at most."""
    own = "" if is_shared(plan, asset) else plan.target.wording.tools.get(part.value, "")
    if "{pack}" in own:
        name = own.format(pack=plan.pack.name.replace("-", "_"))[:64]
        if plan.pack.agents:
            return f"use `{name}` if it lists the agent, or else do the work yourself"
    elif own:
        return "" if own.lower() == part.text.lower() else f"use `{own}`"
    return _IN_ANY_HARNESS.get(part.value, _OTHERWISE)
