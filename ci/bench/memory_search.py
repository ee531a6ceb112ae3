"""Search a vault of 5,000 memories. Fails if that takes 50 times as long as starting Python and importing json."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harnessc_runtime.memory.document import KINDS
from harnessc_runtime.memory.vault import Vault

MEMORIES = 5_000
WORDS_IN_A_BODY = 150
ROUNDS = 9
BUDGET = 50
WORDS = "cache deploy index schema retry queue token parser build release migrate latency the of and to in is".split()

BARE = [sys.executable, "-I", "-S", "-c", "import json"]
SEARCH = [str(Path(sys.executable).with_name("harnessc")), "memory", "search", "cache", "latency", "--json"]


def fill(vault: Vault) -> None:
    chance = random.Random(0)
    for _ in range(MEMORIES):
        title, body = (" ".join(chance.choices(WORDS, k=length)) for length in (5, WORDS_IN_A_BODY))
        vault.save(title, body, chance.choice(KINDS), chance.choice(("project", "team")), tags=chance.sample(WORDS, 2))


def milliseconds(argv: list[str], env: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(argv, env=env, check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - started)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        env = {"HOME": folder, "ECC_MEMORY_PROJECT_ROOT": folder, "PATH": os.defpath}
        vault = Vault(env, folder)
        fill(vault)
        if (count := vault.doctor()["memoryCount"]) != MEMORIES:
            raise SystemExit(f"only {count} of {MEMORIES} memories are read")
        rounds = [(milliseconds(BARE, env), milliseconds(SEARCH, env)) for _ in range(ROUNDS)]
    bare, search = map(statistics.median, zip(*rounds, strict=True))
    print(f"memory search of {MEMORIES}: {search:.0f} ms, {search / bare:.1f} x {bare:.1f} ms (budget {BUDGET} x)")
    return int(search >= BUDGET * bare)


if __name__ == "__main__":
    sys.exit(main())
