import json
from http.client import HTTPConnection
from pathlib import Path

import pytest

from harnessc.verify.mock_model.script import Player
from harnessc.verify.mock_model.server import MockModel
from harnessc_targets.spec import probe as p

TOOL = {"name": "shell", "description": "Runs it"}
BODIES = {
    "/v1/messages?beta=true": {
        "model": "m",
        "system": [{"type": "text", "text": "S", "cache_control": {"type": "ephemeral"}}],
        "tools": [TOOL],
        "messages": [
            {"role": "user", "content": "U"},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "R"}]},
        ],
    },
    "/v1/chat/completions": {
        "model": "m",
        "tools": [{"type": "function", "function": TOOL}],
        "messages": [
            {"role": "system", "content": "S"},
            {"role": "user", "content": [{"type": "text", "text": "U"}]},
            {"role": "tool", "content": "R"},
        ],
    },
    "/v1/responses": {
        "model": "m",
        "instructions": "S",
        "input": [
            {"type": "additional_tools", "tools": [{"type": "namespace", "name": "n", "tools": [TOOL]}]},
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "U"}]},
            {"type": "function_call_output", "call_id": "c", "output": "R"},
        ],
    },
    "/v1beta/models/m:generateContent": {
        "systemInstruction": {"parts": [{"text": "S"}]},
        "tools": [{"functionDeclarations": [TOOL]}],
        "contents": [{"role": "user", "parts": [{"text": "U"}, {"functionResponse": {"response": {"output": "R"}}}]}],
    },
}


@pytest.mark.parametrize("path", BODIES)
def test_every_api_is_read_into_the_same_request(path):
    model, seen = MockModel(), []
    model.answer = lambda request: seen.append(request) or p.ToolCall("shell", {"command": "touch x"})
    connection = HTTPConnection("127.0.0.1", model.server_port)
    connection.request("POST", path, json.dumps(BODIES[path]))
    answer = connection.getresponse().read().decode()
    connection.close()
    model.close()
    [request] = seen
    assert request.model == "m"
    assert request.messages == (p.Message("system", "S"), p.Message("user", "U"), p.Message("tool", "R"))
    assert request.tools == {"shell": p.OfferedTool("shell", "Runs it")}
    assert "touch x" in answer


def spell(action, request):
    match action:
        case p.Delegate():
            return [p.ToolCall("spawn", {"prompt": action.prompt}), p.ToolCall("wait", {})]
        case p.Write():
            return [p.ToolCall("write", {"path": action.path})]
    return []


def request(*messages, tools=("any",)):
    return p.ModelRequest(
        "m", tuple(p.Message(*each) for each in messages), {name: p.OfferedTool(name) for name in tools}
    )


def test_an_agent_plays_its_own_script_while_the_parent_waits():
    player = Player([p.Delegate("a", [p.Write("f", "")])], spell, Path("/project"))
    parent = [("user", "go")]
    child = [("user", player.answer(request(*parent)).arguments["prompt"])]
    parent += [("assistant", ""), ("tool", f"started {child[0][1]}")]
    assert player.answer(request(*parent)).name == "wait"
    assert player.answer(request(*child)).arguments == {"path": "/project/f"}
    assert player.answer(request(*child, ("assistant", ""), ("tool", "refused"))) is None
    assert player.answer(request(*parent, ("assistant", ""), ("tool", "ended"))) is None
    [outcome] = player.main.outcomes
    assert outcome.text.endswith("ended\n")
    assert outcome.agent.outcomes[0].text == "refused\n"


def test_a_request_for_a_title_does_not_use_up_the_script():
    player = Player([p.Write("f", "")], spell, Path("/project"))
    assert player.answer(request(("user", "go"), tools=())) is None
    assert player.answer(request(("user", "go"))).name == "write"
    assert not player.main.outcomes[0].reached
