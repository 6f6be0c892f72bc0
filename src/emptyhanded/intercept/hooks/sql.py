"""What the SQL hooks share."""

from emptyhanded.intercept.fault import Kind

# A server can go away at any time, but a local file can be refused only when it is opened.
SERVER_KINDS: tuple[Kind, ...] = ("refused", "timeout", "db_error")
FILE_KINDS: tuple[Kind, ...] = ("db_error", "timeout")
