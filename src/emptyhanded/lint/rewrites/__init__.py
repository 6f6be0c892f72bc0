"""The rewrite of a finding's own function: what `check` shows as help, and what `fix` applies.

libcst finds the places. The edits are spans of text, so every other byte of the file stays.
"""
