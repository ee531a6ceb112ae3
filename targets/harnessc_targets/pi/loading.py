"""The instructions that Pi loads from a project by itself."""

from harnessc_targets.spec.loading import Loading, first_of

LOADING = Loading(
    at_start=first_of("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"),
    added=(".pi/APPEND_SYSTEM.md",),
    in_home=first_of("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"),
    finds_installs_above=False,
)
