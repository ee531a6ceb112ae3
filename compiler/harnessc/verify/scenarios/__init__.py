"""What is tried in a harness, and what must come of it."""
