"""The built-in engine: the child process that holds torch, and the models it downloads."""
