"""How to run Hermes offline, and where it shows what it loaded."""

import re
from collections.abc import Sequence

from ruamel.yaml import YAML

from harnessc_targets.hermes import BUNDLE_FOLDER, PROJECT_VARIABLE
from harnessc_targets.spec import probe as p

SETTINGS = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},  # Both download programs.
    "model_catalog": {"enabled": False},
    "agent": {"max_turns": 1_000},
    # Each of these starts a conversation of its own with the model.
    "auxiliary": {"title_generation": {"enabled": False}},
    "skills": {"creation_nudge_interval": 0},
    "memory": {"nudge_interval": 0},
    "curator": {"enabled": False},
}
# Only the interactive prompt expands a command. It quits at the end of its input, which this pipe never reaches.
TYPED = 'f="$(mktemp -d)/keys" && mkfifo "$f" && exec 3<>"$f" && cat >&3 && exec hermes --accept-hooks --yolo <&3'
LOADER_WARNING = re.compile(r" (?:WARNING|ERROR) (?:\S+ )?agent\.(?:shell_hooks|skill_\w+|prompt_builder): (.*)")
CALLS: p.Calls = {
    p.Shell: ("terminal", {"command": "{command}"}),
    p.Read: ("read_file", {"path": "{path}"}),
    p.Write: ("write_file", {"path": "{path}", "content": "{content}"}),
    p.Edit: ("patch", {"mode": "replace", "path": "{path}", "old_string": "{old}", "new_string": "{new}"}),
    p.Grep: ("search_files", {"pattern": "{pattern}", "path": "{path}"}),
    p.UseSkill: ("skill_view", {"name": "{name}"}),
}


def environment(site: p.Site) -> dict[str, str]:
    # No setting stops its check for updates, so that goes to the scripted model, which refuses it.
    return {PROJECT_VARIABLE: str(site.project), "HTTPS_PROXY": site.url, "NO_PROXY": "127.0.0.1"}


def prepare(site: p.Site) -> p.Steps:
    """Also takes the steps that the bundle and a project install leave to the user."""
    config = site.home / ".hermes/config.yaml"
    if site.layout == "bundle":
        yield p.Copy(site.bundle, config.with_name(BUNDLE_FOLDER.format(pack=site.pack)))
    hooks: p.Json = {}
    for fragment in (*site.bundle.glob("config.yaml"), *site.project.glob(".hermes/harnessc/*/config.yaml")):
        data = YAML(typ="safe", pure=True).load(fragment)
        for key, value in data.get("hooks", {}).items():  # Each pack adds to the lists.
            hooks[key] = hooks.get(key, []) + value if isinstance(value, list) else value
        yield p.Merge(config, data | ({"hooks": hooks} if hooks else {}))
    model = {"provider": "custom", "base_url": f"{site.url}/v1", "default": "mock", "api_key": "dummy"}
    yield p.Merge(config, {"model": model | {"context_length": 1_000_000}, **SETTINGS})


def converse(site: p.Site, prompts: Sequence[p.Prompt]) -> p.Steps:
    # An expanded command goes to the back of the queue, so the exit is sent there too.
    yield p.Run(["sh", "-c", TYPED], stdin="".join(f"{line}\r" for line in (*prompts, "/queue /exit")))


def survey(site: p.Site, request: p.ModelRequest, output: p.Output) -> p.Survey:
    index = request.system.partition("<available_skills>")[2].partition("</available_skills>")[0]
    for name, description in re.findall(r"^    - ([^\s:]+)(?:: (.*))?$", index, re.MULTILINE):
        is_cut = description.endswith("...")
        yield p.Listed("skill", name, description.removesuffix("...") or None, cut=is_cut)
    for log in site.home.glob(".hermes/logs/errors.log"):
        yield from map(p.Complaint, LOADER_WARNING.findall(log.read_text("utf-8", "replace")))


PROBE = p.Probe(
    program="hermes",
    environment=environment,
    prepare=prepare,
    converse=converse,
    spell=p.by_table(CALLS),
    server_tool=p.tool_named("mcp__{server}__{tool}", dash="_"),
    survey=survey,
)
