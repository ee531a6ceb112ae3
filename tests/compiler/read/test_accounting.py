import json
import random

import pytest

from tests.support import document, make_pack, run

ASSET = document()
PLUGIN, PROJECT = {"commands/go.md": ASSET}, {".claude/commands/go.md": ASSET}


@pytest.mark.parametrize(
    ("pack", "path", "code", "reported"),
    [
        (PLUGIN, "agents/README.md", "skipped-source", ""),
        (PLUGIN, "agents/.draft.md", "skipped-source", ""),
        (PLUGIN, "agents/x.md.txt", "skipped-source", ""),
        (PLUGIN, "agents/x.yaml", "skipped-source", ""),
        (PLUGIN, "skills/.s/SKILL.md", "skipped-source", "skills/.s"),
        (PLUGIN, "skills/s/SKILL.md.txt", "skipped-source", "skills/s"),
        (PLUGIN, "skills/s/skill.md", "near-miss", ""),
        (PLUGIN, "Agents/x.md", "near-miss", "Agents"),
        (PLUGIN, "agent/x.md", "near-miss", "agent"),
        (PLUGIN, "skill/s/SKILL.md", "near-miss", "skill"),
        (PLUGIN, ".claude-plugin/agents/x.md", "near-miss", ".claude-plugin/agents"),
        (PLUGIN, ".claude-plugin/Plugin.json", "near-miss", ""),
        (PLUGIN, "hooks.json", "near-miss", ""),
        (PLUGIN, "mcp.json", "near-miss", ""),
        (PROJECT, ".claude/rules/README.md", "skipped-source", ""),
        (PROJECT, "CLAUDE.local.md", "skipped-source", ""),
        (PROJECT, "claude.md", "near-miss", ""),
        (PROJECT, ".claude/hooks/hooks.json", "near-miss", ""),
    ],
)
def test_a_stray_or_a_near_miss_is_reported(read_files, pack, path, code, reported):
    assert read_files(pack | {path: ASSET}).found == [(code, reported or path, 1)]


def test_a_pack_yml_is_read_and_reported(read_files):
    result = read_files(PLUGIN | {"pack.yml": "name: kit"})
    assert (result.pack.name, result.found) == ("kit", [("near-miss", "pack.yml", 1)])


@pytest.mark.parametrize(
    "files",
    [
        {"commands/run.md": document(body="Run `lib/tool.py`.\n"), "commands/lib/tool.py": ""},
        {"skills/s/SKILL.md": document(body="Read ../_shared/tone.md.\n"), "skills/_shared/tone.md": ""},
        {"commands/go.toml": "", "commands/go.md.tmpl": ""},
        {"agent/main.go": "", "agent/README.md": "", "rules/lint.yaml": ""},
        {"mcp.json": "{}", ".cursor-plugin/plugin.json": "{}"},
        {"skills/group/s/SKILL.md": ASSET, ".claude-plugin/plugin.json": '{"skills": "./skills/group"}'},
        {"agent/x.md": ASSET, ".claude-plugin/plugin.json": '{"agents": "./agent/x.md"}'},
        {"skills/s/SKILL.md": ASSET, "skills/s/.venv/pyvenv.cfg": ""},
    ],
)
def test_what_is_built_or_used_or_for_another_tool_is_not_reported(read_files, files):
    assert read_files(PLUGIN | files).found == []


@pytest.mark.parametrize("link", ["skills/s/data", "skills/t", "commands/c.md", ".mcp.json"])
def test_a_symlink_that_leads_nowhere_is_skipped(tmp_path, read_folder, link):
    (make_pack(tmp_path, PLUGIN | {"skills/s/SKILL.md": ASSET}) / link).symlink_to("missing")
    result = read_folder(tmp_path)
    assert (result.names, result.found) == (["skill:s", "command:go"], [("skipped-source", link, 1)])


def test_a_pack_yaml_that_leads_nowhere_is_an_error(tmp_path, read_folder):
    (make_pack(tmp_path, PLUGIN) / "pack.yaml").symlink_to("missing")
    assert read_folder(tmp_path).codes == ["unreadable-file"]


