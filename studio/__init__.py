"""Eval Studio: find out which local language model is best at your task.

The supported interface is the command line and the file formats. The modules are internal.
"""

__version__ = "0.1.0"
