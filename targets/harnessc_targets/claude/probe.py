"""How to run Claude Code offline, and where it shows what it loaded."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harnessc_targets.claude import inspection
from harnessc_targets.spec import probe as p

ALLOWED = "Agent,Bash,Edit,Glob,Grep,LSP,Read,Skill,Write"
LOADER_WARNING = re.compile(r"unknown keys?\b|Failed to (load|parse)|YAML frontmatter", re.IGNORECASE)
SAME_NAME = "Agent Bash Edit Glob Grep NotebookEdit Read Skill WebFetch WebSearch Write"
CALLS: p.Calls = {
    p.Shell: ("Bash", {"command": "{command}"}),
    p.Read: ("Read", {"file_path": "{path}"}),
    p.Write: ("Write", {"file_path": "{path}", "content": "{content}"}),
    p.Edit: ("Edit", {"file_path": "{path}", "old_string": "{old}", "new_string": "{new}"}),
    p.Grep: ("Grep", {"pattern": "{pattern}", "path": "{path}"}),
    p.Hover: ("LSP", {"operation": "hover", "filePath": "{path}", "line": 1, "character": 1}),
    p.UseSkill: ("Skill", {"skill": "{name}"}),
    p.Delegate: ("Agent", p.TASK | {"run_in_background": False}),
}


def environment(site: p.Site) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": site.url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_AUTO_COMPACT": "1",
    }


def prepare(site: p.Site) -> p.Steps:
    yield p.Merge(site.home / ".claude.json", {"projects": {str(site.project): {"hasTrustDialogAccepted": True}}})


def _log(site: p.Site) -> Path:
    return site.home / "claude-debug.log"


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    permissions = ["--permission-mode", "dontAsk", "--allowedTools", ALLOWED]
    yield p.Put(_log(site), "")
    yield p.Open(["claude", "-p", *inspection.plugin_flags(site), *streams, *permissions, "--debug-file", _log(site)])
    yield inspection.ask("initialize")
    yield from p.streamed(prompts)


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    records = output.records
    started = next(record for record in records if record.get("subtype") == "init")
    parsed = next(record for record in records if record.get("type") == "control_response")["response"]["response"]
    for agent in parsed["agents"]:
        yield p.Listed("agent", agent["name"], agent["description"])
    plugins = "|".join(re.escape(plugin["name"]) for plugin in started["plugins"])
    for command in parsed["commands"]:
        # Skills and commands are one mechanism. The list adds where each came from to its description.
        description = re.sub(rf"^\(({plugins})\) | \((project|user)\)$", "", command["description"])
        for name in (command["name"], *command.get("aliases", ())):
            yield p.Listed("command", name, description)
            yield p.Listed("skill", name, description)
    # A skill with no slash command shows only in the model's list, which drops descriptions when it is full.
    for name, description in re.findall(r"^- ([\w:.-]+?)(?:: (.*))?$", request.text, re.MULTILINE):
        if "(Tools: " not in description:  # The list of agents has the same form.
            yield p.Listed("skill", name, description.removesuffix("…") or None, cut=description.endswith("…"))
    for server in started["mcp_servers"]:
        if server["status"] == "connected":
            yield p.Listed("mcp", server["name"].rpartition(":")[2])
    for error in started.get("plugin_errors", ()):
        yield p.Complaint(json.dumps(error))
    for line in _log(site).read_text("utf-8", "replace").splitlines():
        if LOADER_WARNING.search(line) and "hookSpecificOutput" not in line:  # That is the text of a rule.
            yield p.Complaint(line.partition(" ")[2])


def _prepare_to_inspect(site: p.Site) -> p.Steps:
    yield from prepare(site)
    yield from inspection.prepare(site)


def _converse_and_ask(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    yield from converse(site, prompts)
    for question in inspection.QUESTIONS:
        yield inspection.ask(question)


_PLAIN = p.Probe(
    program="claude",
    environment=environment,
    prepare=prepare,
    converse=converse,
    spell=p.by_table(CALLS),
    server_tool=p.tool_named("mcp__{server}__{tool}"),
    survey=survey,
    tools={name: (name,) for name in SAME_NAME.split()} | {"DeferredToolPlaceholder": ()},
    batch=100,
    batch_characters=400_000,
)
PROBE = replace(
    _PLAIN,
    inspector=replace(
        _PLAIN,
        environment=lambda site: environment(site) | inspection.ENVIRONMENT,
        prepare=_prepare_to_inspect,
        converse=_converse_and_ask,
        survey=inspection.survey,
    ),
)
