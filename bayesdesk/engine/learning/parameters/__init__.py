"""Parameter learning: counting, smoothing and EM."""
