"""What a pack is made of: its assets with their bodies, and its hooks, servers and permissions."""
