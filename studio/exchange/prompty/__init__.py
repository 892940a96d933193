"""Prompty files, in both versions of the format."""
