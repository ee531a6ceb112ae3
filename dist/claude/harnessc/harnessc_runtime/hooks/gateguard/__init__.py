"""GateGuard: denies the first blind edit of a file, and a destructive command, once each, with a request for facts."""
