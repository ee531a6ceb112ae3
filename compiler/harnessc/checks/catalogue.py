"""Every check of a pack, in the order of the manual. A new check gets a line in `CHECKS`."""

from collections.abc import Iterator
from functools import cache

from harnessc.checks import assets, health, hooks, references, text, withheld
from harnessc.checks.check import Defect, Subject, errors, quoted, warnings
from harnessc.checks.credentials import LITERAL_CREDENTIAL
from harnessc.diagnostics.errors import did_you_mean
from harnessc.diagnostics.manual import Manual
from harnessc_ir import Severity


def unknown_code(subject: Subject) -> Iterator[Defect]:
    """An `accept` entry in pack.yaml has a code that is neither a warning nor a loss.

    The entry accepts nothing. A loss's code is its grade and field, such as `dropped-color`. An error cannot be
    accepted.
    """
    for acceptance in subject.source.config.accept:
        entry = manual().look_up(acceptance.code)
        if entry is None:
            hint = did_you_mean(acceptance.code, manual().spellings(acceptance.code)) or "`harnessc explain` lists them"
            yield Defect(acceptance.location, f"there is no code {quoted(acceptance.code)}", hint)
        elif entry.level == Severity.ERROR:
            yield Defect(acceptance.location, f"'{entry.code}' is an error, which cannot be accepted", "remove it")


TEXT_SCANS = warnings(text.secret, text.hidden_character, text.personal_path)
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
        references.missing_reference,
        assets.skill_format,
        assets.nested_skill,
        withheld.unshipped_script,
        hooks.dead_matcher,
        hooks.slow_hook_rule,
    ),
    *TEXT_SCANS,
    *warnings(
        health.similar_description,
        health.oversized_skill,
        health.no_trigger,
        unknown_code,
    ),
)


@cache
def manual() -> Manual:
    from harnessc.checks.gate import GATE  # Most builds need neither it nor the manual.

    return Manual({"The pack": [LITERAL_CREDENTIAL, *CHECKS], "The pi-core gate": GATE})
