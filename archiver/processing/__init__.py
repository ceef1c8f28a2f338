"""Work on one document, and the process pool that runs it on the other cores."""
