"""GGUF models that the app runs itself, with llama.cpp."""
