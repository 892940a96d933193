"""From an answer and its expected answers to metric values, and from those to a score."""
