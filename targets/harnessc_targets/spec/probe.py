"""How a target describes the runs that prove its bundles. A probe starts nothing: `harnessc.verify` does.

A probe's procedures are generators. They yield steps, and `yield` gives back the `Output` of a step that has one.
"""

import json
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Json = dict[str, Any]

# What the scripted model does, in no harness's words. Paths are absolute by the time a probe sees them.


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Edit:
    """Replaces the whole line `old` with the line `new`; neither has a line end."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Grep:
    """Searches the contents of the files under `path`."""

    pattern: str
    path: str = "."


@dataclass(frozen=True)
class Hover:
    """Asks the language server of a file about it, which starts that server."""

    path: str


@dataclass(frozen=True)
class UseSkill:
    name: str
    path: str = ""  # `Listed.path`, for a harness whose model opens the file itself.


@dataclass(frozen=True)
class Delegate:
    """Runs an agent to its end. `prompt` must reach it: it tells the model to play `script` there."""

    agent: str
    script: Sequence["Action"] = ()
    prompt: str = ""


@dataclass(frozen=True)
class Finish:
    """Follows every script. Spelt as no call at all, except where an agent has to end with one."""


@dataclass(frozen=True)
class ToolCall:
    """A call in a harness's own words. A script may hold one too; it is sent as it is."""

    name: str
    arguments: Json | str  # Text makes it a free-form (custom) tool call.
    namespace: str = ""


Action = Shell | Read | Write | Edit | Grep | Hover | UseSkill | Delegate | Finish | ToolCall


@dataclass(frozen=True)
class SlashCommand:
    """A person invokes a command, or a skill by its name."""

    name: str
    arguments: str = ""

    def __str__(self) -> str:
        return f"/{self.name} {self.arguments}".rstrip()


Prompt = str | SlashCommand

# What the model was sent, whatever the API.


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str


@dataclass(frozen=True)
class OfferedTool:
    name: str
    description: str = ""
    schema: Json = field(default_factory=dict)


@dataclass(frozen=True)
class ModelRequest:
    model: str
    messages: tuple[Message, ...]
    tools: Mapping[str, OfferedTool]

    @property
    def system(self) -> str:
        return "\n".join(message.text for message in self.messages if message.role == "system")

    @property
    def text(self) -> str:
        """Every message, the system's included."""
        return "\n".join(message.text for message in self.messages)

    @property
    def news(self) -> str:
        """The messages that have come since the model last spoke."""
        spoke = max((n for n, message in enumerate(self.messages, 1) if message.role == "assistant"), default=0)
        return "".join(f"{message.text}\n" for message in self.messages[spoke:])


# What `verify` does for a probe.


@dataclass(frozen=True)
class Put:
    path: Path
    text: str


@dataclass(frozen=True)
class Merge:
    """Adds keys to a JSON, TOML or YAML file (told by its suffix), which an install may already have written."""

    path: Path
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Copy:
    """Copies a file, or a folder's contents into a folder."""

    source: Path
    destination: Path


@dataclass(frozen=True)
class Run:
    """Runs a program in the project, to its end. With `check`, an exit code other than 0 ends the proof."""

    argv: Sequence[str | Path]
    stdin: str = ""
    check: bool = True


@dataclass(frozen=True)
class Open:
    """Starts a program that speaks one JSON object a line. Its stdin closes at the next `Open`, or at the end."""

    argv: Sequence[str | Path]


@dataclass(frozen=True)
class Send:
    """Writes `message`, if any, to the open program, and reads up to the object that `until` accepts, if given."""

    message: Json | None
    until: Callable[[Json], bool] | None = None


@dataclass(frozen=True)
class Output:
    stdout: str = ""
    stderr: str = ""
    code: int = 0

    @property
    def records(self) -> list[Json]:
        """The lines of stdout that are JSON objects. After a `Send`, the last is the one awaited."""
        found = []
        for line in self.stdout.split("\n"):
            if line.startswith("{"):
                with suppress(ValueError):
                    found.append(json.loads(line))
        return found


Step = Put | Merge | Copy | Run | Open | Send
Steps = Generator[Step, Output, None]


class HarnessError(Exception):
    """A harness did not start, failed, or ran out of time."""


# What a probe finds out.


@dataclass(frozen=True)
class Listed:
    """One thing that the harness lists, under the name by which it is invoked. It may be yielded more than once."""

    kind: Literal["agent", "skill", "command", "mcp"]
    name: str
    description: str | None = None  # None: the harness does not show it.
    cut: bool = False  # The harness shows only the start. Leave its ellipsis out.
    path: str = ""
    withheld: bool = False  # The description is as the harness loaded it, and the model is not sent it.


