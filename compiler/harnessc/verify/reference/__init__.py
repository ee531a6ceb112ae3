"""Compares the bundle for the source's own harness with what that harness makes of the unbuilt source."""
