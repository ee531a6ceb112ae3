"""Plays a script, and the scripts of the agents that it delegates to, and keeps what came back."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harnessc_targets.spec.probe import Action, Delegate, Edit, Finish, Grep, ModelRequest, Read, Spell, ToolCall, Write

TASK = re.compile(r"harnessc-task-(\d+)")


@dataclass
class ActionResult:
    action: Action
    reached: bool = False  # The harness came back to the model after this action.
    text: str = ""  # The tool's result, and whatever the harness added to it.
    agent: "Thread | None" = None


@dataclass
class Thread:
    """One conversation with the model: the main one, or an agent's."""

    outcomes: list[ActionResult]
    requests: list[ModelRequest] = field(default_factory=list)
    position: int = -1
    calls: deque[ToolCall] = field(default_factory=deque)


class Player:
    def __init__(self, script: Sequence[Action], spell: Spell, project: Path) -> None:
        self._spell = spell
        self._project = project
        self.main = Thread([ActionResult(action) for action in script])
        self._threads = [self.main]
        self.requests: list[ModelRequest] = []

    def answer(self, request: ModelRequest) -> ToolCall | None:
        """The next call of the conversation that this request belongs to, or None to end the turn."""
        self.requests.append(request)
        asked = [int(n) for message in request.messages if message.role == "user" for n in TASK.findall(message.text)]
        thread = self._threads[max((n for n in asked if n < len(self._threads)), default=0)]
        if thread is self.main and not request.tools:
            return None  # The harness asks on its own behalf: for a title, say.
        is_waiting = 0 <= thread.position < len(thread.outcomes)
        if is_waiting and all(message.role != "assistant" for message in request.messages):
            return None  # It does not follow on from the last call: a forked skill has begun a conversation.
        thread.requests.append(request)
        if is_waiting:
            outcome = thread.outcomes[thread.position]
            outcome.text += request.news
            outcome.reached = True
        while not thread.calls and thread.position < len(thread.outcomes):
            thread.position += 1
            action = self._next_action(thread)
            thread.calls.extend([action] if isinstance(action, ToolCall) else self._spell(action, request))
        return thread.calls.popleft() if thread.calls else None

    def _next_action(self, thread: Thread) -> Action:
        if thread.position == len(thread.outcomes):
            return Finish()
        outcome = thread.outcomes[thread.position]
        action = outcome.action
        if isinstance(action, Delegate):
            outcome.agent = Thread([ActionResult(step) for step in action.script])
            self._threads.append(outcome.agent)
            return replace(action, prompt=f"{action.prompt} Do harnessc-task-{len(self._threads) - 1}.".lstrip())
        if isinstance(action, Read | Write | Edit | Grep):
            return replace(action, path=str(self._project / action.path))
        return action
