"""Reach tools in another process: an MCP server started over stdio, or a `Server`.

The other process records each call as this one would, with a `Recorder` of its own. The counts
behind `once` and `nth` stay here, since one trial may use many processes.
"""
