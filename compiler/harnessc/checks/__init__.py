"""Findings about a whole pack. A check is a generator: its name is its code, and its docstring is its manual page."""

from collections.abc import Iterator, Mapping

from harnessc.checks import assets, health, hooks, settings, text
from harnessc.checks.check import Subject, errors, warnings
from harnessc.read.source import Source
from harnessc_ir import Diagnostic
from harnessc_targets.outputs import File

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
        text.secret,
        text.hidden_character,
        text.personal_path,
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


def check_curated(source: Source, files: Mapping[str, File], target: str) -> Iterator[Diagnostic]:
    """The safety gate of a curated bundle, whose emitted files are given by output path."""
    from harnessc.checks.gate import GATE, Package  # Most packs have no such bundle.

    if source.pack.curation:
        package = Package(source, source.pack.curation, files, target)
        for check in GATE:
            yield from dict.fromkeys(check.run(package, target))
