"""harnessc as a user gets it: installed outside the checkout. The dependencies are borrowed, so no index is needed."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.compiler.install.machine import ALL, snapshot

pytestmark = pytest.mark.pinned

ROOT = Path(__file__).parents[3]
SHIPPED = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "compiler", "ir", "targets", "source")
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
OFFLINE = ("--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir")


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_build_install_and_doctor_work_outside_the_checkout(machine, form):
    env = machine.env | {
        "PATH": f"{machine.bin}:{Path(shutil.which('git', path='/usr/local/bin:/usr/bin:/bin')).parent}"
    }

    def call(*command, cwd=machine.project, env=env):
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    checkout, venv = machine.root / "checkout", machine.root / "venv"
    checkout.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    if form == "git":
        call("git", "init", cwd=checkout)
        call("git", "add", ".", cwd=checkout)
        call(
            "git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", "All", cwd=checkout
        )
    else:
        call(*PIP, "wheel", *OFFLINE, "--wheel-dir", machine.root, checkout)
    call(sys.executable, "-m", "venv", "--without-pip", venv)
    # A folder that a .pth file adds has no .pth files of its own read, so the editable checkout stays out of sight.
    (site,) = venv.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    wanted = next(machine.root.glob("*.whl"), f"git+{checkout.as_uri()}")
    call(venv / "bin/python", *PIP[1:], "install", "--ignore-installed", *OFFLINE, wanted)
    shutil.rmtree(checkout)
    assert call(venv / "bin/python", "-c", "import harnessc; print(harnessc.__file__)").startswith(str(site))

    def harnessc(*arguments):
        return call(venv / "bin/harnessc", *arguments, env=machine.env)

    harnessc("build", "@core", "--strict", "--out", machine.root / "out")
    assert (machine.root / "out/codex/harnessc/hook.py").is_file()
    harnessc("install", "@core", "--target", ALL)
    assert '"source": "@core"' in machine.text(".harnessc/ledger.json")
    assert "0 errors" in harnessc("doctor")
    harnessc("install", "--check")
    harnessc("uninstall")
    assert snapshot(machine.project) == {}
