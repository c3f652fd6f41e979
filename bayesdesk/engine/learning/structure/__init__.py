"""Structure learning: searches, the bootstrap and structural EM."""
