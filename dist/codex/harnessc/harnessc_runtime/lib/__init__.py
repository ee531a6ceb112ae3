"""What the other parts of the runtime share."""
