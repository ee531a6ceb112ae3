"""Where a real harness runs: a throwaway home, a time limit, and a pack that cannot start its own code."""
