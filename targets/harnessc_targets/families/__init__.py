"""What related harnesses share."""
