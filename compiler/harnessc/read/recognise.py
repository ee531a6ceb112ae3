"""What a folder is: a plugin, a package of another harness, or a project."""

from harnessc.read.claude.discover import find, is_markdown, is_visible, skill_file
from harnessc.read.claude.manifest import PLUGIN_MANIFEST
from harnessc.read.claude.places import HOOKS_FILE
from harnessc.read.installed import source_tree
from harnessc.read.tree import Tree
from harnessc_ir import Kind

_PLACES = """AGENTS.md AGENTS.override.md CLAUDE.md GEMINI.md QWEN.md .cursorrules .github/copilot-instructions.md
.claude .agents/skills .cursor/rules .cursor/commands .cursor/agents .cursor/skills .cursor/mcp.json .codex .gemini
.opencode opencode.json .qwen .pi .github/instructions .github/prompts .github/agents .github/skills .vscode/mcp.json"""


PROJECT_PLACES = (*_PLACES.split(), ".agents", ".cursor", ".mcp.json")


def has_project_files(tree: Tree) -> bool:
    return any(map(tree.exists, _PLACES.split()))


def is_project(tree: Tree) -> bool:
    """A repository's own `commands/` or `hooks/` folder of code does not make it a plugin."""
    if tree.exists(PLUGIN_MANIFEST) or tree.exists(HOOKS_FILE) or not (tree.has(".claude") or has_project_files(tree)):
        return False
    scout = source_tree(tree.root, tree.boundary, tree.hidden)
    has_kinds = bool(skill_file(scout, "") or find(scout, Kind.SKILL, ["skills"])) or any(
        is_markdown(path) for folder in ("agents", "commands", "rules") for path in scout.walk(folder, is_visible)
    )
    tree.footprint |= scout.footprint
    return not has_kinds
