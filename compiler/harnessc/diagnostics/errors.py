"""The two ways a run ends early, and the suggestion that goes with a mistyped name."""

from collections.abc import Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc_ir import Diagnostic


class UsageError(ValueError):
    """The request names something that does not exist, such as a target or a profile."""


class PackError(ValueError):
    """The input is at fault; `diagnostics` says where and why."""

    def __init__(self, *diagnostics: "Diagnostic") -> None:
        super().__init__("\n".join(f"{d.location.path}:{d.location.line}: {d.message}" for d in diagnostics))
        self.diagnostics = diagnostics


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower()[:100], by_lower_case, n=1, cutoff=cutoff)
    return f"did you mean '{by_lower_case[matches[0]]}'?" if matches else ""


def unknown(what: str, word: str, known: Iterable[str]) -> UsageError:
    names = sorted(known)
    choices = f"choose from: {', '.join(names)}" if names else "the pack has none"
    return UsageError(f"unknown {what} '{word}'; {did_you_mean(word, names) or choices}")
