"""What each chart shows, apart from how it is drawn: the window and the reports both use these."""
