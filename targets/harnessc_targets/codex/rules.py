"""Codex's rules for commands. The strictest that matches wins, so none of ours can undo one of the user's."""

import ast
import json
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from harnessc_ir import Effect
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File
from harnessc_targets.spec.permissions import NativeRule, NativeRules, Shape

_DECISIONS = {Effect.DENY: "forbidden", Effect.ASK: "prompt"}
_MOST_ALTERNATIVES = 256


def _write(path: str, scope: Scope, rules: Sequence[NativeRule]) -> Iterator[File]:
    lines = []
    for rule in rules:
        values = {"pattern": rule.text.split(), "decision": _DECISIONS[rule.effect], "justification": rule.reason}
        arguments = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
        lines.append(f"prefix_rule({arguments})\n")
    yield File(path, "".join(lines).encode())


def _read(text: str) -> Iterator[tuple[Effect | None, str]]:
    """The file is Starlark, whose plain calls are also Python. Nothing in it is evaluated."""
    effects = {decision: effect for effect, decision in _DECISIONS.items()}
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield None, "the whole file"
        return
    for statement in statements:
        arguments = _arguments(statement)
        if arguments is not None and arguments.get("decision", "allow") == "allow":
            continue
        effect = arguments and effects.get(str(arguments["decision"]))
        if effect and arguments and (commands := _commands(arguments.get("pattern"))):
            yield from ((effect, f"Bash({command} *)") for command in commands)
        else:
            yield None, f"line {statement.lineno}"


def _arguments(statement: ast.stmt) -> dict[str | None, Any] | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name("prefix_rule"), [], keywords)):
            try:
                return {each.arg: ast.literal_eval(each.value) for each in keywords}
            except (ValueError, TypeError):
                return None
        case ast.Expr(ast.Call(ast.Name("host_executable"))):
            return {}
    return None


def _commands(pattern: Any) -> list[str]:
    """A list within the pattern holds alternatives for that word."""
    choices = [each if isinstance(each, list) else [each] for each in pattern] if isinstance(pattern, list) else []
    if not choices or not all(isinstance(word, str) and word and "*" not in word for each in choices for word in each):
        return []
    commands = [" ".join(words) for words in islice(product(*choices), _MOST_ALTERNATIVES + 1)]
    return commands if len(commands) <= _MOST_ALTERNATIVES else []


RULES = NativeRules(
    files={Scope.PROJECT: ".codex/rules/harnessc-{pack}.rules", Scope.USER: "rules/harnessc-{pack}.rules"},
    spellings=dict.fromkeys((Shape.PROGRAM, Shape.PREFIX), ("{}",)),
    effects=tuple(_DECISIONS),
    asks_about_commands=True,
    write=_write,
    sources=(".codex/rules/*.rules",),
    read=_read,
)
