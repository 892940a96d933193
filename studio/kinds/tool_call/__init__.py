"""Tool calls as a kind of answer. The window calls them actions."""
