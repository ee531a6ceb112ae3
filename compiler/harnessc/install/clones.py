"""Whether a clone of a project gets the runtime that its hooks share."""

from collections.abc import Iterable
from pathlib import Path

from harnessc.read.checkout import Checkout
from harnessc.write.paths import RUNTIMES


def clones_lack_the_runtime(project: Path, supports: Iterable[str]) -> bool:
    """Whether git ignores the project's runtime, but not the hooks in these folders, which would start it."""
    ignores = Checkout(consult=lambda file: None).ignores
    # Git would keep a version that it tracks already, but take no new one, nor a further module.
    new_version = project / RUNTIMES / "new"
    return ignores(str(new_version), True) and not all(ignores(str(project / each), True) for each in supports)
