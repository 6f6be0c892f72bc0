"""Inject faults into another Python process, in which nothing of ours is installed.

`channel` runs in the parent. `site/sitecustomize.py`, `link` and `mcp_server` run in the child.
"""
