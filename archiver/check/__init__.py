"""Trying the copy in a browser, mending what it lacks, and comparing it with the live site."""
