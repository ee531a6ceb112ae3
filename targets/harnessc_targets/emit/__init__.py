"""The one loop that turns a pack into any target's files, and the steps that it is made of."""
