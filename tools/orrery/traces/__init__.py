"""Reading a Paje trace, and saying what it shows."""
