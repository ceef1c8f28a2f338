"""Archive a website as plain files that work offline and on any static host."""
