"""What people write for Hermes, beyond what its tables write."""

from harnessc_targets.spec.backwards import Backwards

BACKWARDS = Backwards(manifests={"config.yaml": r"(?m)^mcp_servers:"})
