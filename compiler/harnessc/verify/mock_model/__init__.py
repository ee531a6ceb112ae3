"""A scripted model on loopback, which speaks the harnesses' model APIs."""
