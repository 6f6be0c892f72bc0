"""The runtime's logger. It has no handler, so with logging unconfigured it writes to stderr."""

import logging

from emptyhanded.runtime.scrub import excerpt

logger = logging.getLogger("emptyhanded")


def _scrub_traceback(record: logging.LogRecord) -> bool:
    # Formatters print `exc_text` when it is set. Error trackers still get `exc_info`.
    if record.exc_info:
        record.exc_text = excerpt(logging.Formatter().formatException(record.exc_info), 100_000)
    return True


logger.addFilter(_scrub_traceback)
