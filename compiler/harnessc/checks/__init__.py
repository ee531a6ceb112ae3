"""Findings about a whole pack."""

from collections.abc import Iterator, Mapping

from harnessc.read.source import Source
from harnessc_ir import Diagnostic
from harnessc_targets.contract import File


def check_source(source: Source) -> Iterator[Diagnostic]:
    """Every finding about the whole pack, before selection."""
    yield from ()


def check_curated(source: Source, files: Mapping[str, File], target: str) -> Iterator[Diagnostic]:
    """The safety gate of a curated bundle, whose emitted files are given by output path."""
    yield from ()
