import ast
import subprocess
from pathlib import Path

import pytest

from tests.support import run

ROOT = Path(__file__).resolve().parent.parent


def test_what_bundles_carry_is_python_39_syntax():
    for path in (*ROOT.glob("compiler/harnessc_runtime/**/*.py"), *ROOT.glob("targets/harnessc_targets/*/dialect.py")):
        ast.parse(path.read_text("utf-8"), path, feature_version=(3, 9))


@pytest.mark.pinned
def test_every_bundles_dispatcher_starts_on_python_39(bin_dir, tmp_path):
    assert run("build", "@core", "--out", tmp_path / "dist").exit_code == 0
    entries = list(tmp_path.glob("dist/**/harnessc/hook.py"))
    assert len(entries) >= 9
    for entry in entries:
        command = [bin_dir / "python3.9", "-I", "-S", entry, "PreToolUse"]
        done = subprocess.run(command, input=b"{}", cwd=tmp_path, env={"HOME": str(tmp_path)}, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b""), entry


@pytest.mark.pinned
def test_the_runtimes_tests_pass_on_python_39(bin_dir):
    command = [bin_dir / "python3.9", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "pythonpath=. compiler"]
    done = subprocess.run([*command, "tests/runtime"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
