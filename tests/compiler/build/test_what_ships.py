"""Nothing private leaves a pack's folder, and a bundle does not depend on how that folder was checked out."""

import json
import subprocess

import pytest

from tests.support import contents, document, git, make_pack, run

SECRET = "planted-7f3a91"
KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET}\n-----END OPENSSH PRIVATE KEY-----\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"


def hooks(command):
    return json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}})


PACK = {
    "pack.yaml": "name: demo\n",
    "README.md": "About.\n",
    "hooks/hooks.json": hooks("${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"),
    "scripts/guard.sh": "#!/bin/sh\n# Reads skills, target and secrets, and never deploy.pem.\nexit 2\n",
    "skills/kept/SKILL.md": document(name="kept"),
    "skills/kept/notes.txt": "One.\nTwo.\n",
    "skills/other/SKILL.md": document("Use for the other thing.", name="other"),
    "skills/other/data.txt": "other data",
}


@pytest.fixture
def pack(tmp_path):
    folder = make_pack(tmp_path / "demo", PACK)
    (folder / "scripts/guard.sh").chmod(0o755)
    return folder


def committed(folder, ignored=""):
    git(make_pack(folder, {".gitignore": ignored}), "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder


def build(folder, *flags):
    return run("build", folder, "--out", folder / "dist", "--target", "claude", "--target", "codex", *flags)


def holding(folder, text):
    return [path for path, content in contents(folder).items() if text.encode() in content]


def codes(result):
    return [(found["code"], found["path"]) for found in json.loads(result.stdout)["diagnostics"]]


def test_what_git_ignores_reaches_no_bundle_install_or_report(pack, tmp_path, monkeypatch):
    ignored = ["scripts/local.cfg", "target/big", "skills/kept/token.txt", "skills/draft/SKILL.md", ".mcp.json"]
    committed(make_pack(pack, dict.fromkeys(ignored, SECRET)), "*.cfg\n/target\ntoken.txt\ndraft/\n.mcp.json\n")
    (pack / "skills/kept/link.txt").symlink_to("../../target/big")
    monkeypatch.chdir(make_pack(tmp_path / "project", {"a.txt": ""}))
    assert build(pack, "--strict").exit_code == 0
    assert run("install", pack, "--target", "codex").exit_code == 0
    assert run("report", pack, "--out", "pack.html").exit_code == 0
    assert holding(pack / "dist", "Two.") and holding(tmp_path / "project", "Two.")
    assert holding(pack / "dist", SECRET) == holding(tmp_path / "project", SECRET) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, SECRET) for name in ".env .ENV.production prod.env .envrc .netrc id_rsa deploy.pem a.p12".split()),
        *((name, SECRET) for name in "node_modules/m/a.js .venv/a env/pyvenv.cfg a.md~ .a.swp a.orig ._a".split()),
        ("deploy", KEY),
        ("both.crt", CERTIFICATE + KEY),
        ("account.json", json.dumps({"id": SECRET, "private_key": f"-----BEGIN PRIVATE KEY-----\n{'M' * 64}\n"})),
        (".npmrc", f"//example.com/:_authToken={SECRET}\n"),
    ],
)
@pytest.mark.parametrize("folder", ["skills/kept", "scripts"])
def test_a_private_file_stays_behind_without_git_too(pack, folder, name, content):
    assert build(make_pack(pack, {f"{folder}/{name}": content})).exit_code == 0
    assert holding(pack / "dist", SECRET) == []


def test_what_only_looks_private_ships(pack):
    files = {".env.example": "A=\n", "ca.pem": CERTIFICATE, ".npmrc": "_authToken=${TOKEN}\n", "env/a.py": ""}
    build(make_pack(pack, {f"skills/kept/{name}": text for name, text in files.items()}))
    assert contents(pack / "dist/claude/skills/kept").keys() >= files.keys()


