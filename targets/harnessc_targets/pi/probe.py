"""How to run Pi offline, and where it shows what it loaded. Headless, it drops a bad file without a word."""

import html
import re
from collections.abc import Sequence

from harnessc_targets.spec import probe as p

SKILL = re.compile(r"<name>(.*?)</name>\s*<description>.*?</description>\s*<location>(.*?)</location>", re.DOTALL)
TOOLS = {"read": "Read", "grep": "Grep", "find": "Glob", "ls": "Glob", "bash": "Bash", "write": "Write", "edit": "Edit"}


def environment(site: p.Site) -> dict[str, str]:
    return {"PI_OFFLINE": "1"}


def prepare(site: p.Site) -> p.Steps:
    model = {"id": "m", "contextWindow": 2_000_000}
    provider = {"baseUrl": f"{site.url}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [model]}
    yield p.Merge(site.home / ".pi/agent/models.json", {"providers": {"mock": provider}})
    yield p.Merge(site.home / ".pi/agent/settings.json", {"defaultTools": ["+grep"], "retry": {"enabled": False}})


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    package = ["--extension", str(site.bundle)] if site.layout == "bundle" else []
    yield p.Open(["pi", "--mode", "rpc", "--model", "mock/m", "--approve", *package])
    listed = yield p.Send({"type": "get_commands"}, until=lambda record: record.get("command") == "get_commands")
    known = {command["name"] for command in _commands(listed)}
    for prompt in prompts:
        is_skill = isinstance(prompt, p.SlashCommand) and prompt.name not in known
        message = f"/skill:{str(prompt)[1:]}" if is_skill else str(prompt)
        sent: p.Json = {"type": "prompt", "message": message}
        while not _ends_the_turn(last := (yield p.Send(sent, until=_needs_us)).records[-1]):
            sent = {"type": "extension_ui_response", "id": last["id"], "confirmed": False}


def _needs_us(record: p.Json) -> bool:
    return _ends_the_turn(record) or (record.get("type"), record.get("method")) == ("extension_ui_request", "confirm")


def _ends_the_turn(record: p.Json) -> bool:
    never_began = record.get("command") == "prompt" and (record.get("data") or {}).get("disposition") != "started"
    return never_began or record.get("type") == "agent_settled"


def _commands(output: p.Output) -> list[p.Json]:
    answers = (record for record in output.records if record.get("command") == "get_commands")
    return [command for answer in answers for command in answer["data"]["commands"]]


def _delegating_tools(request: p.ModelRequest) -> dict[str, dict[str, str]]:
    """Each pack has a tool of its own, whose description lists its agents."""
    tools = (tool for tool in request.tools.values() if tool.name.startswith("delegate_"))
    return {tool.name: dict(re.findall(r"^- (\S+): (.*)$", tool.description, re.MULTILINE)) for tool in tools}


def spell(action: p.Action, request: p.ModelRequest) -> list[p.ToolCall]:
    match action:
        case p.Shell(command):
            return [p.ToolCall("bash", {"command": command})]
        case p.Read(path):
            return [p.ToolCall("read", {"path": path})]
        case p.Write(path, content):
            return [p.ToolCall("write", {"path": path, "content": content})]
        case p.Edit(path, old, new):
            return [p.ToolCall("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})]
        case p.Grep(pattern, path):
            return [p.ToolCall("grep", {"pattern": pattern, "path": path})]
        case p.UseSkill(name):
            # The model opens the file itself, so it can use only a skill that it was told of.
            return [p.ToolCall("read", {"path": html.unescape(dict(SKILL.findall(request.system)).get(name, name))})]
        case p.Delegate(agent, _, prompt):
            tool = next((name for name, agents in _delegating_tools(request).items() if agent in agents), "delegate")
            return [p.ToolCall(tool, {"subagent_type": agent, "prompt": prompt})]
    return []


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    for command in _commands(output):
        if command["source"] == "skill":
            name = command["name"].removeprefix("skill:")
            yield p.Listed("skill", name, command["description"], path=command["sourceInfo"]["path"])
        elif command["source"] == "prompt":
            yield p.Listed("command", command["name"], command["description"])
    for agents in _delegating_tools(request).values():
        yield from (p.Listed("agent", name, description) for name, description in agents.items())
    for record in output.records:
        if record.get("type") == "extension_error":
            yield p.Complaint(f"{record.get('extensionPath')}: {record.get('error')}")
        elif record.get("method") == "notify" and re.search("did not (load|run)", record["message"]):
            yield p.Complaint(record["message"])
    yield from (p.Complaint(line) for line in output.stderr.splitlines() if line.startswith(("Warning", "Error")))


PROBE = p.Probe(
    program="pi",
    environment=environment,
    prepare=prepare,
    converse=converse,
    typed_prefix="skill:",
    spell=spell,
    server_tool=p.tool_named("mcp__{server}__{tool}", dash="_"),
    survey=survey,
    tools={tool: (grant,) for tool, grant in TOOLS.items()},
    batch=60,
    batch_characters=400_000,
)
