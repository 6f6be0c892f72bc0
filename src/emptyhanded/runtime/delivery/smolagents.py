"""smolagents, where generated code may use the value before the model reads anything."""

from typing import Any

from emptyhanded.runtime.delivery.base import Delivery, ToolFailure
from emptyhanded.runtime.results import Empty, Ok


class Smolagents(Delivery):
    def failure(self, text: str) -> Any:
        raise ToolFailure(text)

    def noted(self, result: Ok[Any] | Empty) -> Any:
        # Text would be truthy, and iterate as characters. So the value stays, and prints as text.
        value = result.value
        if isinstance(value, str):
            return result.to_model()
        stand_in: _Noted
        if isinstance(value, dict):
            stand_in = _NotedDict(value)
        elif isinstance(value, list | tuple | set | frozenset):
            stand_in = _NotedList(value)
        elif result.status == "ok" and result.missing:
            return result.to_model()  # An empty list must never stand in for data.
        else:
            stand_in = _NotedList()
        vars(stand_in).update(_text=result.to_model(), _value=value)
        return stand_in


class _Noted:
    _text = ""
    _value: Any = None

    def __repr__(self) -> str:
        return self._text

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._value, name)


class _NotedList(_Noted, list[Any]):
    pass


class _NotedDict(_Noted, dict[Any, Any]):
    pass
