import ast
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def test_what_bundles_carry_is_python_39_syntax():
    for path in (*ROOT.glob("compiler/harnessc_runtime/**/*.py"), *ROOT.glob("targets/harnessc_targets/*/dialect.py")):
        ast.parse(path.read_text("utf-8"), path, feature_version=(3, 9))


@pytest.mark.pinned
def test_the_runtimes_tests_pass_on_python_39(bin_dir):
    command = [bin_dir / "python3.9", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "pythonpath=. compiler"]
    done = subprocess.run([*command, "tests/runtime"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
