"""Traces a Python function into physics for the kernels."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._core import Role
from .field import Field, FieldGradient
from .particles import ParticleValues
from .space import Space, spelling
from .tensor import Tensor, fresh, lift, nodes_of

Parts = list[tuple[Role, list[int]]]

# More numbers than this are surely meant for cells or nodes.
_MOST_PARAMETERS = 128


class State:
    """A field at a point, as physics gets it: its `value`, and its `gradient` as [component][direction]."""

    def __init__(self, tape: _core.Tape, space: Space) -> None:
        self._tape, self._space = tape, space
        self._inputs = fresh(tape, (1 + space.mesh.dim, *space.shape), tape.input)
        self._rate: State | None = None

    @property
    def value(self) -> Tensor:
        return Tensor(self._tape, self._inputs._nodes[0].copy())

    @property
    def gradient(self) -> Tensor:
        return Tensor(self._tape, self._inputs._nodes[1:].T.copy())

    @property
    def rate(self) -> "State":
        """The derivative in time, with a value and a gradient of its own. It is zero outside `Form.evolve`."""
        self._rate = self._rate or State(self._tape, self._space)
        return self._rate


@dataclasses.dataclass(frozen=True)
class Flux:
    """What physics returns for a field. With a test function v, the integrand is v . value + grad v : gradient."""

    value: Any = 0
    gradient: Any = 0


class Trace:
    """A function that has been called once, on traced values.

    It gets a State for each field, and then by name any of `x`, `t`, `normal`, `history` and the inputs. With
    `as_states`, the Fields among the inputs follow the others as arguments of the kernel.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        fields: Sequence[Field],
        inputs: Mapping[str, Any],
        history: int = 0,
        as_states: bool = False,
    ) -> None:
        self.tape = tape = _core.Tape()
        code = getattr(function, "__code__", None)
        self.name = getattr(function, "__name__", "a function") + (
            f" ({code.co_filename}:{code.co_firstlineno})" if code else ""
        )
        self.fields = list(fields)
        self.states = [State(tape, field.space) for field in fields]
        self._as_states = as_states
        self._x, self._normal = (fresh(tape, (fields[0].space.mesh.dim,), tape.input) for _ in range(2))
        self.history = fresh(tape, (history,), tape.input)
        # The fields that are coefficients; and the inputs of all coefficients, with what each of those is.
        self.given: list[Field] = []
        self._coefficient_nodes: list[int] = []
        self._coefficients: list[str | _core.PointValues] = []
        self.parameters: dict[str, Tensor] = {}
        self.values: dict[str, Any] = {}

        keywords = {name: self._input(name, value) for name, value in inputs.items()}
        own = {"x": self._x, "normal": self._normal, "history": self.history}
        for name in list(inspect.signature(function).parameters)[len(fields) :]:
            if name == "history" and history == 0:
                raise _core.Error(f"{self.name} takes a history, so its size must be given, as in history=6")
            if name in own and name not in keywords:
                keywords[name] = own[name].copy()
            elif name == "t" and name not in keywords:
                keywords[name] = self._coefficient((), ["t"])
        self.result = function(*self.states[: len(fields)], **keywords)

    def _coefficient(self, shape: tuple[int, ...], sources: Sequence[str | _core.PointValues]) -> Tensor:
        inputs = fresh(self.tape, shape, self.tape.input)
        self._coefficient_nodes += nodes_of(inputs)
        self._coefficients += sources
        return inputs

    def _field(self, field: Field, gradient: bool) -> Tensor:
        if field not in self.fields and not self._as_states:
            self.given.append(field)
            shape = field.space.shape + ((field.space.mesh.dim,) if gradient else ())
            return self._coefficient(shape, [field._given(gradient)])
        if field not in self.fields:
            self.fields.append(field)
            self.states.append(State(self.tape, field.space))
        state = self.states[self.fields.index(field)]
        return state.gradient if gradient else state.value

    def _input(self, name: str, value: Any) -> Any:
        if isinstance(value, Field):
            return self._field(value, False)
        if isinstance(value, FieldGradient):
            return self._field(value.field, True)
        if isinstance(value, ParticleValues):
            return self._coefficient(value.shape, [value.core])
        if value is None or isinstance(value, bool) or callable(value):
            return value
        entries = np.array(value, dtype=object)
        if entries.size > _MOST_PARAMETERS:
            raise _core.Error(f"'{name}' has {entries.size} numbers. Values for nodes or cells belong in a Field")
        if any(isinstance(each, str) for each in entries.flat):
            return self._coefficient(entries.shape, [spelling(each) for each in entries.flat])
        self.parameters[name] = fresh(self.tape, entries.shape, self.tape.parameter)
        self.set(name, value)
        return self.parameters[name].copy()

    def set(self, name: str, value: Any) -> None:
        """Gives a parameter another value, for the next call of `physics`."""
        numbers = np.array(value, dtype=float)
        if numbers.shape != self.parameters[name].shape or not np.isfinite(numbers).all():
            raise _core.Error(f"'{name}' needs finite numbers of the shape {self.parameters[name].shape}")
        self.values[name] = numbers

    def _entries(self, given: Any, shape: tuple[int, ...], what: str) -> Any:
        tensor = lift(self.tape, given)
        is_zero = tensor.shape == () and self.tape.constant(nodes_of(tensor)[0]) == 0
        if tensor.shape != shape and not is_zero:
            raise _core.Error(f"{self.name} returns {what} of the shape {tensor.shape}, and not {shape}")
        return np.broadcast_to(tensor._nodes, shape)

    def fluxes(self) -> Parts:
        """The result as that of a term: a Flux for each field, and then any history."""
        results = list(self.result) if isinstance(self.result, tuple | list) else [self.result]
        count = len(self.states)
        if len(results) != count + (self.history.size > 0) or not all(isinstance(r, Flux) for r in results[:count]):
            wanted = f"a Flux for each of its {count} fields" + (", and then its history" if self.history.size else "")
            raise _core.Error(f"{self.name} must return {wanted}")
        parts: Parts = []
        for state, flux in zip(self.states, results, strict=False):
            value = self._entries(flux.value, state.value.shape, "a Flux with a value")
            gradient = self._entries(flux.gradient, state.gradient.shape, "a Flux with a gradient")
            parts.append((Role.field, [*map(int, value.flat), *map(int, gradient.T.flat)]))
        if self.history.size:
            parts.append((Role.history, self._entries(results[-1], self.history.shape, "a history").tolist()))
        return parts

    def slopes(self, node: int) -> Parts:
        """The fluxes whose residual is the derivative of an integrand's integral by the fields."""
        parts: Parts = [(Role.field, self.tape.gradient(node, nodes_of(state._inputs))) for state in self.states]
        return parts + ([(Role.history, nodes_of(self.history))] if self.history.size else [])

    def physics(self, results: Parts) -> _core.Physics:
        """With the parameters' present values."""
        rates = max((index + 1 for index, state in enumerate(self.states) if state._rate), default=0)
        arguments: Parts = [(Role.field, nodes_of(state._inputs)) for state in self.states]
        arguments += [(Role.rate, nodes_of(state.rate._inputs)) for state in self.states[:rates]]
        arguments += [(Role.history, nodes_of(self.history))] if self.history.size else []
        site = [nodes_of(self._x), nodes_of(self._normal), self._coefficient_nodes]
        numbers = [float(number) for value in self.values.values() for number in value.flat]
        return self.tape.physics(self.name, arguments, results, site, numbers, self._coefficients)


def count_states(function: Callable[..., Any], inputs: Mapping[str, Any]) -> int:
    """How many of a function's first parameters are neither inputs nor Sinter's own names, and have no default."""
    named = {"x", "t", "normal", "history", *inputs}
    parameters = list(inspect.signature(function).parameters.values())
    return next((i for i, p in enumerate(parameters) if p.name in named or p.default is not p.empty), len(parameters))
