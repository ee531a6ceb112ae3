"""The files that name a bundle to its harness."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any


class About(Enum):
    """Stands in a manifest for something about the pack. Where that is empty, the key is left out.

    Each value starts with the key of the source's manifest that it carries.
    """

    NAME = "name"
    DISPLAY_NAME = "displayName"
    VERSION = "version"
    ANY_VERSION = "version, or else 0.0.0"
    DESCRIPTION = "description"
    SUMMARY = "description, or else a sentence with the name"
    AUTHOR = "author"
    OWNER = "author, or else the name"
    EMAIL = "author, the address"
    URL = "author, the page"
    LICENSE = "license"
    HOMEPAGE = "homepage"
    REPOSITORY = "repository"
    KEYWORDS = "keywords"
    CATEGORY = "category"
    TAGS = "tags"

    @property
    def source_key(self) -> str:
        return self.value.partition(",")[0]


IDENTITY = {"name": About.NAME, "version": About.VERSION, "description": About.DESCRIPTION}
VERSIONED = IDENTITY | {"version": About.ANY_VERSION}  # For a harness that loads nothing without a version.
OWNER = {"name": About.OWNER}
CREDITS = {
    "author": {"name": About.AUTHOR, "email": About.EMAIL, "url": About.URL},
    "license": About.LICENSE,
    "homepage": About.HOMEPAGE,
    "repository": About.REPOSITORY,
    "keywords": About.KEYWORDS,
}
CLASSIFIED = {"category": About.CATEGORY, "tags": About.TAGS}
# In any harness's manifest, these say what is loaded. The build has its own places for that.
COMPONENT_KEYS = frozenset("skills agents commands rules hooks mcpServers contextFileName variables".split())


@dataclass(frozen=True)
class Manifest:
    path: str
    schema: str
    shape: Mapping[str, Any]  # JSON data.
    keeps_own_keys: bool = False  # A plugin that has a file at this path wrote it for this harness.
