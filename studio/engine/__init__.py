"""The child processes that hold llama.cpp and PyTorch, and the models that they run."""
