"""What header keys mean: the type of each known key, and the IR attributes that follow from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import did_you_mean
from harnessc.read.syntax.header import HeaderEntry
from harnessc.read.syntax.lists import expand_braces, items, tool_list, tool_words
from harnessc_ir import TIERS, Activation, Diagnostic, Field, Kind, Location, Model, ToolGrant
from harnessc_ir.nodes.assets import ATTRIBUTES

ALL_TOOLS = ("all", "all tools")
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def _text(entry: HeaderEntry) -> str:
    return entry.text.strip()


def _word(entry: HeaderEntry) -> str:
    if isinstance(entry.value, list | dict):
        raise ValueError("it must be one word")
    return _text(entry)


def _flag(entry: HeaderEntry) -> bool:
    if (word := str(entry.value).strip().lower()) not in _FLAGS:
        raise ValueError("it must be true or false")
    return _FLAGS[word]


def _count(entry: HeaderEntry) -> int:
    if not (text := str(entry.value).strip()).isdecimal() or len(text) > 9:
        raise ValueError("it must be a whole number")
    return int(text)


def _mapping(entry: HeaderEntry) -> Any:
    if not isinstance(entry.value, dict):
        raise ValueError("it must be a mapping")
    return entry.value


def _names(entry: HeaderEntry) -> list[str]:
    return items(entry.value, separators=",\n ")


def _tools(entry: HeaderEntry) -> list[str]:
    return tool_list(entry.value)


def _agent_tools(entry: HeaderEntry) -> list[str]:
    if entry.value != [] and not _tools(entry) and entry.text.replace(" ", "") != "[]":
        raise ValueError("it is blank, which could mean every tool or none")
    return ["*"] if entry.text.lower() in ALL_TOOLS else _tools(entry)


def _globs(entry: HeaderEntry) -> list[str]:
    return list(dict.fromkeys(glob for written in items(entry.value) for glob in expand_braces(written)))


def _any(entry: HeaderEntry) -> Any:
    return entry.value


Coercion = Callable[[HeaderEntry], Any]
_COMMON: dict[str, Coercion] = {"name": _text, "description": _text, "targets": _any}
_INVOCABLE: dict[str, Coercion] = _COMMON | {
    "when_to_use": _text,
    "argument-hint": _text,
    "arguments": _names,
    "allowed-tools": _tools,
    "disallowed-tools": _tools,
    "model": _word,
    "effort": _word,
    "disable-model-invocation": _flag,
    "user-invocable": _flag,
    "context": _word,
    "agent": _word,
    "background": _flag,
    "paths": _globs,
    "hooks": _mapping,
    "shell": _word,
    "version": _text,
}
KEYS: dict[Kind, dict[str, Coercion]] = {
    Kind.AGENT: _COMMON
    | {
        "tools": _agent_tools,
        "disallowedTools": _tools,
        "model": _word,
        "skills": _names,
        "maxTurns": _count,
        "effort": _word,
        "memory": _word,
        "isolation": _word,
        "color": _word,
        "background": _flag,
        "permissionMode": _word,
        "hooks": _mapping,
        "mcpServers": _any,
        "initialPrompt": _text,
    },
    Kind.SKILL: _INVOCABLE | {"license": _text, "compatibility": _text, "metadata": _mapping},
    Kind.COMMAND: _INVOCABLE,
    Kind.RULE: _COMMON | {"paths": _globs, "globs": _globs, "alwaysApply": _flag},
}
LOWER_CASE_KEYS = {kind: {key.lower(): key for key in keys} for kind, keys in KEYS.items()}
_TOOL_KEYS = frozenset(["tools", "allowed-tools", "allowed_tools", "allowedtools", "tool_access"])
_RESTRICTIONS = ("tools", "disallowedTools")
_PLAIN_INVOCABLE = "name when_to_use argument-hint disable-model-invocation user-invocable context agent paths".split()
# The keys whose value is their attribute's as it stands.
_PLAIN_KEYS = {
    Kind.AGENT: ["name", "skills", "maxTurns", "effort", "color", "background"],
    Kind.SKILL: [*_PLAIN_INVOCABLE, "metadata"],
    Kind.COMMAND: _PLAIN_INVOCABLE,
    Kind.RULE: ["name"],
}


def fields(kind: Kind, entries: Iterable[HeaderEntry], target: str = "") -> Iterator[Field | Diagnostic]:
    for entry in entries:
        key = LOWER_CASE_KEYS[kind].get(entry.key.lower())
        if key is None:
            yield Field(entry.key, entry.value, entry.location, target)
            yield from () if target else _near_miss(kind, entry)
        elif entry.value is not None or key == "tools":
            yield _coerced(kind, key, entry, target)
            if key == "description" and _is_cut_by_comment(entry):
                message = "YAML reads the description only up to ' #'"
                yield codes.CUT_BY_COMMENT.at(entry.find(" #"), message, "put it in double quotes")


def _coerced(kind: Kind, key: str, entry: HeaderEntry, target: str) -> Field | Diagnostic:
    try:
        return Field(key, KEYS[kind][key](entry), entry.location, target)
    except OverflowError as error:
        return codes.OVER_LIMIT.at(entry.location, f"'{key}' is refused: {error}")
    except ValueError as error:
        if kind is Kind.AGENT and key in _RESTRICTIONS:
            hint = f"write `{key}: Read, Grep`, or `{key}: []` for none"
            return codes.UNREADABLE_TOOLS.at(entry.location, f"'{key}' cannot be read: {error}", hint)
        # Without these, a scoped rule would be always on and a manual skill open to the model.
        if key in ("paths", "globs", "disable-model-invocation", "disallowed-tools"):
            return codes.INVALID_VALUE.at(entry.location, f"'{key}' cannot be read: {error}")
        return codes.IGNORED_KEY.at(entry.location, f"'{key}' is ignored: {error}")


def _is_cut_by_comment(entry: HeaderEntry) -> bool:
    written = entry.written.partition(":")[2].strip()
    return isinstance(entry.value, str) and written.startswith(entry.value + " #")


def _near_miss(kind: Kind, entry: HeaderEntry) -> Iterator[Diagnostic]:
    tool_key = {Kind.AGENT: "tools", Kind.RULE: ""}.get(kind, "allowed-tools")
    is_tool_key = tool_key and entry.key.lower() in _TOOL_KEYS
    if is_tool_key and kind is not Kind.AGENT and not (tool_words(entry.text) or "mcp__" in entry.text):
        return  # People also list a skill's own scripts under `tools`.
    if hint := f"did you mean '{tool_key}'?" if is_tool_key else _suggestion(kind, entry.key):
        yield codes.IGNORED_KEY.at(entry.location, f"'{entry.key}' means nothing on this {kind}", hint)


@cache
def _suggestion(kind: Kind, key: str) -> str:
    return did_you_mean(key, KEYS[kind], cutoff=0.8)


def attributes(kind: Kind, header: Iterable[Field], entries: Mapping[str, HeaderEntry] | None = None) -> dict[str, Any]:
    """The typed attributes of an asset. With the `entries` that they came from, each tool gets its own column."""
    by_key = {field.key: field for field in header}

    def value(key: str, default: Any = None) -> Any:
        return by_key[key].value if key in by_key else default

    def grants(key: str) -> tuple[ToolGrant, ...]:
        entry = (entries or {}).get(key)
        return tuple(
            tool_grant(written, entry.find(written.partition("(")[0]) if entry else by_key[key].location)
            for written in value(key, ())
        )

    found: dict[str, Any] = {"description": value("description")} if value("description") else {}
    for key in by_key.keys() & _PLAIN_KEYS[kind]:
        found[ATTRIBUTES[key]] = tuple(value(key)) if isinstance(value(key), list) else value(key)
    if kind is Kind.RULE:
        globs = () if value("alwaysApply") else tuple(value("paths") or value("globs", ()))
        return found | {"globs": globs, "activation": _activation(globs, value("alwaysApply"), value("description"))}
    found["model"] = _model(value("model", ""))
    if kind is Kind.AGENT:
        if "*" in value("disallowedTools", ()):
            return found | {"tools": (), "disallowed_tools": ()}
        tools = None if "*" in value("tools", "*") else grants("tools")
        return found | {"tools": tools, "disallowed_tools": grants("disallowedTools")}
    found |= {"subtask": value("subtask") is True} if kind is Kind.COMMAND else {}
    return found | {"allowed_tools": grants("allowed-tools")}


def _activation(globs: tuple[str, ...], always: bool | None, description: str | None) -> Activation:
    """`alwaysApply` is Cursor's key, and means what it means there."""
    if globs:
        return Activation.ON_GLOBS
    if always is False:
        return Activation.ON_REQUEST if description else Activation.MANUAL
    return Activation.ALWAYS


def tool_grant(written: str, location: Location) -> ToolGrant:
    tool, _, scope = written.partition("(")
    return ToolGrant(tool, scope.removesuffix(")"), location)


def _model(written: str) -> Model | None:
    word = written.lower()
    if word in ("", "inherit"):
        return None
    return Model(word, word) if word in TIERS else Model(next((tier for tier in TIERS if tier in word), ""), written)
