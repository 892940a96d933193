"""The page that tests the test."""
