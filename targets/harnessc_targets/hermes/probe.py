"""How to run Hermes offline, and where it shows what it loaded."""

import re
from collections.abc import Sequence

from harnessc_targets import probe as p


def environment(site: p.Site) -> dict[str, str]:
    return {}


def prepare(site: p.Site) -> p.Steps:
    model = {"provider": "custom", "base_url": f"{site.url}/v1", "default": "mock", "api_key": "dummy"}
    settings = {
        "model": model | {"context_length": 1_000_000},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},  # Both download programs.
    }
    yield p.Merge(site.home / ".hermes/config.yaml", settings)


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    for prompt in prompts:
        yield p.Run(["hermes", "--accept-hooks", "--oneshot", str(prompt)])


def spell(action: p.Action, request: p.Request) -> list[p.ToolCall]:
    match action:
        case p.Shell(command):
            return [p.ToolCall("terminal", {"command": command})]
        case p.Read(path):
            return [p.ToolCall("read_file", {"path": path})]
        case p.Write(path, content):
            return [p.ToolCall("write_file", {"path": path, "content": content})]
        case p.Edit(path, old, new):
            return [p.ToolCall("patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new})]
        case p.Search(pattern, path):
            return [p.ToolCall("search_files", {"pattern": pattern, "path": path})]
        case p.UseSkill(name):
            return [p.ToolCall("skill_view", {"name": name})]
    return []


def survey(site: p.Site, request: p.Request, output: p.Output) -> p.Survey:
    yield from ()


PROBE = p.Probe(
    program="hermes",
    environment=environment,
    prepare=prepare,
    converse=converse,
    spell=spell,
    survey=survey,
)
