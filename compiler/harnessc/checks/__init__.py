"""Findings about a whole pack. A check is a generator: its name is its code, and its docstring is its manual page."""

from collections.abc import Iterable, Iterator, Mapping

from harnessc.checks import assets, health, hooks, settings, text
from harnessc.checks.check import Subject, errors, warnings
from harnessc.read.source import Source
from harnessc_ir import Diagnostic
from harnessc_targets.outputs import File

_TEXT_SCANS = warnings(text.secret, text.hidden_character, text.personal_path)
CHECKS = (
    *errors(
        assets.duplicate_name,
        hooks.unknown_built_in,
        hooks.unknown_hook_profile,
        hooks.broken_hook_rule,
    ),
    *warnings(
        assets.unknown_tool,
        assets.dead_link,
        assets.missing_reference,
        assets.skill_format,
        assets.nested_skill,
        hooks.dead_matcher,
        hooks.slow_hook_rule,
    ),
    *_TEXT_SCANS,
    *warnings(
        health.similar_description,
        health.oversized_skill,
        health.no_trigger,
        settings.unknown_code,
    ),
)


def check_source(source: Source) -> Iterator[Diagnostic]:
    """Every finding about the whole pack, before selection."""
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
    for check in _TEXT_SCANS:
        yield from check.run(Subject(source, carried))


def check_curated(source: Source, files: Mapping[str, File], target: str) -> Iterator[Diagnostic]:
    """The safety gate of a curated bundle, whose emitted files are given by output path."""
    from harnessc.checks.gate import GATE, Package  # Most packs have no such bundle.

    if source.pack.curation:
        package = Package(source, source.pack.curation, files, target)
        for check in GATE:
            yield from dict.fromkeys(check.run(package, target))
