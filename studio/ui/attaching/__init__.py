"""Attaching pictures and documents, from a file dialog, a drop or the clipboard."""
