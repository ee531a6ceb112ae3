"""What people write for Pi, beyond what its tables write."""

from harnessc_ir import Kind
from harnessc_targets.spec.backwards import AssetFolder, Backwards, ServerPlace
from harnessc_targets.spec.layout import Scope

BACKWARDS = Backwards(
    folders=(AssetFolder(Kind.SKILL, ".pi/skills"), AssetFolder(Kind.AGENT, ".pi/agents", is_loaded=False)),
    server_files={Scope.PROJECT: (ServerPlace(".pi/mcp.json", "mcpServers"),)},
    uncarried={Scope.PROJECT: (".pi/settings.json",)},
    manifests={"package.json": r'"pi"\s*:\s*\{'},
    manifest_keys={"skills": Kind.SKILL, "prompts": Kind.COMMAND},
    components_key="pi",
)
