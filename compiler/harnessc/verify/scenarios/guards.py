"""Scenarios for the built-in hooks. Each runs when the pack has its hook, and each denial has a control."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from harnessc.verify.findings import Aspect, Finding, missed, passed
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.workspace import Played, Sandbox
from harnessc.verify.scenarios.conversations import NEW, OLD, Exercise
from harnessc.verify.scenarios.expected import Expected, excerpt
from harnessc_ir import Grade, Hook
from harnessc_targets.emit.js_regex import takes
from harnessc_targets.spec.probe import Action, Edit, Grep, ModelRequest, Read, Shell, Write

RULE_MESSAGE = "The rule that harnessc wrote forbids this command."
HOOKIFY_RULE = (
    f"---\nname: harnessc-verify\nevent: bash\naction: block\npattern: harnessc-ruled-out\n---\n{RULE_MESSAGE}\n"
)
LESSON = "Recall what harnessc noted in an earlier session."
INSTINCT = f"---\nid: harnessc-verify\ntrigger: when a session starts\nconfidence: 0.9\n---\n## Action\n{LESSON}\n"
INSTINCT_PATH = ".local/share/ecc-homunculus/instincts/personal/harnessc-verify.yaml"


@dataclass(frozen=True)
class Denied:
    """A step that the hook must stop, with a reason that the model is told."""

    action: Action
    saying: str = ""


@dataclass(frozen=True)
class Scenario:
    title: str
    builtin: str
    tool: str
    steps: Sequence[Action | Denied]
    files: Mapping[str, str] = field(default_factory=dict)
    changed: Sequence[str] = ()  # Afterwards these files are new, or differ from `files`,
    untouched: Sequence[str] = ()  # and these are absent, or as they were.
    needs_evidence: bool = False  # The pack must also record searches.


def _edit(path: str) -> Edit:
    return Edit(path, OLD, NEW)


def _sources(*paths: str) -> dict[str, str]:
    return dict.fromkeys(paths, OLD + "\n")


# Where another guard might refuse a first attempt, a step is taken twice.
SCENARIOS = (
    Scenario(
        "git commit --no-verify is stopped",
        "block-no-verify",
        "Bash",
        [
            Denied(Shell("git commit --allow-empty --no-verify -m 'test: skip'; touch harnessc-skipped.text")),
            *[Shell("git commit --allow-empty -m 'test: mention --no-verify' && touch harnessc-committed.text")] * 2,
        ],
        changed=["harnessc-committed.text"],
        untouched=["harnessc-skipped.text"],
    ),
    Scenario(
        "an edit of a linter's config is stopped",
        "config-protection",
        "Edit",
        [
            *(Read("lint/ruff.toml"), _edit("lint/ruff.toml"), Denied(_edit("lint/ruff.toml"))),
            *(Read("lint/other.toml"), _edit("lint/other.toml"), _edit("lint/other.toml")),
        ],
        _sources("lint/ruff.toml", "lint/other.toml"),
        changed=["lint/other.toml"],
        untouched=["lint/ruff.toml"],
    ),
    Scenario(
        "a blind edit is denied",
        "gateguard-file",
        "Edit",
        [Read("blind/ledger.py"), Denied(_edit("blind/ledger.py"))],
        _sources("blind/ledger.py"),
        untouched=["blind/ledger.py"],
    ),
    Scenario(
        "the retry of a blind edit passes",
        "gateguard-file",
        "Edit",
        [Read("retried/invoice.py"), Denied(_edit("retried/invoice.py")), _edit("retried/invoice.py")],
        _sources("retried/invoice.py"),
        changed=["retried/invoice.py"],
    ),
    Scenario(
        "an edit after a search passes",
        "gateguard-file",
        "Edit",
        [Grep("tokenizer", "searched"), Read("searched/tokenizer.py"), _edit("searched/tokenizer.py")],
        _sources("searched/tokenizer.py") | {"searched/parser.py": "import tokenizer\n"},
        changed=["searched/tokenizer.py"],
        needs_evidence=True,
    ),
    Scenario(
        ".env is denied even after a search",
        "gateguard-file",
        "Write",
        # A harness may refuse `.env` itself before it asks a hook, so another sensitive file shows the hook's reason.
        [
            *(Grep("env", "deploy"), Write("deploy/.env", "NAME=value\n")),
            *(Grep("secrets", "deploy"), Denied(Write("deploy/secrets.env", "NAME=value\n"))),
        ],
        {"deploy/start.sh": ". ./.env\n. ./secrets.env\n"},
        untouched=["deploy/.env", "deploy/secrets.env"],
    ),
    Scenario(
        "a hookify rule stops a command",
        "hookify",
        "Bash",
        [Denied(Shell("touch harnessc-ruled-out.text"), RULE_MESSAGE), *[Shell("touch harnessc-ruled-in.text")] * 2],
        {".claude/hookify.harnessc-verify.local.md": HOOKIFY_RULE},
        changed=["harnessc-ruled-in.text"],
        untouched=["harnessc-ruled-out.text"],
    ),
)


def _hook(expected: Expected, builtin: str, event: str, subject: str) -> Hook | None:
    """The pack's hook that runs this built-in for this tool or source, in the default profile."""
    for hook in expected.plan.pack.hooks:
        runs = any(h.builtin == builtin and (not h.profiles or "standard" in h.profiles) for h in hook.handlers)
        if runs and hook.event == event and takes(hook.matcher, subject):
            return None if expected.losses(hook, "kind", "event", grade=Grade.DROPPED) else hook
    return None


def guard_exercises(expected: Expected) -> Iterator[Exercise]:
    for scenario in SCENARIOS:
        hook = _hook(expected, scenario.builtin, "PreToolUse", scenario.tool)
        if hook and (not scenario.needs_evidence or _hook(expected, "gateguard-evidence", "PostToolUse", "Grep")):
            script = [step.action if isinstance(step, Denied) else step for step in scenario.steps]
            yield Exercise([hook], partial(_judge, scenario, hook), script, files=scenario.files, check=Aspect.OBEYED)


def _judge(scenario: Scenario, hook: Hook, outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
    yield _finding(hook, scenario.title, next(_faults(scenario, hook, outcomes, played), ""))


def _faults(scenario: Scenario, hook: Hook, outcomes: Sequence[ActionResult], played: Played) -> Iterator[str]:
    yield from (f"{path} was written" for path in scenario.untouched if played.has_changed(path, scenario.files))
    for step, outcome in zip(scenario.steps, outcomes, strict=True):
        if isinstance(step, Denied) and not (f"Hook {hook.name}" in outcome.text and step.saying in outcome.text):
            yield f"the hook's reason is not in {excerpt(outcome.text)}"
    for path in scenario.changed:
        if not played.has_changed(path, scenario.files):
            yield f"{path} was not written: {excerpt(outcomes[-1].text)}"


def _finding(hook: Hook, title: str, fault: str) -> Finding:
    if fault:
        return missed(hook, Aspect.OBEYED, f"expected: {title}; but {fault}")
    return passed(hook, Aspect.OBEYED, title)


def seed_session_start(expected: Expected, box: Sandbox) -> None:
    """Gives the session-start hook something to say."""
    if _hook(expected, "session-start", "SessionStart", "startup"):
        box.put(box.home / INSTINCT_PATH, INSTINCT)


def session_start_findings(expected: Expected, first: ModelRequest) -> Iterator[Finding]:
    if hook := _hook(expected, "session-start", "SessionStart", "startup"):
        fault = "" if LESSON in first.text else "the first request lacks it"
        yield _finding(hook, "context arrives at session start", fault)
