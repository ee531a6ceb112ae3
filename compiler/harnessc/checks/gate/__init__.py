"""The safety gate of a curated bundle: a package that others redistribute without reading all of it."""

from harnessc.checks.check import errors
from harnessc.checks.gate import contents, lines, manifest
from harnessc.checks.gate.package import Package

__all__ = ["GATE", "Package"]

GATE = errors(
    manifest.unclassified_asset,
    manifest.curation_mismatch,
    manifest.curated_name,
    contents.curated_header,
    contents.curated_budget,
    contents.curated_symlink,
    contents.curated_link,
    contents.curated_reference,
    lines.curated_host,
    lines.curated_download,
    lines.curated_secret,
    lines.curated_home_path,
    lines.curated_hidden_character,
)
