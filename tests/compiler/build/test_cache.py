import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

import harnessc
from harnessc.build import driver
from tests.support import contents, document, make_pack, run

TARGETS = ("claude", "codex")


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    files = {"agents/a.md": document(body="<!-- harnessc:include partials/p.md -->\n"), "partials/p.md": "One.\n"}
    monkeypatch.chdir(make_pack(tmp_path / "demo", files))
    return tmp_path / "demo"


@pytest.fixture
def compilations(monkeypatch):
    calls, real = [], driver.run_build
    monkeypatch.setattr(driver, "run_build", lambda *args: calls.append(args) or real(*args))
    return calls


def build(*flags):
    time.sleep(0.015)  # Nothing is remembered of a file that changed within the clock's last tick.
    return json.loads(run("build", "--format=json", *(f"--target={name}" for name in TARGETS), *flags).stdout)


def test_a_second_build_gives_the_same_report_without_compiling(pack, compilations):
    first, second = build(), build()
    assert len(compilations) == 1
    assert first["written"] and second == first | {"written": 0}


def test_a_build_with_nothing_to_do_loads_no_compiler_library(pack):
    script = "import sys\nfrom harnessc.cli import main\nmain(['build'], standalone_mode=False)\nprint(*sys.modules)"
    first, second = (subprocess.check_output([sys.executable, "-c", script], text=True).split() for _ in range(2))
    assert "jinja2" in first and not {"jinja2", "ruamel", "jsonschema", "harnessc_ir"} & set(second)


def test_a_build_after_an_edit_validates_no_shape_that_it_has_seen(pack):
    script = "import sys\nfrom harnessc.cli import main\nmain(['build'], standalone_mode=False)\nprint(*sys.modules)"
    time.sleep(0.015)
    first = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    make_pack(pack, {"agents/a.md": document("Use when a test needs another text.")})
    second = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "jsonschema" in first and "jsonschema" not in second and "harnessc_ir" in second


@pytest.mark.parametrize("path", ["partials/p.md", "agents/a.md", "dist/claude/agents/a.md"])
def test_an_edit_that_keeps_size_and_time_is_still_seen(pack, path):
    build()
    status = os.stat(path)
    (pack / path).write_bytes((pack / path).read_bytes().replace(b"e", b"o", 1))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert build("--force")["written"]


def test_check_trusts_no_cache(pack, compilations):
    build()
    build("--check")
    assert len(compilations) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:40] + b"x" + data[41:]]
)
def test_a_damaged_cache_does_no_harm(pack, tmp_path, damage, compilations):
    expected = build() | {"written": 0}
    for path, content in contents(tmp_path / "cache").items():
        (tmp_path / "cache" / path).write_bytes(damage(content))
    assert build() == expected and len(compilations) == 2


def test_a_cache_that_cannot_be_written_does_no_harm(pack, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert build()["ok"] and build()["ok"]


PLACES = ["agents/{}.md", "commands/{}.md", "rules/common/{}.md", "skills/{}/SKILL.md", "skills/x/{}.txt"]


def change_something(chance, pack):
    path, other = (pack / chance.choice(PLACES).format(chance.choice("xyz")) for _ in range(2))
    outputs = sorted(path for path in (pack / "dist").rglob("*") if path.is_file() and "lock" not in path.name)
    action = chance.choice(["edit", "edit", "rename", "delete", "mode", "config", "partial", "output", "nothing"])
    if action in ("rename", "delete", "mode") and path.exists():
        other.parent.mkdir(parents=True, exist_ok=True)
        {"rename": lambda: path.replace(other), "delete": path.unlink, "mode": lambda: path.chmod(0o755)}[action]()
    elif action == "output" and outputs:
        chance.choice(outputs).unlink()
    elif action != "nothing":
        text = document(body=f"[x](../skills/x/SKILL.md) {chance.random()}\n")
        special = {"config": ("pack.yaml", f"version: 1.0.{chance.randrange(9)}"), "partial": ("partials/p.md", text)}
        make_pack(pack, dict([special.get(action, (path, text))]))


@pytest.mark.parametrize("seed", range(4))
def test_after_any_series_of_changes_an_incremental_build_equals_a_clean_one(pack, tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(25):
        change_something(chance, pack)
        assert build()["ok"]
        shutil.rmtree(tmp_path / "clean", ignore_errors=True)
        harnessc.build(pack, tmp_path / "clean", targets=TARGETS)
        assert contents(pack / "dist") == contents(tmp_path / "clean")
