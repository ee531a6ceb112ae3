"""The memory vault: Markdown notes in the `ecc.memory.v1` format that any harness can save and recall."""