@dataclass(frozen=True)
class Complaint:
    """A warning from the harness's loader. Each one fails the proof."""

    text: str


@dataclass(frozen=True)
class Reported:
    """One part of a plugin or project, in the harness's own words. What a plugin prefixes is named `plugin:name`."""

    kind: Literal["plugin", "option", "agent", "skill", "workflow", "style", "mcp", "hook"]
    name: str  # For a hook, its event and its matcher.
    facets: Mapping[str, str] = field(default_factory=dict)
    command: str = ""  # What a hook or a server would be started with.


Observation = Listed | Complaint | Reported
Survey = Generator[Step | Observation, Output, None]


@dataclass(frozen=True)
class Site:
    """Where a harness runs. All of it is thrown away afterwards."""

    home: Path
    project: Path  # A git repository, and the working directory.
    bundle: Path  # A copy. With the layouts `project` and `user` the files are already in place, and this is empty.
    layout: Literal["bundle", "project", "user"]
    pack: str  # The pack's name.
    url: str  # The scripted model, as `http://127.0.0.1:PORT`. It answers each API at its usual path.
    entry: str = ""  # If set, `bundle` is a marketplace, and this is the plugin to install from it.


# What a probe is made of.

Spell = Callable[[Action, ModelRequest], list[ToolCall]]
Calls = Mapping[type[Action], tuple[str, Json]]  # For each class of action, a tool's name and its arguments.
# The arguments with which Claude Code starts an agent, and the harnesses that follow it.
TASK: Json = {"subagent_type": "{agent}", "description": "Verify", "prompt": "{prompt}"}


def by_table(calls: Calls) -> Spell:
    """In an argument, `{path}` and the like stand for the action's fields. An action without a row is no call."""

    def spell(action: Action, request: ModelRequest) -> list[ToolCall]:
        if type(action) not in calls:
            return []
        name, arguments = calls[type(action)]
        texts = {key: value.format_map(vars(action)) for key, value in arguments.items() if isinstance(value, str)}
        return [ToolCall(name, arguments | texts)]

    return spell


_DECLINED = {"behavior": "deny", "message": "The user declined."}


def tool_named(template: str, dash: str = "-") -> Callable[[str, str], ToolCall]:
    """For `server_tool`. The template has `{server}` and `{tool}`, and `dash` is what a dash in those becomes."""
    return lambda server, tool: ToolCall(
        template.format(server=server.replace("-", dash), tool=tool.replace("-", dash)), {}
    )


def streamed(prompts: Sequence[Prompt]) -> Steps:
    """Gives the prompts to a program that is open with `--input-format stream-json`, and declines its questions."""
    for prompt in prompts:
        message: Json = {"type": "user", "message": {"role": "user", "content": str(prompt)}}
        while (last := (yield Send(message, until=_needs_us)).records[-1])["type"] != "result":
            answer = {"subtype": "success", "request_id": last["request_id"], "response": _DECLINED}
            message = {"type": "control_response", "response": answer}


def _needs_us(record: Json) -> bool:
    return record.get("type") == "result" or (record.get("request") or {}).get("subtype") == "can_use_tool"


def _nothing_to_prepare(site: Site) -> Steps:
    yield from ()


@dataclass(frozen=True, kw_only=True)
class Probe:
    program: str
    # Added to HOME, PATH, PWD, TMPDIR, LANG and TERM for every program that is run.
    environment: Callable[[Site], Mapping[str, str]] = lambda site: {}
    # Points the harness at the model, loads the bundle and gives every consent. Runs once for a site.
    prepare: Callable[[Site], Steps] = _nothing_to_prepare
    # Gives the prompts to the harness, each after the last has been answered, in as few starts as it can.
    converse: Callable[[Site, Sequence[Prompt]], Steps]
    # What `converse` puts between the slash and a name, so that a name in a text is not given it twice.
    typed_prefix: str = ""  # `{pack}` stands for the pack's name.
    # The calls, one a turn, that carry out an action in answer to this request.
    spell: Spell
    # The call of a server's tool, by their names.
    server_tool: Callable[[str, str], ToolCall]
    # What loaded and what did not, given the first request and the output of a conversation in which nothing is done.
    survey: Callable[[Site, ModelRequest, Output], Survey]
    # Each tool that an agent may be offered: the grants (Claude Code's names), any one of which accounts for it.
    # A tool that every agent gets, whatever its list, has none.
    tools: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # One conversation holds at most this many invocations, and this much of their text, or the harness would compact.
    batch: int = 40
    batch_characters: int = 250_000
    # For the harness that can load the source itself: a probe whose survey reports every part of what it loaded.
    inspector: "Probe | None" = None
