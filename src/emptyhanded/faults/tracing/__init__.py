"""Trace a call, and find the line that dropped a failure."""
