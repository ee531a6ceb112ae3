"""How to run Gemini CLI offline, and where it shows what it loaded."""

import hashlib
import json
import re
from collections.abc import Sequence

from harnessc_targets.gemini.dialect import TOOLS
from harnessc_targets.spec import probe as p

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    # A script repeats itself, which Gemini would take for a loop and ask another model about.
    "model": {"disableLoopDetection": True},
}
# Without a model named, a routing model is asked first.
HEADLESS = ("gemini", "--model", "flash", "--yolo", "--prompt")
LOADER_WARNING = re.compile(
    r"Failed to (load|import|parse)|\[FileCommandLoader\]|Invalid hook|[Cc]onflict|was renamed|Skipping extension"
)
LISTED = re.compile(r"<(skill|subagent)>\s*<name>(.*?)</name>\s*<description>(.*?)</description>", re.DOTALL)
CALLS: p.Calls = {
    p.Shell: ("run_shell_command", {"command": "{command}"}),
    p.Read: ("read_file", {"file_path": "{path}"}),
    p.Write: ("write_file", {"file_path": "{path}", "content": "{content}"}),
    p.Edit: (
        "replace",
        {"file_path": "{path}", "old_string": "{old}", "new_string": "{new}", "instruction": "Replace the line."},
    ),
    p.Grep: ("grep_search", {"pattern": "{pattern}", "dir_path": "{path}"}),
    p.UseSkill: ("activate_skill", {"name": "{name}"}),
    p.Delegate: ("invoke_agent", {"agent_name": "{agent}", "prompt": "{prompt}"}),
}


def environment(site: p.Site) -> dict[str, str]:
    return {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": site.url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "NODE_COMPILE_CACHE": str(site.home / "node-cache"),  # Each command needs a start of its own.
    }


def prepare(site: p.Site) -> p.Steps:
    home = site.home / ".gemini"
    yield p.Merge(home / "settings.json", SETTINGS)
    if site.layout == "bundle":
        yield p.Run(["gemini", "extensions", "install", site.bundle, "--consent", "--skip-settings"])
    # A project's agent stays invisible until its content is acknowledged.
    agents = site.project.glob(".gemini/agents/*.md")
    hashes = {path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in agents}
    yield p.Put(home / "acknowledgments/agents.json", json.dumps({str(site.project): hashes}))


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    for prompt in prompts:
        yield p.Run([*HEADLESS, str(prompt)])


def spell(action: p.Action, request: p.ModelRequest) -> list[p.ToolCall]:
    if isinstance(action, p.Finish) and "complete_task" in request.tools:
        return [p.ToolCall("complete_task", {"result": "done"})]
    return p.by_table(CALLS)(action, request)


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    for tag, name, description in LISTED.findall(request.system):
        yield p.Listed("skill" if tag == "skill" else "agent", name, description)
    # This lists files. Any slash command also loads them all, and reports each one that does not parse.
    commands = yield p.Run([*HEADLESS, "/commands list"], check=False)  # It fails if there are none.
    for path in re.findall(r"^- (.+)\.toml$", commands.stdout, re.MULTILINE):
        yield p.Listed("command", path.replace("/", ":"))
    for line in f"{output.stderr}\n{commands.stderr}".splitlines():
        if LOADER_WARNING.search(line):
            yield p.Complaint(line)


PROBE = p.Probe(
    program="gemini",
    environment=environment,
    prepare=prepare,
    converse=converse,
    spell=spell,
    server_tool=p.tool_named("mcp_{server}_{tool}"),
    survey=survey,
    tools={native: (grant,) for native, grant in TOOLS.items()} | {"complete_task": ()},
)
