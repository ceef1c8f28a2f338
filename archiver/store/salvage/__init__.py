"""Making a sound database from what can be read of a damaged one."""
