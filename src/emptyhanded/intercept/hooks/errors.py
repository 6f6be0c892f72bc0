"""The operating system's errors, as the socket module raises them."""

import errno
import os


def connection_refused() -> OSError:
    return ConnectionRefusedError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))


def timed_out() -> OSError:
    return TimeoutError("timed out")