@pytest.mark.parametrize("target", [".env", ".git/config", "out/a.txt"])
@pytest.mark.parametrize(
    "body",
    ["[a](../../{})", "@../../{}", "${{CLAUDE_PLUGIN_ROOT}}/{}", "<!-- harnessc:include {} -->", "[a](alias.txt)"],
)
def test_no_link_include_or_symlink_brings_a_private_file(pack, target, body):
    committed(pack, "out/\n")
    git(pack, "config", "remote.origin.url", SECRET)
    make_pack(pack, {".env": SECRET, "out/a.txt": SECRET, "skills/kept/SKILL.md": document(body=body.format(target))})
    (pack / "skills/kept/alias.txt").symlink_to(f"../../{target}")
    result = build(pack)
    assert (result.exit_code == 0) == ("include" not in body)
    assert holding(pack / "dist", SECRET) == []


@pytest.mark.parametrize("path", ["out/main.js", "node_modules/m/main.js", ".env"])
@pytest.mark.parametrize("file", ["hooks/hooks.json", ".mcp.json"])
def test_a_command_that_names_a_private_file_is_an_error_until_carry_lists_it(pack, file, path):
    named = f"${{CLAUDE_PLUGIN_ROOT}}/{path}"
    server = json.dumps({"mcpServers": {"m": {"command": "node", "args": [named]}}})
    committed(pack, "out/\nnode_modules/\n")
    make_pack(pack, {file: server if file == ".mcp.json" else hooks(f"node {named}"), path: "needed"})
    make_pack(pack, {"out/.env": SECRET, "node_modules/unlisted/a.js": SECRET})
    refused = build(pack, "--format", "json")
    assert (refused.exit_code, codes(refused)) == (1, [("private-file", file)]) and "carry" in refused.stdout
    make_pack(pack, {"pack.yaml": f"name: demo\ncarry: [{path.removesuffix('/main.js')}]\n"})
    assert build(pack).exit_code == 0
    assert (pack / "dist/codex/harnessc/pack/demo" / path).read_text() == "needed"
    assert holding(pack / "dist", SECRET) == []


def test_carry_ships_an_ignored_file_beside_its_skill_and_not_its_ignored_neighbours(pack):
    committed(make_pack(pack, {"pack.yaml": "carry: [skills/kept/out/cli.js, scripts]\n"}), "out/\n*.cfg\n")
    make_pack(pack, {"skills/kept/out/cli.js": "built", "skills/kept/out/log": SECRET, "scripts/a.cfg": SECRET})
    assert build(pack).exit_code == 0
    assert (pack / "dist/codex/skills/kept/out/cli.js").exists() and holding(pack / "dist", SECRET) == []


SPELLINGS = {
    "a.sh": 'exec node "${CLAUDE_PLUGIN_ROOT}/FOLDER/g.js"',
    "b.sh": 'node "$(dirname "$0")/../FOLDER/g.js"',
    "c.js": "require('../FOLDER/g')",
    "d.js": "run(path.join(__dirname, '..', 'FOLDER', 'g.js'))",
    "e.py": 'run(Path(__file__).parent.parent / "FOLDER" / "g.js")',
}


@pytest.mark.parametrize("script", SPELLINGS)
def test_a_program_that_a_script_spells_out_is_carried_or_else_an_error(pack, script):
    committed(pack, "out/\n")
    make_pack(pack, {f"scripts/{script}": SPELLINGS[script].replace("FOLDER", ".aside"), ".aside/g.js": "needed"})
    assert build(make_pack(pack, {".aside/other.js": SECRET, "out/g.js": "built"})).exit_code == 0
    assert holding(pack / "dist", "needed") and holding(pack / "dist", SECRET) == []
    make_pack(pack, {f"scripts/{script}": SPELLINGS[script].replace("FOLDER", "out")})
    assert codes(build(pack, "--format", "json")) == [("private-file", f"scripts/{script}")]


