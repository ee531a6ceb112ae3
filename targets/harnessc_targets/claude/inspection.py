"""How to have Claude Code say all that it loaded from a plugin or a project."""

import json
import re
import shlex
from collections.abc import Generator, Iterator

from harnessc_ir.tools import TOOL_ALIASES
from harnessc_targets.spec import probe as p

QUESTIONS = ("mcp_status", "get_hooks_listing")
ENVIRONMENT = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10000000"}  # So that no description is dropped for lack of room.
_ORIGIN = re.compile(r" \((project|user)\)\Z")
_ENTRY = re.compile(r"^- (\S+?)(?:: (.*))?$", re.MULTILINE)
_TOOLS = re.compile(r"\(Tools: (.*)\)$", re.MULTILINE)


def plugin_flags(site: p.Site) -> list[str]:
    return ["--plugin-dir", str(site.bundle)] if site.layout == "bundle" and not site.entry else []


def ask(subtype: str) -> p.Send:
    request = {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype}}
    return p.Send(request, until=lambda record: record.get("type") == "control_response")


def prepare(site: p.Site) -> p.Steps:
    """A hook is not started until the options that it names have been saved, even those with a default."""
    yield p.Merge(site.home / ".claude/settings.json", {"disableSkillShellExecution": True})
    if site.entry:
        yield p.Run(["claude", "plugin", "marketplace", "add", site.bundle])
        yield p.Run(["claude", "plugin", "install", "--", site.entry])
    if site.layout != "bundle":
        return
    listed = yield p.Run(["claude", *plugin_flags(site), "plugin", "list", "--json"])
    for plugin in json.loads(listed.stdout):
        if plugin.get("hasUserConfig") and not plugin["id"].endswith("@builtin"):
            options = yield from _options(site, plugin["id"])
            values = {name: _value(site, name, option) for name, option in options.items()}
            yield p.Run(_configure(site, "--values-stdin", plugin["id"]), json.dumps(values), check=False)


def _configure(site: p.Site, flag: str, plugin: str) -> list[str]:
    return ["claude", *plugin_flags(site), "plugin", "configure", flag, "--", plugin]


def _options(site: p.Site, plugin: str) -> Generator[p.Run, p.Output, p.Json]:
    output = yield p.Run(_configure(site, "--json", plugin), check=False)
    return {} if output.code else dict(json.loads(output.stdout).get("schema", {}))


def _installed_version(site: p.Site) -> Generator[p.Run, p.Output, str]:
    """A session shows only the manifest's version, but updates go by the entry's where the manifest has none."""
    if not site.entry:
        return ""
    listed = yield p.Run(["claude", "plugin", "list", "--json"])
    version = next((str(each["version"]) for each in json.loads(listed.stdout) if each["id"] == site.entry), "")
    return "" if version == "unknown" else version


def _value(site: p.Site, name: str, option: p.Json) -> str:
    by_type = {"number": str(option.get("min", 1)), "boolean": "true", "directory": site.project, "file": site.project}
    value = option.get("default") or by_type.get(option["type"]) or next(iter(option.get("options", ())), "")
    return json.dumps(value) if isinstance(value, bool) else str(value or f"harnessc-{name}")


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    records = output.records
    started = next(record for record in records if record.get("subtype") == "init")
    responses = (record["response"] for record in records if record.get("type") == "control_response")
    answers = {response["request_id"]: response["response"] for response in responses}
    for error in started.get("plugin_errors", ()):
        yield p.Complaint(str(error.get("message", error)))
    name = ""
    for plugin in (plugin for plugin in started["plugins"] if plugin["path"] != "builtin"):
        name = plugin["name"]
        version = plugin.get("version") or (yield from _installed_version(site))
        yield p.Reported("plugin", name, {"name": name, "version": version})
        for key, option in (yield from _options(site, plugin["source"])).items():
            yield p.Reported("option", key, {facet: json.dumps(value) for facet, value in option.items()})
    yield from _agents(answers["initialize"], request.text)
    yield from _skills(answers["initialize"], request.text, name)
    yield from (p.Reported("style", style) for style in answers["initialize"]["available_output_styles"])
    for server in answers["mcp_status"]["mcpServers"]:
        command = shlex.join(server.get("config", {}).get("args", ()))
        yield p.Reported("mcp", server["name"].removeprefix("plugin:"), command=command)
    for hook in answers["get_hooks_listing"]["hooks"]:
        yield p.Reported("hook", f"{hook['event']} {hook['matcher']}".strip(), command=hook["commandText"])


def _agents(loaded: p.Json, sent: str) -> Iterator[p.Reported]:
    for agent in loaded["agents"]:
        start = sent.find(f"\n- {agent['name']}: ")
        tools = _TOOLS.search(sent, start) if start >= 0 else None
        names = tools and re.sub(r"\w+", lambda word: TOOL_ALIASES.get(word[0], word[0]), tools[1])
        facets = {"description": agent["description"], "model": agent.get("model", ""), "tools": names}
        yield p.Reported("agent", agent["name"], {key: value.strip() for key, value in facets.items() if value})


def _skills(loaded: p.Json, sent: str, plugin: str) -> Iterator[p.Reported]:
    """Skills and commands are one mechanism. One that a person cannot type shows only in the model's list."""
    listing = sent.partition("available for use with the Skill tool")[2].partition("</system-reminder>")[0]
    offered = dict(_ENTRY.findall(listing))
    for command in loaded["commands"]:
        names = [command["name"], *command.get("aliases", ())]
        if command.get("source") == "workflow":
            yield p.Reported("workflow", command["name"])
        else:
            facets = {
                "description": _ORIGIN.sub("", command["description"]).removeprefix(f"({plugin}) ").strip(),
                "argument-hint": str(command.get("argumentHint") or ""),
                "offered to the model": "yes" if any(name in offered for name in names) else "no",
                "offered to the user": "yes",
            }
            yield p.Reported("skill", command["name"], facets)
    typed = {name for command in loaded["commands"] for name in (command["name"], *command.get("aliases", ()))}
    for name in (name for name in offered if name not in typed):
        facets = {"description": offered[name], "offered to the model": "yes", "offered to the user": "no"}
        yield p.Reported("skill", name, facets)
