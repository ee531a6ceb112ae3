"""The instructions that Cursor loads from a project by itself. Read from its SDK, and never run."""

from harnessc_targets.spec.loading import Cap, Loading, RuleFolder, each_of

_NAMES = each_of("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md")
_CAP = Cap(size=100 * 2**10)

LOADING = Loading(
    at_start=_NAMES + each_of(".cursorrules"),
    on_touch=_NAMES,
    cap=_CAP,
    cap_on_touch=_CAP,
    rules=(RuleFolder(".cursor/rules", ".mdc", "globs", always_key="alwaysApply", is_nested=True),),
)
