"""What harnessc can report: the codes, the errors that carry them, the limits, and what a pack accepts."""
