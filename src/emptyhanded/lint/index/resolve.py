"""What a reference stands for: a definition in the indexed files, or a name from outside."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from emptyhanded.lint.index.memo import Memo
from emptyhanded.lint.index.model import Alias, Binding, Class, Function, Import, Module, Scope

_MAX_SYMBOLS = 64
_MAX_INDIRECTION = 60
_MAX_ANCESTORS = 500


class External(NamedTuple):
    """A name from outside the indexed files, spelled as a reference: `httpx.Client.().get`."""

    name: str
    origin: Module | None = None  # The module that imported it.


class Constant(NamedTuple):
    """A name in capitals with a literal value, which is in its scope's `constants`."""

    scope: Scope
    name: str


class Package(NamedTuple):
    """An importable name among the indexed files. A namespace package has no file."""

    location: tuple[str, ...]
    file: int | None


class Instance(NamedTuple):
    of: Class
    after: Class | None = None  # For `super()`: look only past this class.


class Bound(NamedTuple):
    """A function, with the class of the object that it was taken from."""

    function: Function
    receiver: Class | None = None


class Many(NamedTuple):
    """A collection of `item`, or with another `step`, an object that holds one by that name."""

    item: "Symbol"
    step: str = "[]"


Symbol = External | Constant | Package | Class | Instance | Bound | Many


class Importer(Protocol):
    def top_level(self, importer: Module, level: int, name: str) -> list[Package]: ...

    def child(self, package: Package, name: str) -> Package | None: ...

    def module(self, file: int) -> Module: ...


