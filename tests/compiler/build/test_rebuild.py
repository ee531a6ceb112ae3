import json
import random
import shutil
import time
from pathlib import Path

import pytest

from harnessc.build import driver
from harnessc_targets import TARGETS
from tests.support import contents, document, make_pack, run

FIXTURE = Path(__file__).parents[2] / "fixtures/everything"
HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/stop.sh"}]}]}}
INCLUDE = "<!-- harnessc:include p.md -->\n"


def agent(more="", tools="Read"):
    return document(body=f"Read and then report back.\n{more}", tools=tools)


FILES = {"agents/a.md": agent(), "commands/b.md": document(), "skills/c/SKILL.md": document()}


@pytest.fixture
def full_builds(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    calls, real = [], driver.run_build
    monkeypatch.setattr(driver, "run_build", lambda *args: calls.append(args) or real(*args))
    return calls


def build(*flags):
    time.sleep(0.015)  # Nothing is remembered of a file that changed within the clock's last tick.
    return json.loads(run("build", "demo", "--format=json", *flags).stdout)


def rebuild(*flags):
    """Builds, and holds the output and the report to those of a build that uses no cache."""
    result = build(*flags)
    assert result | {"written": 0, "removed": 0} == build("--check", *flags)
    return result


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


@pytest.mark.parametrize("path", FILES)
def test_an_edit_of_prose_writes_only_its_outputs_and_the_locks(tmp_path, full_builds, path):
    pack = make_pack(tmp_path / "demo", FILES | {"hooks/hooks.json": json.dumps(HOOK), "stop.sh": ""})
    build()
    for text in ("One more line.\n", "And é another.\r\n"):
        before = contents(tmp_path / "dist")
        append(pack / path, text)
        assert rebuild()["written"]
        changed = [content for name, content in contents(tmp_path / "dist").items() if content != before[name]]
        assert changed and all(text.strip().encode() in each or b'"sha256"' in each for each in changed)
    full_builds.clear()
    assert build()["written"] == 0 and not full_builds


def test_an_editor_may_save_by_renaming(tmp_path, full_builds):
    pack = make_pack(tmp_path / "demo", FILES)
    build()
    make_pack(pack, {"agents/a.new": agent("Other text.\n")})
    (pack / "agents/a.new").replace(pack / "agents/a.md")
    assert rebuild()["written"]


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        ({}, {"agents/a.md": agent(tools="Read, Write")}),
        ({}, {"agents/a.md": agent("See [it](../commands/b.md).\n")}),
        ({}, {"agents/a.md": agent("Hidden\u200b text.\n")}),
        ({}, {"agents/a.md": agent("Print ${name}.\n")}),
        ({}, {"agents/a.md": agent("New.\n"), "agents/z.md": document()}),
        ({}, {"skills/c/SKILL.md": document(body="Run scripts/harnessc-runtime.py.\n")}),
        ({"rules/d.md": "Short.\n"}, {"rules/d.md": "Long. " * 3_000}),
        ({"rules/d.md": "<!-- harnessc:include commands/b.md -->\n"}, {"commands/b.md": document(body="New.\n")}),
        (
            {"rules/d.md": "<!-- harnessc:include commands/b.md -->\n", "commands/b.md": INCLUDE, "p.md": "Shared.\n"},
            {"commands/b.md": INCLUDE + "New.\n"},
        ),
        ({"commands/c.md": document()}, {"commands/c.md": document(body="Its name clashes.\n")}),
        ({"commands/b.md": document(body="[x](no.md) Old.\n")}, {"commands/b.md": document(body="[x](no.md) New.\n")}),
    ],
)
def test_an_edit_that_reaches_further_is_built_as_from_nothing(tmp_path, full_builds, files, edit):
    pack = make_pack(tmp_path / "demo", FILES | files)
    build()
    make_pack(pack, edit)
    assert rebuild()["written"]


def test_a_file_that_edited_prose_names_is_noticed_when_it_appears(tmp_path, full_builds):
    pack = make_pack(tmp_path / "demo", FILES | {"docs/old.md": ""})
    build()
    append(pack / "commands/b.md", "Read @../docs/new.md first.\n")
    assert rebuild()["written"]
    make_pack(pack, {"docs/new.md": ""})
    assert rebuild()["written"]


@pytest.mark.parametrize("out", ["./dist", "dist/", "demo/dist"])
def test_one_edit_after_another_is_built_however_the_output_is_spelt(tmp_path, full_builds, out):
    pack = make_pack(tmp_path / "demo", FILES)
    build("--out", out)
    for _ in range(2):
        append(pack / "agents/a.md", "More.\n")
        assert rebuild("--out", out)["written"]


def test_an_edited_output_is_still_refused(tmp_path, full_builds):
    pack = make_pack(tmp_path / "demo", FILES)
    build()
    append(tmp_path / "dist/claude/agents/a.md", "Mine.\n")
    append(pack / "agents/a.md", "More.\n")
    assert [found["code"] for found in build()["diagnostics"] if found["severity"] == "error"] == ["output-conflict"]


LINES = ["Plain words.", "", "```", "naïve\r", "${name} @file", "$ARGUMENTS", "/home/ada/x", "the `audit` skill"]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_of_bodies_the_build_equals_a_clean_one(tmp_path, full_builds, seed):
    chance, pack = random.Random(seed), shutil.copytree(FIXTURE, tmp_path / "demo")
    make_pack(pack, FILES)
    flags = [f"--target={name}" for name in chance.sample([name for name in TARGETS if name != "pi-core"], 3)]
    assets = sorted(path for pattern in ("agents/*", "commands/*.md", "skills/*/*.md") for path in pack.glob(pattern))
    build(*flags)
    for _ in range(15):
        append(chance.choice(assets), chance.choices(LINES, [8, *[1] * 7])[0] + "\n")
        assert rebuild(*flags)["ok"]
