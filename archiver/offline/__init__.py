"""What the commands that work on a finished archive share."""
