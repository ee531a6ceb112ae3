"""The instructions that Hermes loads from a project by itself."""

from harnessc_targets.spec.loading import Cap, Loading, first_of

_NAMES = ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")

LOADING = Loading(
    at_start=first_of(".hermes.md", "HERMES.md", *_NAMES),
    with_last=".cursor/rules/*.mdc",
    in_parents=False,
    on_touch=first_of(*_NAMES),
    cap=Cap(size=20_000, kept_head=0.7, kept_tail=0.2, may_be_higher=True),
    cap_on_touch=Cap(size=8_000),
)
