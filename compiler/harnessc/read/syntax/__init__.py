"""Text to data, with a location for each piece: Markdown, headers, YAML, JSON and placeholders."""
