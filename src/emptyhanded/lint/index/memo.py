"""What the resolver has worked out, and what each answer depends on."""

from typing import Any

Dependency = int | str  # A file that was looked into, or a name under which a module was sought.

_MOST_ANSWERS = 30_000
_CUT_SHORT = -1  # Stands among the dependencies of an answer that met a cycle or a limit.


class Memo:
    def __init__(self) -> None:
        self._answers: dict[object, tuple[list[Any], tuple[Dependency, ...]]] = {}
        self._trail: list[Dependency] = []  # In the order of their use.
        self._fleeting: list[object] = []

    def recall(self, key: object) -> list[Any] | None:
        if (known := self._answers.get(key)) is None:
            return None
        self._trail += known[1]
        return known[0]

    def begin(self, key: object, within_cycle: list[Any] | None) -> int:
        """Return the mark that `finish` needs. Until then, the key recalls `within_cycle`."""
        if within_cycle is not None:
            self._answers[key] = within_cycle, (_CUT_SHORT,)
        return len(self._trail)

    def finish(self, key: object, answer: list[Any], mark: int, *, is_local: bool = False) -> None:
        dependencies = tuple(set(self._trail[mark:])) if len(self._trail) > mark else ()
        self._trail[mark:] = dependencies  # Or each answer above would go through the repeats.
        if is_local or _CUT_SHORT in dependencies:
            self._fleeting.append(key)
        self._answers[key] = answer, dependencies

    def consult(self, dependency: Dependency) -> None:
        self._trail.append(dependency)

    def cut_short(self) -> None:
        self._trail.append(_CUT_SHORT)

    def conclude(self) -> set[Dependency]:
        """Return what the answers since the last call depend on.

        Local answers are forgotten now, to save memory. So are those that were cut short, since
        they depend on where the search began.
        """
        while self._fleeting:
            self._answers.pop(self._fleeting.pop(), None)
        if len(self._answers) > _MOST_ANSWERS:
            self._answers.clear()
        dependencies, self._trail = set(self._trail), []
        return dependencies - {_CUT_SHORT}
