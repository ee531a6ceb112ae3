"""Tool lists and their scopes, enforced where a harness cannot."""
