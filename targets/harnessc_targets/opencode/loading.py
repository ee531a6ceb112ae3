"""The instructions that OpenCode loads from a project by itself."""

from harnessc_targets.spec.loading import Loading, Meaning, Setting, each_of, first_of

_CONFIGS = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")

LOADING = Loading(
    at_start=each_of("AGENTS.md"),
    fallback=("CLAUDE.md", "CONTEXT.md"),
    on_touch=first_of("AGENTS.md", "CLAUDE.md", "CONTEXT.md"),
    settings=(Setting(_CONFIGS, ("instructions",), Meaning.FILES),),
    in_home=each_of("AGENTS.md"),
)
