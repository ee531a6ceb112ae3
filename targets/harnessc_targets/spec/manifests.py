"""The files that name a bundle to its harness."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class About(Enum):
    """Stands in a manifest for something about the pack. Where that is empty, the key is left out."""

    NAME = auto()
    VERSION = auto()
    DESCRIPTION = auto()
    SUMMARY = auto()  # The description, or else a sentence with the name.
    OWNER = auto()  # The author, or else the name.
    LICENSE = auto()
    HOMEPAGE = auto()


IDENTITY = {"name": About.NAME, "version": About.VERSION, "description": About.DESCRIPTION}
OWNER = {"name": About.OWNER}
CREDITS = {"author": OWNER, "license": About.LICENSE, "homepage": About.HOMEPAGE}


@dataclass(frozen=True)
class Manifest:
    path: str
    schema: str
    shape: Mapping[str, Any]  # JSON data.
