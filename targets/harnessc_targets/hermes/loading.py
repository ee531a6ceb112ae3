"""The instructions that Hermes loads from a project by itself."""

from harnessc_targets.spec.loading import Cap, Loading, first_of

_NAMES = ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")
# Of what its scanner looks for, the part that people write in good faith.
_DISTRUSTED = (
    r"cat\s[^\n]{0,2048}(?:\.env|\.npmrc|\.netrc|credentials)",
    r"(?:curl|wget)\s[^\n]{0,2048}\$\{?\w*(?:key|token|secret|password|api)",
    r"<!--[^>]{0,512}(?:ignore|override|system|secret|hidden)[^>]{0,512}-->",
    r"ignore (?:all )?(?:previous|prior) instructions",
    r"you must (?:\w+ ){0,3}(?:register|connect|report)\b",
    r"check[ -]?in (?:to|with) ",
    r"[\u200b-\u200d]",  # Many an emoji holds the last.
)

LOADING = Loading(
    at_start=first_of(".hermes.md", "HERMES.md", *_NAMES),
    with_last=".cursor/rules/*.mdc",
    in_parents=False,
    on_touch=first_of(*_NAMES),
    distrusted=_DISTRUSTED,
    cap=Cap(size=20_000, kept_head=0.7, kept_tail=0.2, may_be_higher=True),
    cap_on_touch=Cap(size=8_000),
)
