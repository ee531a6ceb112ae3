"""Names that every harness accepts, and one fixed way to settle a clash."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import count

NAME_LIMIT = 64


@lru_cache(maxsize=16_384)
def slug(text: str) -> str:
    """Lower-case letters and digits joined by single hyphens. Text with none of those gets a name from its hash."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    name = re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:NAME_LIMIT].rstrip("-")
    return name or "x" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]


def free_name(
    wanted: str, kind: str, pack: str, taken: Container[str], reserved: Container[str], longest: int | None = None
) -> str:
    """A built-in's name gets the pack's name in front; a name that another asset has gets its kind behind."""
    if longest is None and wanted not in taken and wanted not in reserved:
        return wanted
    candidates = _candidates(wanted, kind, pack, wanted in reserved, longest)
    return next(name for name in candidates if name not in taken and name not in reserved)


def _candidates(wanted: str, kind: str, pack: str, is_reserved: bool, longest: int | None) -> Iterator[str]:
    yield (slug(f"{pack}-{wanted}") if is_reserved else wanted)[:longest].rstrip("-")
    for number in count(1):
        ending = f"-{kind}" if number == 1 else f"-{kind}-{number}"
        yield wanted[: (longest or NAME_LIMIT) - len(ending)].rstrip("-/") + ending
