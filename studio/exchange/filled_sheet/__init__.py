"""A user's sheet as it was, with answers in its empty cells or in new columns."""
