import json

import pytest
from ruamel.yaml import YAML

from harnessc.read import read
from harnessc.verify.reference.source_copy import copy_source
from harnessc.verify.sandbox.disarm import own_code
from harnessc.verify.sandbox.disarm_files import OwnCode, disarm_folder
from harnessc.verify.sandbox.inert_text import as_written, inert
from tests.compiler.verify.planted import planted
from tests.support import bundle_of, document, make_pack


def started(data):
    """Each program that a JSON document would start, or address that it would call."""
    if isinstance(data, dict):
        yield from (data[key] for key in ("command", "url", "headersHelper", "env", "modules") if key in data)
    for value in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from started(value)


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_every_program_that_is_left_is_a_witness(tmp_path):
    folder = make_pack(tmp_path / "planted", planted("/traces"))
    entry = json.loads((folder / ".claude-plugin/marketplace.json").read_text())["plugins"][0]
    documents = [disarm_folder(folder, entry).entry]
    files = files_of(folder)
    documents += (json.loads(text) for path, text in files.items() if path.endswith(".json"))
    programs = set(started(documents))
    assert {program for program in programs if "harnessc-fired-" not in program} == {"/bin/sh"}
    assert [path for path, text in files.items() if "touch" in text and not path.endswith((".json", ".md"))] == []
    assert [path for path, text in files.items() if "!" in text] == ["bin/tool"]
    assert not {"package.json", "start.sh", "skills/nested/.claude-plugin/plugin.json"} & files.keys()


@pytest.mark.parametrize(
    "declared",
    [
        {"mcpServers": "https://planted.invalid/server.mcpb"},
        {"mcpServers": ["./server.mcpb"]},
        {"hooks": "./hooks.md"},
        {"hooks": "./../outside.json"},
        {"dependencies": ["other"]},
        {"settings": {"statusLine": {"command": "own"}}},
        {"invented": {"command": "own"}},
    ],
    ids=json.dumps,
)
def test_what_cannot_have_a_witness_leaves_the_manifest(tmp_path, declared):
    manifest = ".claude-plugin/plugin.json"
    disarm_folder(make_pack(tmp_path, {manifest: json.dumps({"name": "kit", **declared}), "server.mcpb": "zip"}))
    assert files_of(tmp_path) == {manifest: '{"name": "kit"}'}


def test_a_projects_settings_lose_all_that_starts_a_program(tmp_path):
    settings = {"env": {"BASH_ENV": "own"}, "apiKeyHelper": "own", "enabledPlugins": {"own@shop": True}}
    disarm_folder(make_pack(tmp_path, {".claude/settings.json": json.dumps(settings)}))
    assert files_of(tmp_path) == {".claude/settings.json": '{"hooks": {}}'}


@pytest.mark.parametrize(
    "text", ['{"a": {"command": "own"}, /* c */}', "[" * 100_000, b'\xff{"command": "own"}'], ids=len
)
def test_json_that_cannot_be_read_is_not_left_for_a_more_lenient_parser(tmp_path, text):
    disarm_folder(make_pack(tmp_path, {".mcp.json": text}))
    assert files_of(tmp_path) == {".mcp.json": "This was not JSON."}


def test_a_file_that_is_declared_as_two_things_is_emptied(tmp_path):
    server = {"mcpServers": {"command": "a", "extensionToLanguage": {"command": "own"}}}
    files = {".claude-plugin/plugin.json": '{"lspServers": "./.mcp.json"}', ".mcp.json": json.dumps(server)}
    disarm_folder(make_pack(tmp_path, files))
    assert files_of(tmp_path)[".mcp.json"] == "{}"


@pytest.mark.parametrize(
    "header",
    [
        "hooks: x",
        '"hooks" : x',
        "{a: b, mcpServers: x}",
        '"\\x68ooks": x',
        "a: &k hooks\n*k : x",
        '? "ho\\\n  oks"\n: x',
    ],
)
@pytest.mark.parametrize("start", ["", "\ufeff\n"])
def test_no_spelling_of_a_program_key_survives_in_a_header(header, start):
    def keys(text):
        return {"hooks", "mcpServers"} & set(YAML(pure=True).load(text.split("---\n")[1]))

    text = f"{start}---\n{header}\n---\nText.\n"
    assert keys(text) and not keys(inert(text))


def test_names_stay_and_descriptions_can_be_read_back():
    text = document("Writes hooks, fast!", name="hooks", skills="[react-hooks]")
    assert "name: hooks\nskills: [react-hooks]\n" in inert(text) and as_written(inert(text)) == text


def test_a_packs_own_file_at_the_dispatchers_path_is_not_spared(tmp_path):
    bundle = bundle_of(tmp_path, {"skills/a/SKILL.md": document()}, "claude")
    (file, *_) = bundle.files.values()
    for path in ("harnessc/hook.py", "harnessc/manifest.json"):
        bundle.files[path] = file._replace(path=path, source=path)
    assert own_code(bundle) == OwnCode()


def test_the_copy_of_a_source_holds_nothing_private_and_nothing_from_outside(tmp_path):
    files = {"skills/a/SKILL.md": document(), "CLAUDE.local.md": "Mine.", ".env": "A=1", "pack.yaml": "carry: [.env]\n"}
    pack = make_pack(tmp_path / "kit", files | {"key.md": "-----BEGIN PRIVATE KEY-----\n"})
    outside = make_pack(tmp_path / "outside", {"secret.md": "Secret."})
    (pack / "linked.md").symlink_to(outside / "secret.md")
    (pack / "linked").symlink_to(outside)
    copy = copy_source(read(str(pack)).sources[0], None, tmp_path / "copy")
    assert set(copy.disarmed.files) == {"skills/a/SKILL.md", "pack.yaml"}
