"""The one driver of a build: a request goes through the pipeline, and its bundles are written."""
