"""Findings about a whole pack. A check is a generator: its name is its code, and its docstring is its manual page."""

from collections.abc import Iterable, Iterator, Mapping

from harnessc.checks.catalogue import CHECKS, TEXT_SCANS
from harnessc.checks.check import Subject
from harnessc.read.source import Source
from harnessc_ir import Diagnostic
from harnessc_targets.spec.outputs import File


def check_source(source: Source) -> Iterator[Diagnostic]:
    """Every defect about the whole pack, before selection."""
    subject = Subject(source)
    for check in CHECKS:
        yield from check.run(subject)


def check_carried(source: Source, files: Iterable[File]) -> Iterator[Diagnostic]:
    """The text scans, once for each file of the pack that ships in these bundles and that `check_source` left out."""
    covered, tree = Subject(source).texts, source.tree
    carried: dict[str, bytes] = {}
    for file in files:
        if not file.source or file.source in covered or file.source in carried:
            continue
        if file.source in tree.saved:
            carried[file.source] = tree.saved[file.source]
        elif tree.is_file(file.source):  # A file that was not read as text is copied, so it is its own source.
            carried[file.source] = file.content
    for check in TEXT_SCANS:
        yield from check.run(Subject(source, carried))


def check_curated(source: Source, files: Mapping[str, File], target: str) -> Iterator[Diagnostic]:
    """The safety gate of a curated bundle, whose emitted files are given by output path."""
    from harnessc.checks.gate import GATE, Package  # Most packs have no such bundle.

    if source.pack.curation:
        package = Package(source, source.pack.curation, files, target)
        for check in GATE:
            yield from dict.fromkeys(check.run(package, target))
