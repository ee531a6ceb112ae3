"""The source format, which is Claude Code's: where each kind of asset lies, and what its keys mean."""
