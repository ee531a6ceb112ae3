"""A project's instruction files: reading them as rules, and working out which of them a harness loads by itself."""
