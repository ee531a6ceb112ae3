"""The instructions that Codex loads from a project by itself."""

from harnessc_targets.spec.loading import Cap, Loading, Meaning, Setting, first_of

_CONFIG = (".codex/config.toml",)

LOADING = Loading(
    at_start=first_of("AGENTS.override.md", "AGENTS.md"),
    cap=Cap(size=32 * 2**10, is_shared=True),
    settings=(
        Setting(_CONFIG, ("project_doc_fallback_filenames",), Meaning.LAST_RESORTS),
        Setting(_CONFIG, ("project_doc_max_bytes",), Meaning.CAP),
        Setting(_CONFIG, ("developer_instructions",), Meaning.TEXT),
    ),
    in_home=first_of("AGENTS.override.md", "AGENTS.md"),
)
