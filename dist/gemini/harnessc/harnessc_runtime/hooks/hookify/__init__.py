"""Hookify: rules written as Markdown that warn about, or block, a command, an edit, a prompt or a stop."""
