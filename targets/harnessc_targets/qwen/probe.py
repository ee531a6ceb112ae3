"""How to run Qwen Code offline, and where it shows what it loaded."""

import html
import re
from collections.abc import Sequence

from harnessc_targets.qwen.dialect import TOOLS
from harnessc_targets.spec import probe as p

SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "memory": {"enableManagedAutoMemory": False},
}
LISTED = re.compile(r"<skill>\n<name>\n(.*?)\n</name>\n<description>\n(.*?)\n</description>\n(<location>)?", re.DOTALL)
LOADER_WARNING = re.compile(r"Failed to (load|import|parse)|Skipping|Invalid|[Cc]onflict")
CALLS: p.Calls = {
    p.Shell: ("run_shell_command", {"command": "{command}"}),
    p.Read: ("read_file", {"file_path": "{path}"}),
    p.Write: ("write_file", {"file_path": "{path}", "content": "{content}"}),
    p.Edit: ("edit", {"file_path": "{path}", "old_string": "{old}", "new_string": "{new}"}),
    p.Grep: ("grep_search", {"pattern": "{pattern}", "path": "{path}"}),
    p.UseSkill: ("skill", {"skill": "{name}"}),
    p.Delegate: ("agent", p.TASK | {"run_in_background": False}),
}


def environment(site: p.Site) -> dict[str, str]:
    return {
        "OPENAI_BASE_URL": f"{site.url}/v1",
        "OPENAI_API_KEY": "dummy",
        "OPENAI_MODEL": "mock",
        "QWEN_CODE_NO_RELAUNCH": "true",
        "QWEN_CODE_SUPPRESS_YOLO_WARNING": "1",
    }


def prepare(site: p.Site) -> p.Steps:
    yield p.Merge(site.home / ".qwen/settings.json", SETTINGS)
    if site.layout == "bundle":
        yield p.Run(["qwen", "extensions", "install", site.bundle, "--consent"])


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    streams = ["--input-format", "stream-json", "--output-format", "stream-json"]
    yield p.Open(["qwen", "--auth-type", "openai", "--yolo", *streams])
    yield from p.streamed(prompts)


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    started = next(record for record in output.records if record.get("subtype") == "init")
    for name in started["slash_commands"]:  # Skills and commands alike, with those that are hidden from the model.
        yield from (p.Listed("command", name), p.Listed("skill", name))
    for name, text, is_skill in LISTED.findall(request.text):
        # The list adds where each came from to its description.
        description = re.sub(rf"^\[{re.escape(site.pack)}\] | \((extension|project|user)\)$", "", html.unescape(text))
        yield p.Listed("skill" if is_skill else "command", name, description)
    agents = request.tools["agent"].description
    for name in started["agents"]:
        shown = re.search(rf"^- \*\*{re.escape(name)}\*\*: (.*?)(?=\n- \*\*|\n\nWhen using)", agents, re.M | re.S)
        yield p.Listed("agent", name, shown and shown[1])
    for server in started["mcp_servers"]:
        if server["status"] == "connected":
            yield p.Listed("mcp", server["name"])
    for line in output.stderr.splitlines():
        if LOADER_WARNING.search(line):
            yield p.Complaint(line)


PROBE = p.Probe(
    program="qwen",
    environment=environment,
    prepare=prepare,
    converse=converse,
    spell=p.by_table(CALLS),
    server_tool=p.tool_named("mcp__{server}__{tool}"),
    survey=survey,
    tools={native: (grant,) for native, grant in TOOLS.items()},
)
