"""Defining actions (tools), and the calls that a case expects of them."""
