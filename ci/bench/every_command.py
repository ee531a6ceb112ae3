"""Times each command that needs no harness, for all targets, on the corpus and on ten times the corpus."""

import shutil
import statistics
import tempfile
from pathlib import Path

from ci.bench.build_speed import CORPUS, HARNESSC, copy_pack, run
from harnessc_targets import TARGETS, load_target

SCALES = (1, 10)
RUNS = 3
INSTALLED = " ".join(f"--target={name}" for name in TARGETS if not load_target(name).curated)
# In order, since each finds what the one before it left. The pack lies beside the project.
COMMANDS = {
    "check": "check ../source",
    "build, cold": "build ../source --out ../dist",
    "build, nothing changed": "build ../source --out ../dist",
    "build --check": "build ../source --out ../dist --check",
    "list": "list ../source",
    "report": "report ../source --out ../pack.html",
    "ir": "ir ../source",
    "hooks list": "hooks list ../source",
    "install": f"install ../source {INSTALLED}",
    "install --check": "install ../source --check",
    "doctor": "doctor --target=cursor",  # The only target whose program it does not start.
    "repair": "repair",
    "uninstall": "uninstall",
    "init": "init",
    "new": "new skill another",
    "matrix": "matrix",
    "explain": "explain dead-link",
    "instinct status": "instinct status",
}


def one_round(source: Path) -> list[tuple[float, float, float]]:
    folder = Path(tempfile.mkdtemp(dir=source.parent))
    (folder / "source").symlink_to(source)
    (folder / "project").mkdir()
    return [run([HARNESSC, *words.split()], folder / "project") for words in COMMANDS.values()]


def column(scratch: Path, scale: int) -> list[str]:
    source = scratch / f"times-{scale}"
    copy_pack(source, scale)
    shutil.copytree(CORPUS / "hooks", source / "hooks")
    cells = []
    for samples in zip(*(one_round(source) for _ in range(RUNS)), strict=True):
        _, seconds, megabytes = map(statistics.median, zip(*samples, strict=True))
        cells.append(f"{seconds:10.2f} s {megabytes:4.0f} MB")
    return cells


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        columns = [column(Path(scratch), scale) for scale in SCALES]
    print(f"{f'CPU time, median of {RUNS}':24}", *(f"{f'{scale} x the pack':>20}" for scale in SCALES), sep="")
    for name, *cells in zip(COMMANDS, *columns, strict=True):
        print(f"{name:24}", *cells, sep="")


if __name__ == "__main__":
    main()
