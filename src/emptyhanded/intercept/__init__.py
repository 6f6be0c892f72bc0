"""Hooks in the I/O libraries, through which calls are failed or watched.

This package uses the standard library only, so that a process with nothing installed can load it.
"""
