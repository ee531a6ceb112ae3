"""What the installer says about a harness, held against the harness itself."""

from importlib import import_module

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.install.doctor import doctor
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.spec import probe as p
from tests.compiler.install.machine import ALL, HOOKED, OWN_HOOK, USERS_FILES, hooks, snapshot
from tests.support import make_pack

pytestmark = pytest.mark.pinned


@pytest.fixture
def box(bin_dir):
    with Sandbox(bin_dir) as box:
        yield box


def installed(box, targets, files):
    place = Place(box.project, box.home, box.environment | {"PATH": f"{box.root / 'bin'}:{box.bin_dir}:/usr/bin:/bin"})
    assert install(Request(str(make_pack(box.root / "demo", files)), tuple(targets.split(","))), place).ok
    return place


def session(box, target):
    return box.session(import_module(f"harnessc_targets.{target}.probe").PROBE, pack="demo")


def fixes(place, code="consent-needed"):
    return " ".join(found.message + found.help for found in doctor(place).diagnostics if found.code == code)


WITHOUT_SERVER = {path: text for path, text in HOOKED.items() if path != ".mcp.json"}


def test_doctor_knows_which_hooks_codex_trusts(box):
    box.put(".codex/hooks.json", hooks("true"))
    place = installed(box, "codex", WITHOUT_SERVER)
    assert "/hooks" in fixes(place)
    codex = session(box, "codex")  # Trusts each hook under the key and hash that Codex itself lists.
    assert fixes(place) == ""
    installed(box, "codex", {"hooks/hooks.json": hooks(OWN_HOOK, matcher="Bash|Edit")})
    assert "1 new or changed" in fixes(place)
    assert [text for text in codex.survey().complaints if "modified" in text]


@pytest.mark.parametrize("target", ["copilot", "claude"])
def test_a_hook_acts_once_though_copilot_also_reads_claudes_settings(box, target):
    installed(box, "claude,copilot,cursor", WITHOUT_SERVER)
    session(box, target).play([p.Shell("echo hello")])
    assert (box.home / "ran").read_text() == "ran\n"


def test_doctor_reads_the_version_of_each_harness(box):
    assert fixes(installed(box, ALL, WITHOUT_SERVER), "other-version") == ""


@pytest.mark.parametrize("scope", ["project", "user"])
def test_the_corpus_installs_for_every_target_and_leaves_no_trace(machine, corpus, scope):
    machine.write(USERS_FILES)
    before = snapshot(machine.project)
    assert "conflict" not in machine.install(corpus, ALL, "--scope", scope)
    machine.install(corpus, ALL, "--scope", scope, "--check")
    machine.run("uninstall", "--scope", scope)
    assert (snapshot(machine.project), snapshot(machine.home)) == (before, {})
