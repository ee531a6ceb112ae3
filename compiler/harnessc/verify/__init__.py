"""Proves bundles in the real harnesses, against a scripted model."""
