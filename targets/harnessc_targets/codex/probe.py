"""How to run Codex offline. Its app server holds a conversation, lists what loaded and tells a hook's hash."""

import json
import re
from collections.abc import Generator, Sequence
from itertools import count
from shlex import join

from harnessc_targets.spec import probe as p

# The model's name picks the tools. This one shows the roles and, like all but one, calls tools from a script.
MODEL = "gpt-6.1-sol"
WARNINGS = ("configWarning", "warning")
ROLE = re.compile(
    r"^([\w-]+): \{\n(.*?)\n(?:- This role's [^\n]*\n)*\}$(?=\n[\w-]+: \{\n|\Z)", re.MULTILINE | re.DOTALL
)
_ids = count(1)

Asking = Generator[p.Step, p.Output, p.Json]


def _ask(method: str, **params: object) -> Asking:
    number = next(_ids)
    message = {"id": number, "method": method, "params": params}
    output = yield p.Send(message, until=lambda record: record.get("id") == number and "method" not in record)
    answer = output.records[-1]
    if "error" in answer:
        raise p.HarnessError(f"{method}: {answer['error'].get('message')}")
    result: p.Json = answer["result"]
    return result


def _start() -> p.Steps:
    yield p.Open(["codex", "app-server"])
    yield from _ask("initialize", clientInfo={"name": "harnessc", "version": "0"})
    yield p.Send({"method": "initialized"})


def prepare(site: p.Site) -> p.Steps:
    config = site.home / ".codex/config.toml"
    provider = {"name": "mock", "base_url": f"{site.url}/v1", "request_max_retries": 0, "stream_max_retries": 0}
    settings = {
        "model": MODEL,
        "model_provider": "mock",
        "approval_policy": "never",
        "sandbox_mode": "danger-full-access",  # So that only a hook can stop a call, and since containers lack one.
        "check_for_update_on_startup": False,
        "analytics": {"enabled": False},
        "features": {"remote_plugin": False, "shell_snapshot": False},
        "model_providers": {"mock": provider},
        "projects": {str(site.project): {"trust_level": "trusted"}},
    }
    yield p.Merge(config, settings)
    if site.layout == "bundle":
        yield p.Run(["codex", "plugin", "marketplace", "add", site.bundle])
        yield p.Run(["codex", "plugin", "add", f"{site.pack}@{site.pack}"])
        if (site.bundle / "overlay").is_dir():
            yield p.Copy(site.bundle / "overlay", site.project)
    # What a person does in `/hooks`. The flag that bypasses trust would hide a bundle that cannot keep it.
    yield from _start()
    listed = yield from _ask("hooks/list", cwds=[str(site.project)])
    state = {
        hook["key"]: dict(zip(("trusted_hash", "trusted_content_hash"), hook["currentHash"].split("/"), strict=False))
        for hook in listed["data"][0]["hooks"]
    }
    yield p.Merge(config, {"hooks": {"state": state}})


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    yield from _start()
    thread = (yield from _ask("thread/start", cwd=str(site.project)))["thread"]["id"]

    def has_ended(record: p.Json) -> bool:
        return record.get("method") == "turn/completed" and record["params"]["threadId"] == thread

    for prompt in prompts:
        text = f"${prompt.name} {prompt.arguments}" if isinstance(prompt, p.SlashCommand) else prompt
        params = {"threadId": thread, "input": [{"type": "text", "text": text}]}
        yield p.Send({"id": next(_ids), "method": "turn/start", "params": params}, until=has_ended)


def _shell(command: str) -> p.ToolCall:
    arguments = json.dumps({"cmd": command, "login": False})
    return p.ToolCall("exec", f"text((await tools.exec_command({arguments})).output)")


def _patch(*lines: str) -> p.ToolCall:
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return p.ToolCall("exec", f"text(await tools.apply_patch({json.dumps(text)}))")


def _server_tool(server: str, tool: str) -> p.ToolCall:
    return p.ToolCall("exec", f"text(await tools.mcp__{server}__{tool}({{}}))".replace("-", "_"))


def spell(action: p.Action, request: p.ModelRequest) -> list[p.ToolCall]:
    match action:
        case p.Shell(command):
            return [_shell(command)]
        case p.Read(path) | p.UseSkill(_, path):
            return [_shell(join(["cat", path]))]
        case p.Write(path, content):
            return [_patch(f"*** Add File: {path}", *(f"+{line}" for line in content.splitlines()))]
        case p.Edit(path, old, new):
            return [_patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")]
        case p.Grep(pattern, path):
            return [_shell(join(["grep", "-rn", pattern, path]))]
        case p.Delegate(agent, _, prompt):
            task = {"task_name": f"task_{next(_ids)}", "message": prompt, "agent_type": agent, "fork_turns": "none"}
            wait = p.ToolCall("wait_agent", {"timeout_ms": 60_000}, "collaboration")
            # For an agent that did not start, Codex would wait out the whole minute.
            return [p.ToolCall("spawn_agent", task, "collaboration"), *([wait] if agent in _roles(request) else [])]
    return []


def _roles(request: p.ModelRequest) -> dict[str, str]:
    schema = request.tools["spawn_agent"].schema if "spawn_agent" in request.tools else {}
    return dict(ROLE.findall(schema.get("properties", {}).get("agent_type", {}).get("description", "")))


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    for name, description in _roles(request).items():
        yield p.Listed("agent", name, description)
    for record in output.records:
        if record.get("method") in WARNINGS:
            yield p.Complaint(record["params"].get("summary") or record["params"]["message"])
    yield from _start()
    skills = (yield from _ask("skills/list", cwds=[str(site.project)]))["data"][0]
    for skill in skills["skills"]:
        yield p.Listed("skill", skill["name"], skill["description"], path=skill["path"], withheld=True)
    hooks = (yield from _ask("hooks/list", cwds=[str(site.project)]))["data"][0]
    yield from (p.Complaint(f"{error['path']}: {error['message']}") for error in skills["errors"] + hooks["errors"])
    yield from map(p.Complaint, hooks["warnings"])
    for hook in hooks["hooks"]:
        if hook["trustStatus"] != "trusted":
            yield p.Complaint(f"the hook {hook['key']} is {hook['trustStatus']}, so it is skipped")
    # Only a thread has the project's servers.
    thread = (yield from _ask("thread/start", cwd=str(site.project)))["thread"]["id"]
    for server in (yield from _ask("mcpServerStatus/list", threadId=thread))["data"]:
        if server["tools"]:
            yield p.Listed("mcp", server["name"])


PROBE = p.Probe(
    program="codex",
    prepare=prepare,
    converse=converse,
    spell=spell,
    server_tool=_server_tool,
    survey=survey,
    batch=150,
    batch_characters=400_000,
)
