"""Plan, generate and score, with progress, pause, stop and resume."""
