"""How to run OpenCode offline. `opencode run` takes one prompt a start, so the probe speaks ACP, as editors do."""

import html
import json
import re
from collections.abc import Generator, Sequence

from harnessc_targets.spec import probe as p

SKILL = re.compile(r"<name>(.*?)</name>\s*<description>(.*?)</description>\s*<location>(.*?)</location>", re.DOTALL)
LOADER_WARNING = re.compile(r'level=(WARN|ERROR) \S+ message="[^"]*(skill|plugin|config|agent|command)', re.I)
EDITING = ("Write", "Edit")
CALLS: p.Calls = {
    p.Shell: ("bash", {"command": "{command}", "description": "Verify"}),
    p.Read: ("read", {"filePath": "{path}"}),
    p.Write: ("write", {"filePath": "{path}", "content": "{content}"}),
    p.Edit: ("edit", {"filePath": "{path}", "oldString": "{old}", "newString": "{new}"}),
    p.Grep: ("grep", {"pattern": "{pattern}", "path": "{path}"}),
    p.UseSkill: ("skill", {"name": "{name}"}),
    p.Delegate: ("task", p.TASK),
}


def environment(site: p.Site) -> dict[str, str]:
    options = {"baseURL": f"{site.url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    config = {"model": "mock/m", "enabled_providers": ["mock"], "provider": {"mock": provider}, "snapshot": False}
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "AUTOCOMPACT")
    return {
        **({"OPENCODE_CONFIG_DIR": str(site.bundle)} if site.layout == "bundle" else {}),
        **{f"OPENCODE_DISABLE_{switch}": "1" for switch in switches},
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "npm_config_offline": "true",  # With a plugin, it would wait a minute for a package that ours does not need.
    }


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    yield p.Open(["opencode", "acp", "--print-logs", "--log-level", "WARN"])
    yield from _call("start", "initialize", {"protocolVersion": 1, "clientCapabilities": {}})
    session = yield from _call("session", "session/new", {"cwd": str(site.project), "mcpServers": []})
    for number, prompt in enumerate(prompts):
        parameters = {"sessionId": session.get("sessionId"), "prompt": [{"type": "text", "text": str(prompt)}]}
        yield from _call(f"prompt-{number}", "session/prompt", parameters)


def _call(name: str, method: str, parameters: p.Json) -> Generator[p.Step, p.Output, p.Json]:
    """Waits for the result, and on the way refuses whatever would need the user's permission."""
    message = {"id": name, "method": method, "params": parameters}
    while True:
        output = yield p.Send({"jsonrpc": "2.0", **message}, until=lambda record: "id" in record)
        last = output.records[-1]
        if "method" not in last:
            return last.get("result") or {}
        message = {"id": last["id"], "result": {"outcome": {"outcome": "cancelled"}}}


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    task = request.tools["task"].description if "task" in request.tools else ""
    agents = task.rpartition("Available agent types")[2]
    for name, description in re.findall(r"^- ([\w/-]+): (.*?)(?=^- [\w/-]+: |\Z)", agents, re.MULTILINE | re.DOTALL):
        yield p.Listed("agent", name, description)
    for name, description, path in SKILL.findall(request.system):
        yield p.Listed("skill", name, description, path=html.unescape(path))
    for record in output.records:
        for command in record.get("params", {}).get("update", {}).get("availableCommands", ()):
            # Skills are in this list too, and one that is hidden from the model is in no other.
            yield p.Listed("command", command["name"], command["description"])
            yield p.Listed("skill", command["name"], command["description"])
    for line in output.stderr.splitlines():
        if LOADER_WARNING.search(line):
            yield p.Complaint(line[line.index("level=") :])


PROBE = p.Probe(
    program="opencode",
    environment=environment,
    converse=converse,
    spell=p.by_table(CALLS),
    server_tool=p.tool_named("{server}_{tool}"),
    survey=survey,
    tools={
        **dict.fromkeys(("write", "edit", "apply_patch"), EDITING),
        **dict.fromkeys(("read", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"), ("Read",)),
        "bash": ("Bash",),
        "grep": ("Grep",),
        "glob": ("Glob",),
        "webfetch": ("WebFetch",),
        "websearch": ("WebSearch",),
        "task": ("Agent",),
        "skill": ("Skill",),
        "todowrite": ("TodoWrite",),
    },
    batch=50,  # A call takes about 0.4 s of processor time, and a start has a time limit.
    batch_characters=400_000,
)
