"""Installs what the tests marked `pinned` need into .tools/, and links the programs into .tools/bin.

A step whose pins have not changed since it last finished is skipped.
"""

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

PINS = Path(__file__).resolve().parent
TOOLS = PINS.parent / ".tools"
BIN = TOOLS / "bin"
CONDA = TOOLS / "conda"
NPM_PROGRAMS = ("claude", "codex", "copilot", "gemini", "opencode", "pi", "qwen", "rulesync")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

# Program: the conda-forge package that supplies it, and what `--version` prints for a copy that will do.
PREREQUISITES = {
    "node": ("nodejs=22", r"v22\.(19|[2-9]\d)\."),
    "rg": ("ripgrep", r"ripgrep "),
    "python3.9": ("python=3.9", r"Python 3\.9\."),
}


def run(*argv: str | Path, cwd: Path = TOOLS) -> None:
    command = shlex.join(map(str, argv))
    print("+", command, flush=True)
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "DEBIAN_FRONTEND": "noninteractive"}
    if subprocess.run(argv, cwd=cwd, env=environment).returncode:
        sys.exit(f"ci/install.py: this step failed: {command}")


def suitable(program: str) -> Path | None:
    """Our own copy of a prerequisite, else the machine's, if it is the right version."""
    machine = [folder for folder in os.get_exec_path() if Path(folder) != BIN]
    for folder in (str(CONDA / "bin"), *machine):
        if found := shutil.which(program, path=folder):
            # Harnesses run with an empty environment, where a version manager's shim may not work.
            printed = subprocess.run([found, "--version"], capture_output=True, text=True, env={}).stdout
            if re.match(PREREQUISITES[program][1], printed):
                return Path(found)
    return None


def prerequisites() -> dict[str, Path]:
    if packages := [package for program, (package, _) in PREREQUISITES.items() if not suitable(program)]:
        if not shutil.which("micromamba"):
            sys.exit(f"ci/install.py: needs {', '.join(packages)}. Install them, or micromamba to have it done here.")
        verb = "install" if CONDA.exists() else "create"
        run("micromamba", verb, "--quiet", "--yes", "--prefix", CONDA, "--channel", "conda-forge", *packages)
    return {
        program: suitable(program) or sys.exit(f"ci/install.py: {program} does not run") for program in PREREQUISITES
    }


def link(name: str, program: Path) -> None:
    staged = BIN / f".{name}"
    staged.unlink(missing_ok=True)
    staged.symlink_to(os.path.relpath(program, BIN) if program.is_relative_to(TOOLS) else program)
    staged.replace(BIN / name)


def once(folder: Path, pins: list[Path], install: Callable[[], None]) -> None:
    # The folder is part of the stamp because a virtual environment stops working when it is moved.
    digest = hashlib.sha256(b"\0".join([bytes(folder), *(pin.read_bytes() for pin in pins)])).hexdigest()
    stamp = folder / ".installed"
    if not stamp.exists() or stamp.read_text() != digest:
        stamp.unlink(missing_ok=True)
        install()
        stamp.write_text(digest)


def npm_packages() -> None:
    folder, pins = TOOLS / "npm", [PINS / "package.json", PINS / "package-lock.json"]

    def install() -> None:
        folder.mkdir(exist_ok=True)
        for pin in pins:
            shutil.copy(pin, folder)
        run(BIN / "npm", "ci", "--no-audit", "--no-fund", cwd=folder)

    once(folder, pins, install)
    for name in NPM_PROGRAMS:
        link(name, folder / "node_modules/.bin" / name)


def virtual_environment(name: str, python: Path) -> Path:
    folder, pins = TOOLS / name, PINS / f"{name}.txt"

    def install() -> None:
        run(python, "-m", "venv", "--clear", folder)
        run(folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", "--requirement", pins)

    once(folder, [pins], install)
    return folder


def python39(interpreter: Path) -> None:
    folder = virtual_environment("python39", interpreter)
    # Python loses its virtual environment when it is started through a link from another folder.
    launcher = folder / "launch"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(folder / "bin/python"))} "$@"\n')
    launcher.chmod(0o755)
    link("python3.9", launcher)


def chromium() -> None:
    def find() -> str | None:
        return next(filter(None, (shutil.which(name, path=os.defpath + ":/usr/local/bin") for name in BROWSERS)), None)

    if not find() and os.geteuid() == 0 and shutil.which("apt-get"):
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", "chromium")
    if found := find():
        link("chromium", Path(found))
    elif not (BIN / "chromium").exists():
        print(f"The report page's test will fail: `apt-get install chromium`, or link a Chrome to {BIN / 'chromium'}.")


def main() -> None:
    BIN.mkdir(parents=True, exist_ok=True)
    with (TOOLS / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        found = prerequisites()
        link("node", found["node"])
        link("npm", found["node"].with_name("npm"))
        link("rg", found["rg"])
        npm_packages()
        link("hermes", virtual_environment("hermes", Path(sys.executable)) / "bin/hermes")
        python39(found["python3.9"])
        chromium()


if __name__ == "__main__":
    main()
