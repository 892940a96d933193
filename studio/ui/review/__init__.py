"""What the pages that review a run have in common."""
