"""What becomes of a document that cannot be read: it is saved as it came, and the run goes on."""

import logging

from archiver.errors import ArchiverError
from archiver.plugins.hooks import HookFailed
from archiver.processing.pool import ProcessDied

logger = logging.getLogger(__name__)


def reason_for(error: Exception, doing: str = "reading") -> str:
    """Name an unforeseen error in the work on one document. One raised on purpose is raised again."""
    if isinstance(error, ArchiverError | HookFailed):
        raise error
    logger.info("An unforeseen error in %s a document", doing, exc_info=error)
    if isinstance(error, ProcessDied | MemoryError):
        return f"{doing} it used up the memory or crashed the parser"
    # `ascii` keeps the site's text, which a message may quote, fit for the database and the terminal.
    return f"{doing} it raised {type(error).__name__}: {ascii(str(error)[:200])[1:-1]}"
