"""How to tell what an install wrote from what the user did. Both reading and installing need to know."""
