"""Runs only in the child process: the one place that imports torch."""