@pytest.mark.parametrize(
    ("paths", "reported"),
    [
        (["a.txt", "A.txt"], "a.txt"),
        (["Ref/a", "Ref/b", "ref/a", "ref/b"], "ref"),
        (["caf\xe9", "cafe\u0301"], "caf\xe9"),
        (["aux.md", "auxiliary.md"], "aux.md"),
        (["a:b"], "a:b"),
        (["end./a"], "end."),
    ],
)
def test_a_name_that_ships_must_work_on_every_system(tmp_path, paths, reported):
    make_pack(tmp_path, {f"{top}/{path}": "" for path in paths for top in ("skills/s", "docs")})
    make_pack(tmp_path, {"skills/s/SKILL.md": ASSET})
    found = json.loads(run("check", tmp_path, "--target", "cursor", "--format", "json").stdout)["diagnostics"]
    assert [(each["code"], each["path"]) for each in found] == [("unportable-name", f"skills/s/{reported}")]


FILE_FORMS = "{}.md {}.MD .{}.md {}.md.txt {}.mdc {}/README.md {}/a.md .{}/a.md {}/SKILL.md {}/a/SKILL.md".split()
HANDLERS = [{"type": "command", "command": "x"}, {"type": "prompt", "prompt": "x"}, {"type": "novel"}, {}]
SERVERS = [{"command": "x"}, {"type": "http", "url": "https://example.com"}, {"type": "http", "url": ""}, {}]


def generated(chance, base):
    """Every file name and added key is used once, so that a search for it needs no knowledge of the reader."""
    words = (f"w{number}x" for number in range(1000))

    def odd(mapping):
        return mapping | {next(words): "x" for _ in range(chance.randrange(2))}

    def some(make):
        return [make() for _ in range(chance.randrange(1, 4))]

    files = {}
    for folder in ("agents", "commands", "skills", "rules"):
        forms = [form for form in FILE_FORMS if folder != "rules" or base or "README" not in form]
        forms = [form for form in forms if folder != "skills" or not ("README" in form or form[0] == ".")]
        forms += ["{}.json", "{}/a.py"] if folder in ("agents", "commands") else []
        for form in some(lambda forms=forms: chance.choice(forms)):
            files[f"{base}{folder}/{form.format(next(words))}"] = document(**odd({}))
    events = some(lambda: chance.choice(["PreToolUse", "Stop", next(words)]))
    hooks = {e: some(lambda: odd({"hooks": some(lambda: odd(chance.choice(HANDLERS)))})) for e in events}
    files[f"{base}settings.json" if base else "hooks/hooks.json"] = json.dumps(odd({"hooks": hooks}), indent=1)
    servers = dict(some(lambda: (next(words), odd(chance.choice(SERVERS)))))
    return files | {".mcp.json": json.dumps(odd({"mcpServers": servers}), indent=1)}


def lines_around(lines, number):
    """The numbers of a JSON key's line, and of the lines that open what holds it, short of the event or the file."""
    margin = len(lines[number]) - len(lines[number].lstrip())
    around = {number + 1}
    for above in range(number - 1, 0, -1):
        if (own := len(lines[above]) - len(lines[above].lstrip())) < margin:
            margin = own
            around |= {above + 1} if own > 2 or lines[above].lstrip().startswith('"w') else set()
    return around


@pytest.mark.parametrize("base", ["", ".claude/"])
@pytest.mark.parametrize("seed", range(40))
def test_every_file_and_key_is_in_the_ir_or_reported(read_files, seed, base):
    files = generated(random.Random(seed), base)
    result = read_files(files)
    in_the_ir, reported = repr(result.pack), {(path, line) for _, path, line in result.found}
    skipped = {path for code, path, _ in result.found if code == "skipped-source"}
    for path, text in files.items():
        lines = text.split("\n")
        added = [(number, line.split(":")[0].strip(' "')) for number, line in enumerate(lines)]
        added = [(number, key) for number, key in added if key.startswith("w")]
        if path.endswith(("hooks.json", "settings.json", ".mcp.json")):
            for number, key in added:
                is_reported = any((path, line) in reported for line in lines_around(lines, number))
                assert f"'{key}'" in in_the_ir or is_reported or is_in_a_faulty_group(lines, number, path, result), key
        elif f"path='{path}'" in in_the_ir:
            assert all(f"key='{key}'" in in_the_ir for _, key in added), path
            assert not any(f"{path}/".startswith(f"{each}/") for each in skipped), path
        else:
            assert any(f"{path}/".startswith(f"{each}/") for each in skipped), path