class Resolver:
    """Without an importer it sees one file alone, and every import is external."""

    def __init__(self, importer: Importer | None = None) -> None:
        self._importer = importer
        self.memo = Memo()
        self._indirection = 0

    def resolve(self, scope: Scope, reference: str, receiver: Class | None = None) -> list[Symbol]:
        """Return all that `reference` may be. `receiver` is the class of `self`, when known."""
        key = (scope, reference, receiver)
        if (known := self.memo.recall(key)) is not None:
            return known
        if self._indirection > _MAX_INDIRECTION:
            self.memo.cut_short()
            return []
        mark = self.memo.begin(key, [])  # A cycle, as in `x = x.next()`, adds nothing.
        self._indirection += 1
        head, _, step = reference.rpartition(".")
        if reference == "super.()":
            found = self._super(scope, receiver)
        elif head:
            found = self._take(self.resolve(scope, head, receiver), step)
        elif step.startswith("*"):
            found = self._from_stars(scope.module, step[1:])
        else:
            found = self._name(scope, step, receiver)
        self._indirection -= 1
        self.memo.finish(key, found, mark, is_local=isinstance(scope, Function))
        return found

    def external_names(self, scope: Scope, reference: str) -> list[str]:
        return [s.name for s in self.resolve(scope, reference) if isinstance(s, External)]

    def functions(self, scope: Scope, reference: str) -> list[Function]:
        return [s.function for s in self.resolve(scope, reference) if isinstance(s, Bound)]

    def suppressors(self, scope: Scope, reference: str) -> list[Function]:
        """Return the project's code that drops exceptions in `with reference(...):`."""
        found = self.functions(scope, reference)
        for name in ("__exit__", "__aexit__"):
            found += self.functions(scope, f"{reference}.().{name}")
        return [function for function in found if function.suppresses]

    def ancestry(self, cls: Class) -> list[Class | External]:
        """Return the class and its bases, in the order in which Python searches them."""
        if (order := self.memo.recall(cls)) is None:
            mark = self.memo.begin(cls, [cls])
            lines: list[list[Class | External]] = []
            self._indirection += 1
            for base in self._bases(cls):
                if isinstance(base, Class | External) and base is not cls:
                    lines.append(self.ancestry(base) if isinstance(base, Class) else [base])
            self._indirection -= 1
            above = lines[0] if len(lines) == 1 else _merge([*lines, [line[0] for line in lines]])
            order = [cls, *above[:_MAX_ANCESTORS]]
            self.memo.finish(cls, order, mark)
        return order

    def _bases(self, cls: Class) -> list[Symbol]:
        assert cls.parent is not None
        if self._indirection > _MAX_INDIRECTION:
            self.memo.cut_short()
            return []
        return _flatten(self.resolve(cls.parent, name) for name in cls.bases)

    def member(self, owner: Instance, name: str) -> list[Symbol]:
        if (found := self.memo.recall((owner, name))) is None:
            mark = self.memo.begin((owner, name), None)
            found = self._member(owner, name)
            self.memo.finish((owner, name), found, mark)
        return found

    def public_members(self, owner: Symbol) -> list[Symbol]:
        """Return the functions that a class, an instance or a module defines without a `_`."""
        scopes: list[Scope] = []
        if isinstance(owner, Class | Instance):
            ancestry = self.ancestry(owner if isinstance(owner, Class) else owner.of)
            scopes += (each for each in ancestry if isinstance(each, Class))
        elif isinstance(owner, Package) and owner.file is not None and self._importer:
            self.memo.consult(owner.file)
            scopes.append(self._importer.module(owner.file))
        defined = (
            b for scope in scopes for b in scope.bindings.values() if isinstance(b, Function)
        )
        names = dict.fromkeys(each.name for each in defined if not each.name.startswith("_"))
        return [member for name in names for member in self._step(owner, name)]

    def _member(self, owner: Instance, name: str) -> list[Symbol]:
        ancestry = self.ancestry(owner.of)
        if owner.after in ancestry:
            ancestry = ancestry[ancestry.index(owner.after) + 1 :]
        for cls in ancestry:
            if isinstance(cls, Class) and name in cls.bindings:
                binding = cls.bindings[name]
                if isinstance(binding, Function) and binding.is_property:
                    return [Bound(binding, owner.of), *self._result(Bound(binding, owner.of))]
                return self._lookup(cls, name, owner.of)
        outside = (each for each in ancestry if isinstance(each, External))
        return [External(f"{each.name}.().{name}", each.origin) for each in outside]

    def _name(self, scope: Scope, name: str, receiver: Class | None) -> list[Symbol]:
        if name == "?":
            return []
        current: Scope | None = scope
        while current is not None:
            if current.parent is None and current is not scope:
                return self.resolve(current, name)  # One answer serves all of its functions.
            if isinstance(current, Function) and name == current.receiver:
                assert isinstance(current.parent, Class)
                cls = receiver or current.parent
                return [cls if current.has_decorator("classmethod") else Instance(cls)]
            # A class's names are not visible from inside its methods.
            if name in current.bindings and (current is scope or not isinstance(current, Class)):
                return self._lookup(current, name, receiver)
            current = current.parent
        return self._unbound(scope.module, name) or [External(f"builtins.{name}")]

    def _lookup(self, owner: Scope, name: str, receiver: Class | None) -> list[Symbol]:
        found = self._binding(owner.bindings[name], owner, receiver)
        return [*found, Constant(owner, name)] if name in owner.constants else found

    def _binding(self, bound: Binding | None, owner: Scope, receiver: Class | None) -> list[Symbol]:
        if isinstance(owner, Module):
            receiver = None
        match bound:
            case Function():
                return [Bound(bound, receiver)]
            case Class():
                return [bound]
            case Import():
                return self._import(owner.module, bound)
            case Alias(scope, references, is_list):
                found = _flatten(self.resolve(scope, each, receiver) for each in references)
                return [s if isinstance(s, Many) else Many(s) for s in found] if is_list else found
        return []

    def _import(self, importer: Module, imported: Import) -> list[Symbol]:
        steps = imported.name.split(".") if imported.name else []
        first = "" if imported.level else steps.pop(0)
        tops = self._importer.top_level(importer, imported.level, first) if self._importer else []
        if self._importer is None or not tops:
            return [External("." * imported.level + imported.name, importer)]
        found: list[Symbol] = [*tops]
        for position, step in enumerate(steps, 1):
            # Before the last name only modules count, though `__init__` may rebind the name.
            packages = [s for s in found if isinstance(s, Package) and position < len(steps)]
            inner = [child for each in packages if (child := self._importer.child(each, step))]
            found = list(inner) or self._take(found, step)
        # What the project's `agents` folder lacks must come from the installed `agents`.
        return found or [External("." * imported.level + imported.name, importer)]

    def _from_stars(self, module: Module, name: str) -> list[Symbol]:
        sources = _flatten(self._import(module, star) for star in module.star_imports)
        return self._take([s for s in sources if isinstance(s, Package)], name)

    def _unbound(self, module: Module, name: str) -> list[Symbol]:
        """Stars may lead round in a circle, so go through `resolve`, which notices."""
        return self.resolve(module, f"*{name}") if module.star_imports else []

    def _super(self, scope: Scope, receiver: Class | None) -> list[Symbol]:
        cls = scope.parent
        return [Instance(receiver or cls, after=cls)] if isinstance(cls, Class) else []

    def _take(self, symbols: list[Symbol], step: str) -> list[Symbol]:
        if len(symbols) < 2:
            return self._step(symbols[0], step) if symbols else []
        return _flatten(self._step(symbol, step) for symbol in symbols)

    def _step(self, symbol: Symbol, step: str) -> list[Symbol]:
        match symbol, step:
            case _ if step.startswith("*"):
                return [Many(symbol, step[1:] or "[]")]
            case External(name, origin), _:
                return [External(f"{name}.{step}", origin)]
            case Many(item, taken), _ if step == taken:
                return [item]
            case Many(item, "[]"), "get":
                return [Many(item, "()")]
            case Many(), "values" | "()":
                return [symbol]
            case Class(), "[]":
                return [symbol]
            case Class() as cls, "()":
                return [Instance(cls)]
            case Class() as cls, _:
                return self.member(Instance(cls), step)
            case Instance() as instance, "()":
                # One object as another's `__call__` could lead round for ever.
                called = self.member(instance, "__call__")
                return self._take([s for s in called if not isinstance(s, Instance)], "()")
            case Instance() as instance, _:
                return self.member(instance, step)
            case Bound() as bound, "()":
                return self._result(bound)
            case Package() as package, _:
                return self._in_package(package, step)
        return []

    def _in_package(self, package: Package, name: str) -> list[Symbol]:
        assert self._importer is not None
        found: list[Symbol] = []
        if package.file is not None:
            module = self._importer.module(package.file)
            self.memo.consult(package.file)
            is_bound = name in module.bindings
            found = self.resolve(module, name) if is_bound else self._unbound(module, name)
        child = self._importer.child(package, name)
        return [*found, child] if child and child not in found else found

    def _result(self, bound: Bound) -> list[Symbol]:
        function = bound.function
        found = _flatten(self._returned(bound, reference) for reference in function.returns)
        if function.is_context_manager:
            return self._take(found, "[]")
        return found

    def _returned(self, bound: Bound, reference: str) -> list[Symbol]:
        owner, steps = bound.receiver or bound.function.parent, reference.split(".")
        if "Self" not in steps or not isinstance(owner, Class):
            return self.resolve(bound.function, reference, bound.receiver)
        found: list[Symbol] = [owner]
        for step in steps[steps.index("Self") + 1 :]:
            found = self._take(found, step)
        return found


def _flatten(groups: Iterable[list[Symbol]]) -> list[Symbol]:
    return list(dict.fromkeys(symbol for group in groups for symbol in group))[:_MAX_SYMBOLS]


def _merge(lines: list[list[Class | External]]) -> list[Class | External]:
    """Python's C3 merge. Where no order is consistent, the first base goes first."""
    merged: list[Class | External] = []
    while lines := [line for line in lines if line]:
        waiting = {cls for line in lines for cls in line[1:]}
        head = next((line[0] for line in lines if line[0] not in waiting), lines[0][0])
        merged.append(head)
        lines = [[cls for cls in line if cls != head] for line in lines]
    return merged
