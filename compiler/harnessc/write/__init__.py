"""Write: the one reconciler, which brings a folder up to date for a build or an install and touches only what we own.

`observe` and `entries` find what is at each destination, `decide` says what happens to it, and `apply` makes the
changes. What we own is stored in a bundle's `lock` or an install's `ledger`.
"""