def is_in_a_faulty_group(lines, number, path, result):
    """A group is left out whole if none of its handlers is sound, or if it is a guard and one is not."""
    edges = [index for index, line in enumerate(lines) if line.rstrip(",") in ("   {", "   }")]
    start = max((index for index in edges if index < number and "{" in lines[index]), default=None)
    end = next((index for index in edges if start is not None and index > start), 0)
    faults = (line for code, at, line in result.found if at == path and code in ("invalid-value", "skipped-source"))
    return number < end and any(start < line <= end for line in faults)


DECLARED = {
    "version": "1.2.3",
    "keywords": ["a"],
    "category": "a",
    "dependencies": ["other"],
    "lspServers": {"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}},
    "outputStyles": "./styles",
    "userConfig": {"level": {"type": "string", "title": "Level", "description": "How much."}},
}


@pytest.mark.parametrize("seed", range(20))
def test_every_key_of_a_manifest_or_an_entry_is_in_the_ir_or_reported(read_files, seed):
    chance = random.Random(seed)
    own, entry = (
        dict(chance.sample(sorted(DECLARED.items()), chance.randrange(4))) | {f"{word}{seed}": "x"}
        for word in ("own", "listed")
    )
    files = {"kit/commands/go.md": ASSET, "kit/styles/plain.md": ASSET}
    files |= {"kit/.claude-plugin/plugin.json": json.dumps({"name": "kit"} | own)} if seed % 4 else {}
    plugins = [{"name": "kit", "source": "./kit"} | entry]
    result = read_files(files | {".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": plugins})})
    carried = {field.key for field in (*result.pack.plugin.manifest, *result.pack.plugin.listing)}
    reported = " ".join(found.message for found in result.diagnostics)
    assert [key for key in (own if seed % 4 else {}) | entry if key not in carried and key not in reported] == []


@pytest.mark.parametrize("base", ["", ".claude/"])
@pytest.mark.parametrize("name", ["skill.md", "Skill.md"])
def test_a_command_named_skill_makes_its_folder_one_command_and_the_others_are_reported(read_files, base, name):
    files = {
        f"{base}commands/{path}": document(body="See agent.md.") for path in (f"meta/{name}", "meta/agent.md", "go.md")
    }
    result = read_files(files)
    assert sorted(result.names) == ["command:go", "command:meta"]
    (warning,) = result.diagnostics
    assert warning.location.path == f"{base}commands/meta/agent.md" and f"meta/{name}" in warning.message


def test_a_command_named_skill_that_a_manifest_lists_hides_nothing(read_files):
    manifest = json.dumps({"name": "demo", "commands": ["./commands/skill.md", "./commands/go.md"]})
    result = read_files(PLUGIN | {"commands/skill.md": ASSET, ".claude-plugin/plugin.json": manifest})
    assert (sorted(result.names), result.codes) == (["command:go", "command:skill"], [])


@pytest.mark.parametrize("place", ["./commands/", "./commands/meta"])
def test_a_hidden_command_in_a_folder_that_the_manifest_lists_is_not_called_unlisted(read_files, place):
    files = dict.fromkeys(["commands/meta/skill.md", "commands/meta/agent.md"], ASSET)
    result = read_files(files | {".claude-plugin/plugin.json": json.dumps({"name": "demo", "commands": place})})
    (warning,) = result.diagnostics
    assert "takes 'commands/meta/skill.md' for a SKILL.md" in warning.message
