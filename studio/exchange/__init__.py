"""A reader or a writer for each outside format."""
