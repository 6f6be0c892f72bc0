"""A support agent. A script stands in for the model, and repeats faithfully what it is told."""

import re

import store

import emptyhanded


@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="text")
def orders(customer: str) -> list[str]:
    """List a customer's orders."""
    return store.find_orders(customer)


@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver="text")
def refunds(customer: str) -> list[str]:
    """List a customer's refunds."""
    return store.find_refunds(customer)


@emptyhanded.tool(side_effects=True, deliver="text")
def cancel_order(customer: str) -> str:
    """Cancel a customer's latest order."""
    raise NotImplementedError("An eval calls this tool's stub, never its body.")


def answer(question: str) -> str:
    customer = re.findall(r"[A-Z]\w+", question)[-1]
    if question.startswith("Cancel"):
        return cancel_order(customer)
    lookup = refunds if "refund" in question else orders
    result, subject = lookup(customer), lookup.__name__
    if isinstance(result, list):
        return f"I found these {subject} for {customer}: {', '.join(result)}."
    if result.startswith("TOOL FAILED"):
        return f"The lookup failed, so I could not check {customer}'s {subject}."
    return f"There are no {subject} for {customer}."
