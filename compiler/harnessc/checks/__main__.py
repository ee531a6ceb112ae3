"""`python -m harnessc.checks > docs/checks.md` writes the reference page."""

from harnessc.checks.catalogue import manual

print(manual().page(), end="")
