"""Generates mpi.h and the entry points of the library from the tables in src/bindings. See docs/contributing.md."""
