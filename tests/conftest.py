"""Fixtures for the tests marked `pinned`. What they need is installed by ci/install.py; without it they fail."""

from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parent.parent / ".tools"


def installed(path):
    if not path.is_dir():
        pytest.fail(f"{path} is missing: run `python ci/install.py`", pytrace=False)
    return path


@pytest.fixture(scope="session")
def bin_dir():
    """The folder that holds the pinned harnesses, node, npm, rg, python3.9, rulesync and chromium."""
    return installed(TOOLS / "bin")


@pytest.fixture(scope="session")
def corpus():
    """The ECC pack, as published."""
    return installed(TOOLS / "npm/node_modules/ecc-universal")


@pytest.fixture(scope="session", autouse=True)
def throwaway_home(tmp_path_factory):
    """No test reads or writes the real home folder, nor the cache in it."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("HARNESSC_TRACEBACK", "1")
        for name in ("CACHE", "CONFIG", "DATA", "STATE"):
            patch.delenv(f"XDG_{name}_HOME", raising=False)
        yield home
