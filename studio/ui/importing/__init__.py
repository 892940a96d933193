"""Bringing cases and prompts into an open project, and taking them out."""
