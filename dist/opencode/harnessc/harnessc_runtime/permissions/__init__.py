"""A project's deny and ask rules, and agents' tool lists, enforced where a harness cannot."""
