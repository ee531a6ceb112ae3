"""The proof of a team's repository: what each harness is told there, and what it refuses."""
