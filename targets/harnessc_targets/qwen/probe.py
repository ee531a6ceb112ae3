"""How to run Qwen Code offline, and where it shows what it loaded."""

import re
from collections.abc import Sequence

from harnessc_targets import probe as p

SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "memory": {"enableManagedAutoMemory": False},
}


def environment(site: p.Site) -> dict[str, str]:
    return {"OPENAI_BASE_URL": f"{site.url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"}


def prepare(site: p.Site) -> p.Steps:
    yield p.Merge(site.home / ".qwen/settings.json", SETTINGS)
    if site.layout == "bundle":
        yield p.Copy(site.bundle, site.home / ".qwen/extensions" / site.pack)


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    streams = ["--input-format", "stream-json", "--output-format", "stream-json"]
    yield p.Open(["qwen", "--auth-type", "openai", "--yolo", *streams])
    for prompt in prompts:
        yield p.Send(
            {"type": "user", "message": {"role": "user", "content": str(prompt)}},
            until=lambda record: record.get("type") == "result",
        )


def spell(action: p.Action, request: p.Request) -> list[p.ToolCall]:
    match action:
        case p.Shell(command):
            return [p.ToolCall("run_shell_command", {"command": command})]
        case p.Read(path):
            return [p.ToolCall("read_file", {"file_path": path})]
        case p.Write(path, content):
            return [p.ToolCall("write_file", {"file_path": path, "content": content})]
        case p.Edit(path, old, new):
            return [p.ToolCall("edit", {"file_path": path, "old_string": old, "new_string": new})]
        case p.Search(pattern, path):
            return [p.ToolCall("grep_search", {"pattern": pattern, "path": path})]
        case p.UseSkill(name):
            return [p.ToolCall("skill", {"skill": name})]
        case p.Delegate(agent, _, prompt):
            task = {"subagent_type": agent, "description": "Verify", "prompt": prompt, "run_in_background": False}
            return [p.ToolCall("agent", task)]
    return []


def survey(site: p.Site, request: p.Request, output: p.Output) -> p.Survey:
    yield from ()


PROBE = p.Probe(
    program="qwen",
    environment=environment,
    prepare=prepare,
    converse=converse,
    spell=spell,
    survey=survey,
)
