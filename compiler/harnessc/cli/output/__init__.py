"""How the commands print: messages, tables, progress, and the formats of a pull request."""
