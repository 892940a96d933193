"""What the pages draw: the open project, its results, the models and the work under way."""
