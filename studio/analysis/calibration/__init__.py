"""Whether a recipe agrees with what is known to be right, and making it agree better."""
