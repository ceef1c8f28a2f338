"""One URL to one frozen `Outcome`. A visit never writes to the database."""
