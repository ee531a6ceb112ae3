"""The commands that work from a bundle, on a machine that has only Python."""

from __future__ import annotations

import os
import sys
from importlib import import_module

# Subcommand: the module, below `harnessc_runtime`, whose `main(argv: list[str]) -> int` runs it.
COMMANDS: dict[str, str] = {
    "instinct": "instincts.cli",
    "memory": "memory.cli",
}


def main(argv: list[str], harness: str = "") -> int:
    """Run a subcommand. A bundle's launcher names its harness, which becomes the default of `ECC_MEMORY_HARNESS`."""
    if not argv or argv[0] not in COMMANDS:
        wanted_help = argv[:1] in (["-h"], ["--help"])
        print(
            f"usage: harnessc-runtime.py {{{','.join(COMMANDS)}}} ...", file=sys.stdout if wanted_help else sys.stderr
        )
        return 0 if wanted_help else 2
    if harness:
        os.environ.setdefault("ECC_MEMORY_HARNESS", harness)
    return int(import_module(f"harnessc_runtime.{COMMANDS[argv[0]]}").main(argv[1:]))
