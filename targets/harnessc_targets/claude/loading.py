"""The instructions that Claude Code loads from a project by itself."""

from harnessc_targets.spec.loading import Loading, RuleFolder, each_of

_NAMES = each_of("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")

LOADING = Loading(
    at_start=_NAMES,
    fallback=("AGENTS.md",),
    on_touch=_NAMES,
    falls_back_on_touch=True,
    hops=4,
    drops_comments=True,
    rules=(RuleFolder(".claude/rules", ".md", "paths", expands_imports=True, has_hidden=True),),
    in_home=each_of("CLAUDE.md"),
    rules_in_home=(RuleFolder("rules", ".md", "paths", expands_imports=True, has_hidden=True),),
)