def test_what_a_script_only_guards_or_may_load_is_no_error_and_stays_behind(pack):
    script = '. "${CLAUDE_PLUGIN_ROOT}/.env"; grep out/g.js; cat "$(dirname "$0")/secrets/db"'
    make_pack(committed(pack, "out/\n"), {"scripts/a.sh": script})
    make_pack(pack, dict.fromkeys([".env", "out/g.js", "scripts/secrets/db"], SECRET))
    assert build(pack, "--strict").exit_code == 0 and holding(pack / "dist", SECRET) == []


def test_letting_in_an_ignored_folder_keeps_what_else_the_scripts_need(pack):
    files = {"hooks/hooks.json": hooks("node ${CLAUDE_PLUGIN_ROOT}/out/g.js"), "out/g.js": "load('lib')"}
    make_pack(committed(pack, "out/\n"), files | {"lib/r.js": "needed", "pack.yaml": "carry: [out]\n"})
    assert build(pack).exit_code == 0 and holding(pack / "dist", "needed")


def test_a_change_to_what_git_ignores_is_not_hidden_by_the_cache(pack):
    committed(pack)
    make_pack(pack, {"skills/kept/mine.txt": SECRET})
    for _ in range(3):
        build(pack)
    assert holding(pack / "dist", SECRET)
    make_pack(pack, {".git/info/exclude": "mine.txt\n"})
    build(pack)
    assert holding(pack / "dist", SECRET) == []


def test_a_projects_ignored_servers_are_personal_and_it_is_told(tmp_path, monkeypatch):
    project = committed(make_pack(tmp_path / "app", {".claude/agents/a.md": document()}), ".mcp.json\n")
    make_pack(project, {".mcp.json": json.dumps({"mcpServers": {"db": {"command": "db", "args": [SECRET]}}})})
    monkeypatch.chdir(project)
    result = run("install", ".", "--target", "codex", "--target", "gemini")
    assert result.exit_code == 0 and "git ignores it" in result.output
    assert holding(project, SECRET) == [".mcp.json"]


def test_what_the_selection_leaves_out_is_in_no_carried_copy(pack):
    assert build(pack).exit_code == 0
    assert (pack / "dist/codex/harnessc/pack/demo/skills/other/data.txt").exists()
    assert build(pack, "--without", "skill:other").exit_code == 0
    assert holding(pack / "dist", "other data") == holding(pack / "dist", "the other thing") == []


def test_the_readme_and_our_own_report_are_no_part_of_the_output(pack):
    build(pack)
    make_pack(pack, {"README.md": "More about it.\n"})
    for page in ("pack.html", "scripts/pack.html"):
        assert run("report", pack, "--out", pack / page).exit_code == 0
    assert build(pack, "--check").exit_code == 0


@pytest.mark.parametrize("has_scripts", [True, False])
def test_a_clone_with_another_name_and_crlf_has_an_output_that_is_up_to_date(pack, tmp_path, has_scripts):
    if not has_scripts:
        (pack / "hooks/hooks.json").unlink()
    build(pack)
    git(committed(pack), "clone", "--config", "core.autocrlf=true", ".", tmp_path / "Other Name")
    clone = tmp_path / "Other Name"
    assert b"\r\n" in (clone / "skills/kept/notes.txt").read_bytes()
    assert build(clone, "--check").exit_code == 0
    if has_scripts:
        assert subprocess.run([clone / "dist/codex/harnessc/pack/demo/scripts/guard.sh"]).returncode == 2
    make_pack(clone, {"skills/kept/notes.txt": "Three.\r\n"})
    assert build(clone, "--check").exit_code == 1 and build(clone).exit_code == 0
    assert (clone / "dist/codex/skills/kept/notes.txt").read_bytes() == b"Three.\n"


def test_a_file_that_was_committed_with_crlf_keeps_it(pack):
    build(committed(make_pack(pack, {"skills/kept/a.ics": "BEGIN\r\nEND\r\n"})))
    assert (pack / "dist/codex/skills/kept/a.ics").read_bytes() == b"BEGIN\r\nEND\r\n"
