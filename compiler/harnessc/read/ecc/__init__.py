"""The manifests that the public project ECC adds to a plugin."""
