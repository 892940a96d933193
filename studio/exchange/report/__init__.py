"""A run as a report for someone who was not there: one HTML file, or a PDF made from it."""
