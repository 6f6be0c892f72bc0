"""LangChain and LangGraph, where an exception from a tool ends the run."""

import typing
from typing import Any

from emptyhanded.runtime import signature
from emptyhanded.runtime.delivery.base import Delivery
from emptyhanded.runtime.results import Empty, Ok


class LangChain(Delivery):
    def failure(self, text: str) -> Any:
        return (text, None) if self._returns_pair() else text

    def noted(self, result: Ok[Any] | Empty) -> Any:
        value = result.value
        if self._returns_pair():
            is_pair = isinstance(value, tuple) and len(value) == 2
            return result.to_model(), value[1] if is_pair else None
        return result.to_model()

    def _returns_pair(self) -> bool:
        """Under `response_format="content_and_artifact"`, anything but a pair ends the run."""
        payload = signature.payload_type(self.function)
        members = typing.get_args(payload)
        return typing.get_origin(payload) is tuple and len(members) == 2 and members[1] is not ...
