"""The instructions that Qwen Code loads from a project by itself."""

from harnessc_targets.spec.loading import Loading, Meaning, RuleFolder, Setting, each_of

LOADING = Loading(
    at_start=each_of("QWEN.md", "AGENTS.md"),
    hops=5,
    bare_imports=True,
    repeats_imports=True,
    rules=(RuleFolder(".qwen/rules", ".md", "paths"),),
    settings=(Setting((".qwen/settings.json",), ("context", "fileName"), Meaning.NAMES, is_inherited=False),),
    in_home=each_of("QWEN.md", "AGENTS.md"),
    rules_in_home=(RuleFolder("rules", ".md", "paths"),),
)
