"""The window. It draws and forwards; the other layers compute."""

import builtins

import PySide6.QtCore  # noqa: F401

# For its `__feature__` switches, which we do not use, PySide reads the source of every module that
# is imported after it. That nearly doubles import times, and can break pydantic's import.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
