"""What stops a run, or holds an outcome back from the mirror."""
