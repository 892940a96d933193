"""From stored results to figures and findings."""
