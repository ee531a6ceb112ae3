"""Instincts: small habits learned from what agents do, kept for each project in the files that ECC uses."""
