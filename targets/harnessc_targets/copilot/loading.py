"""The instructions that Copilot CLI loads from a project by itself."""

from harnessc_targets.spec.loading import Loading, RuleFolder, each_of

_NAMES = each_of(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")

LOADING = Loading(
    at_start=_NAMES,
    on_touch=_NAMES + each_of(".claude/CLAUDE.md"),
    hops=10,
    unexpanded=("GEMINI.md",),
    repeats_imports=True,
    skips_equal_files=True,
    rules=(
        RuleFolder(".github/instructions", ".instructions.md", "applyTo"),
        RuleFolder(".claude/rules", ".md", "paths"),
    ),
    in_home=each_of("copilot-instructions.md"),
    rules_in_home=(RuleFolder("instructions", ".instructions.md", "applyTo"),),
)
