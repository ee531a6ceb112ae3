"""`$1` as plain text, for harnesses that put an argument there and have no escape."""

import re

from harnessc_targets.spec.target import Trap

_LOOK_BACK = 4_000
_SHELL_FENCE = re.compile(r"```\s*(?:ba|z|k)?sh(?:ell)?\b")


def _respelt(match: re.Match[str]) -> str:
    """`${1}` means the same to a shell. Elsewhere it could be valid and mean something else, and `$ 1` cannot."""
    before = match.string[max(match.start() - _LOOK_BACK, 0) : match.start()]
    in_shell = _SHELL_FENCE.match(before, max(before.rfind("```"), 0)) and "awk" not in before.rpartition("\n")[2]
    return f"${{{match[1]}}}" if in_shell and len(match[1]) == 1 else f"$ {match[1]}"


NUMBERED = Trap(re.compile(r"\$([0-9]+)"), _respelt, "would put an argument in place of '$' and a number")
ALL_ARGUMENTS = Trap(re.compile(r"\$(ARGUMENTS)"), r"${\1}", "would put the arguments in place of this text")
