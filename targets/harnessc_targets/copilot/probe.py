"""How to run Copilot CLI offline, and where it shows what it loaded."""

import html
import json
import re
from collections.abc import Sequence

from harnessc_targets.spec import probe as p

SKILL = re.compile(r"<name>([^<]*)</name>\s*<description>([^<]*)</description>")
NAMES_ONLY = re.compile(r"^Additional skills available \(invoke by name\): (.*)", re.MULTILINE)
LOADED = "session.custom_agents_updated"
TASK = {"name": "verify", "agent_type": "{agent}", "description": "Verify", "prompt": "{prompt}", "mode": "sync"}
CALLS: p.Calls = {
    p.Shell: ("bash", {"command": "{command}", "description": "Verify"}),
    p.Read: ("view", {"path": "{path}"}),
    p.Write: ("create", {"path": "{path}", "file_text": "{content}"}),
    p.Edit: ("edit", {"path": "{path}", "old_str": "{old}", "new_str": "{new}"}),
    p.Grep: ("grep", {"pattern": "{pattern}", "paths": "{path}"}),
    p.UseSkill: ("skill", {"skill": "{name}"}),
    p.Delegate: ("task", TASK),
}


def environment(site: p.Site) -> dict[str, str]:
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": "mock",
        "COPILOT_PROVIDER_BASE_URL": f"{site.url}/v1",
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "1000000",
        "COPILOT_ALLOW_ALL": "true",  # Also trusts the folder. Without that its hooks and servers are skipped.
    }


def _copilot(site: p.Site, *arguments: str) -> list[str]:
    return ["copilot", *(["--plugin-dir", str(site.bundle)] if site.layout == "bundle" else []), *arguments]


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    """`-p` expands no command, and the editor protocol does not bring in a scoped rule, so each has its turn."""
    if len(prompts) == 1 and isinstance(prompts[0], str):
        yield p.Run(_copilot(site, "-p", prompts[0], "--allow-all", "--output-format", "json"))
        return
    yield p.Open(_copilot(site, "--acp", "--allow-all"))
    yield _call(0, "initialize", protocolVersion=1, clientCapabilities={})
    answer = (yield _call(1, "session/new", cwd=str(site.project), mcpServers=[])).records[-1]
    if "error" in answer:
        raise p.HarnessError(answer["error"].get("message"))
    for number, prompt in enumerate(prompts, 2):
        is_packaged = isinstance(prompt, p.SlashCommand) and site.layout == "bundle"
        text = f"/{site.pack}:{str(prompt)[1:]}" if is_packaged else str(prompt)
        said = [{"type": "text", "text": text}]
        yield _call(number, "session/prompt", sessionId=answer["result"]["sessionId"], prompt=said)


def _call(number: int, method: str, **params: object) -> p.Send:
    message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    return p.Send(message, until=lambda record: record.get("id") == number and "method" not in record)


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    task = request.tools["task"]
    for name in task.schema["properties"]["agent_type"]["enum"]:
        entry = re.search(
            rf"^- \*\*{re.escape(name)}\*\*: (.*?)(?=\n+- \*\*[\w:-]+\*\*: |\Z)", task.description, re.M | re.S
        )
        yield p.Listed("agent", name, entry and entry[1])
    # The model's list has room for only so many descriptions, and leaves out the skills that a person starts.
    shown = dict.fromkeys(name for names in NAMES_ONLY.findall(request.text) for name in names.split(", "))
    shown |= {name: html.unescape(description) for name, description in SKILL.findall(request.text)}
    listed = yield p.Run(_copilot(site, "skill", "list", "--json"))
    for skill in json.loads(listed.stdout):
        yield p.Listed("skill", skill["name"], shown.get(skill["name"], skill["description"]))
    yield from (p.Complaint(line.strip(" •")) for line in listed.stderr.splitlines() if "•" in line)
    for record in output.records:
        data = record.get("data", {})
        if record.get("type") == LOADED:
            yield from (p.Complaint(str(fault)) for fault in data["warnings"] + data["errors"])
        elif record.get("type") in ("session.warning", "session.error"):
            yield p.Complaint(data["message"])


PROBE = p.Probe(
    program="copilot",
    environment=environment,
    converse=converse,
    typed_prefix="{pack}:",
    spell=p.by_table(CALLS),
    server_tool=p.tool_named("{server}-{tool}"),
    survey=survey,
    tools={
        **dict.fromkeys(["bash", "read_bash", "stop_bash", "list_bash"], ("Bash",)),
        **dict.fromkeys(["task", "read_agent", "list_agents", "write_agent"], ("Agent",)),
        "view": ("Read",),
        "grep": ("Grep",),
        "glob": ("Glob", "LS"),
        "create": ("Write", "Edit"),
        "edit": ("Edit",),
        "skill": ("Skill",),
    },
    batch=100,
    batch_characters=400_000,
)
