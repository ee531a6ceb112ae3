"""The instructions that Gemini CLI loads from a project by itself."""

from harnessc_targets.spec.loading import Loading, Meaning, Setting, each_of

LOADING = Loading(
    at_start=each_of("GEMINI.md"),
    on_touch=each_of("GEMINI.md"),
    hops=5,
    bare_imports=True,
    repeats_imports=True,
    settings=(Setting((".gemini/settings.json",), ("context", "fileName"), Meaning.NAMES, is_inherited=False),),
    in_home=each_of("GEMINI.md"),
    finds_installs_above=False,
)
