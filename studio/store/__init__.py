"""The project file and its migrations. All SQL lives here."""
