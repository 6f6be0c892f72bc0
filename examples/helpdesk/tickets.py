"""A client for the ticket service. When the service is down, it says there are no tickets."""

import json
import logging
import os
from urllib.parse import urlencode
from urllib.request import urlopen

log = logging.getLogger(__name__)


class TicketClient:
    def __init__(self) -> None:
        self.url = os.environ.get("TICKETS_URL", "http://127.0.0.1:8025")

    def search(self, customer: str) -> list[dict[str, str]]:
        query = urlencode({"customer": customer})
        try:
            with urlopen(f"{self.url}/tickets?{query}", timeout=5) as reply:
                return json.load(reply)
        except Exception as error:
            log.warning("ticket search failed: %s", error)
            return []
