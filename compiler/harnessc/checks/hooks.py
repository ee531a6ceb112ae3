"""Hooks that would never run, or not as they were meant to."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc.checks.assets import tool_hint
from harnessc.checks.check import Defect, Subject, quoted
from harnessc.diagnostics.errors import did_you_mean
from harnessc_ir import Hook, Location, Pack
from harnessc_ir.tools import TOOL_SPELLINGS
from harnessc_runtime.dispatch.catalogue import BUILT_INS
from harnessc_runtime.dispatch.flags import PROFILES
from harnessc_runtime.dispatch.matchers import MATCH_ALL, plain_names
from harnessc_runtime.lib.events import TOOL_EVENTS

_TOOLS = tuple(TOOL_SPELLINGS)
# What a matcher is compared with, for the events where that is a closed set.
_VALUES = {
    **dict.fromkeys((*TOOL_EVENTS, "PermissionRequest", "PermissionDenied"), _TOOLS),
    **dict.fromkeys(("PreCompact", "PostCompact"), ("manual", "auto")),
    "SessionStart": ("startup", "resume", "clear", "compact", "fork"),
}
_IGNORE_MATCHERS = (
    "UserPromptSubmit Stop PostToolBatch TeammateIdle TaskCreated TaskCompleted WorktreeCreate WorktreeRemove "
    "CwdChanged"
).split()
_EXPRESSION = re.compile(r"==|[^(?<]!=|&&| \|\| | matches |\btool_input\b")
_USE_IF = 'a matcher sees only the name; filter on the arguments with `"if": "Bash(git *)"` in the handler'
_LONGEST_PATTERN = 2_000


def unknown_built_in(subject: Subject) -> Iterator[Defect]:
    """A `harnessc-hook NAME` command names no built-in hook.

    There is no program of that name to fall back on, so the guard would be missing from every bundle.
    """
    for hook, handler in subject.pack.handlers:
        if handler.builtin and handler.builtin not in BUILT_INS:
            hint = did_you_mean(handler.builtin, BUILT_INS) or f"choose from: {', '.join(sorted(BUILT_INS))}"
            is_blank = handler.builtin == "?"
            what = "its name is missing" if is_blank else f"there is none called {quoted(handler.builtin)}"
            yield Defect(handler.location, f"hook {quoted(hook.name)} runs a built-in, but {what}", hint)


def unknown_hook_profile(subject: Subject) -> Iterator[Defect]:
    """A built-in hook is limited to a hook profile that does not exist.

    It would be off where it was meant to run. The hook profiles are `minimal`, `standard` and `strict`; they are
    unrelated to the profiles of pack.yaml.
    """
    for _, handler in subject.pack.handlers:
        for profile in handler.profiles:
            if profile not in PROFILES:
                hint = did_you_mean(profile, PROFILES) or f"choose from: {', '.join(PROFILES)}"
                yield Defect(handler.location, f"there is no hook profile {quoted(profile)}", hint)


def dead_matcher(subject: Subject) -> Iterator[Defect]:
    """A hook's matcher can never match, or its event ignores it.

    A matcher is a list of exact, case-sensitive names (`Edit|Write`) or else a regular expression, and is compared with
    the tool's name alone. Claude Code accepts `tool == "Bash"`, `Bash(git *)` and a broken pattern, and then does not
    filter as they say.
    """
    for hook in subject.pack.hooks:
        if hook.matcher not in MATCH_ALL:
            for fault, hint in _matcher_faults(hook):
                yield Defect(hook.location, f"the matcher {quoted(hook.matcher)} {fault}", hint)


def _matcher_faults(hook: Hook) -> Iterator[tuple[str, str]]:
    values, names = _VALUES.get(hook.event, ()), plain_names(hook.matcher)
    if hook.event in _IGNORE_MATCHERS:
        yield f"is ignored by {hook.event}, so the hook always runs", "remove it"
    elif len(hook.matcher) > _LONGEST_PATTERN or hook.event == "FileChanged":  # That one takes file names.
        return
    elif _EXPRESSION.search(hook.matcher):
        yield "is an expression, which no harness evaluates", _USE_IF
    elif names is None:
        yield from _pattern_faults(hook, values)
    elif not names:
        yield "names nothing", "write * to match everything"
    else:
        yield from (fault for name in names if values and name not in values for fault in _name_faults(hook, name))


def _name_faults(hook: Hook, name: str) -> Iterator[tuple[str, str]]:
    if (values := _VALUES[hook.event]) is not _TOOLS:
        yield f"names {quoted(name)}, which {hook.event} never gives", f"choose from: {', '.join(values)}"
    elif not name.startswith("mcp__"):
        yield f"names {quoted(name)}, which is no tool", tool_hint(name)
    elif name.count("__") < 2:
        yield f"names the server {quoted(name)} and none of its tools", "add `__.*` to match them all"


def _pattern_faults(hook: Hook, values: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    from harnessc_runtime.hooks.hookify import patterns
    from harnessc_targets.emit import js_regex

    try:
        source = js_regex.to_python(hook.matcher)
    except js_regex.UntranslatablePattern:  # It works in Claude Code, and is a loss elsewhere.
        return
    except js_regex.InvalidPattern as error:
        yield f"is not a valid regular expression: {error}", _USE_IF if "(" in hook.matcher else "a wildcard is `.*`"
        return
    may_name_a_server = values is _TOOLS and ("mcp" in source or "__" in source or source.startswith(".*"))
    if not values or may_name_a_server or patterns.risk(source):
        return
    if not any(re.search(source, value) for value in values):
        if values is _TOOLS:
            yield "matches no tool", _USE_IF if "(" in source else "names are case-sensitive, such as Bash or Edit"
        else:
            yield f"matches nothing that {hook.event} gives", f"choose from: {', '.join(values)}"


def dead_hook(subject: Subject) -> Iterator[Defect]:
    """A hook is written so that Claude Code never starts it.

    `if` tests a tool call, so it never holds at another event. And a command with no `args` may not name an option as
    `${user_config.NAME}`, because the shell would read the value as code. No other harness runs such a hook either.
    """
    for hook, handler in subject.pack.handlers:
        never = f"hook {quoted(hook.name)} never runs"
        if handler.written.get("if") and _VALUES.get(hook.event) is not _TOOLS:
            yield Defect(
                handler.location, f"{never}: {hook.event} has no tool call for its `if` to test", "remove `if`"
            )
        elif handler.args is None and handler.command and handler.names_plugin_options:
            hint = "pass it in `args`, or read $CLAUDE_PLUGIN_OPTION_NAME"
            yield Defect(handler.location, f"{never}: it names an option in a shell command", hint)


def broken_hook_rule(subject: Subject) -> Iterator[Defect]:
    """A hookify rule in `hooks/rules/` does not parse, or the pack has more than 100 of them.

    The runtime would leave the rule out, and whatever it was to block would pass. The build uses the runtime's parser.
    """
    if not subject.pack.hook_rules:
        return
    from harnessc_runtime.hooks.hookify.loading import MAX_RULES

    yield from (parsed for _, parsed in _parsed_rules(subject.pack) if isinstance(parsed, Defect))
    for file in subject.pack.hook_rules[MAX_RULES : MAX_RULES + 1]:
        message = f"the pack has {len(subject.pack.hook_rules):,} rules, and only the first {MAX_RULES} are loaded"
        yield Defect(Location(file.path), message, "join rules that share a message with `|`")


def slow_hook_rule(subject: Subject) -> Iterator[Defect]:
    """A hookify rule's pattern could take very long on some text.

    The runtime stops a pattern after 25 ms, and a `block` rule then blocks. Where it has no timer, as on Windows, it
    leaves such a rule out.
    """
    if not subject.pack.hook_rules:
        return
    from harnessc_runtime.hooks.hookify import rules

    for path, parsed in _parsed_rules(subject.pack):
        for risk in () if isinstance(parsed, Defect) else rules.risks(parsed):
            yield Defect(Location(path, risk.line), str(risk), "simplify it, or split it into `conditions`")


def _parsed_rules(pack: Pack) -> Iterator[tuple[str, dict[str, Any] | Defect]]:
    from harnessc_runtime.hooks.hookify import rules

    for file in pack.hook_rules:
        try:
            yield file.path, rules.parse(file.content.decode())
        except rules.RuleError as error:
            yield file.path, Defect(Location(file.path, error.line), str(error), "no bundle could apply this rule")
