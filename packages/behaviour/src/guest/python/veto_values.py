"""Runs only inside the sandbox."""
