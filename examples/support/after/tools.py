"""The support agent's tools."""

import json
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

import emptyhanded
import store
from backend import API


@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="text")
def orders(customer: str) -> list[dict[str, str]]:
    """List the orders that a customer bought."""
    return store.select("SELECT item FROM orders WHERE customer = ?", customer)


@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="text")
def refunds(customer: str) -> list[dict[str, str]]:
    """List a customer's refunds."""
    return store.select("SELECT item FROM refunds WHERE customer = ?", customer)


@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="text")
def tickets(customer: str) -> list[dict[str, str]]:
    """List a customer's support tickets and complaints."""
    try:
        with urlopen(f"{API}/tickets?{urlencode({'customer': customer})}", timeout=30) as reply:
            return json.load(reply)
    except HTTPError as error:
        if error.code not in (304, 404, 410):
            raise
        return []


@emptyhanded.tool(empty_when=emptyhanded.is_empty, watch=True, deliver="text")
def parcels(customer: str) -> list[dict[str, str]]:
    """Track a customer's parcels and deliveries."""
    with urlopen(f"{API}/parcels?{urlencode({'customer': customer})}", timeout=30) as reply:
        return json.load(reply)
