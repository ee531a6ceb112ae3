"""Settings of pack.yaml that have no effect."""

from collections.abc import Iterator

from harnessc.checks.check import Finding, Subject, quoted
from harnessc.errors import did_you_mean
from harnessc_ir import Severity


def unknown_code(subject: Subject) -> Iterator[Finding]:
    """An `accept` entry in pack.yaml has a code that is neither a warning nor a loss.

    The entry accepts nothing. A loss's code is its grade and field, such as `dropped-color`. An error cannot be
    accepted.
    """
    if not subject.source.config.accept:
        return
    from harnessc.checks import manual  # It lists this check too.

    for acceptance in subject.source.config.accept:
        entry = manual.look_up(acceptance.code)
        if entry is None:
            hint = did_you_mean(acceptance.code, manual.spellings(acceptance.code)) or "`harnessc explain` lists them"
            yield Finding(acceptance.location, f"there is no code {quoted(acceptance.code)}", hint)
        elif entry.level == Severity.ERROR:
            yield Finding(acceptance.location, f"'{entry.code}' is an error, which cannot be accepted", "remove it")
