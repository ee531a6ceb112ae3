"""The harnesses whose files are read by their tables. The source format has a reader of its own."""

from functools import cache

from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.backwards import own_places
from harnessc_targets.spec.target import Target


@cache
def harnesses() -> tuple[Target, ...]:
    """In the order in which they win."""
    targets = map(load_target, TARGETS)
    return tuple(target for target in targets if not (target.is_source_harness or target.curated))


def project_places() -> list[str]:
    return list(dict.fromkeys(path for target in harnesses() for path in own_places(target)))
