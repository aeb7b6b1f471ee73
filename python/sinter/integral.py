"""Functions of fields: their integrals, the derivatives of those, and their values."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .field import Field, Unknowns
from .mesh import Mesh, Region
from .particles import Particles
from .physics import Trace
from .space import Space
from .tensor import lift, nodes_of

Where = Region | Particles | str | int | None


def region_of(mesh: Mesh, on: Where) -> _core.Region:
    return on._core.region("history") if isinstance(on, Particles) else mesh._region(on)


class Integral:
    """The integral of a function of some Fields, which follows their values.

    The arguments are as for `Form.add`, but the function returns a number or a tensor, and `history` is what
    `Form.history` gives.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        /,
        *fields: Field,
        on: Where = None,
        history: tuple[int, _core.PointData | None] = (0, None),
        **inputs: Any,
    ) -> None:
        mesh = Unknowns(fields[:1]).mesh
        self._trace = Trace(function, fields, inputs, history[0], as_states=True)
        self._unknowns = Unknowns(self._trace.fields)
        self._result = lift(self._trace.tape, self._trace.result)
        self._region, self._history = region_of(mesh, on), history[1]
        self._slopes: _core.Form | None = None

    @property
    def fields(self) -> list[Field]:
        """All that it depends on."""
        return self._unknowns.fields

    def set(self, **parameters: Any) -> None:
        """Gives other values to inputs that are numbers. It compiles nothing."""
        for name, value in parameters.items():
            if name not in self._trace.parameters:
                raise _core.Error(f"the integral has no numbers called '{name}'")
            self._trace.set(name, value)

    def _arguments(self, nodes: list[int]) -> tuple[_core.MixedSpace, _core.Piece, _core.Vector]:
        physics = self._trace.physics([(_core.Role.numbers, nodes)])
        return self._unknowns.space, _core.Piece(physics, self._region, self._history), self._unknowns.gather()

    def value(self) -> Any:
        """The integral, on all ranks: a float, or an array of the function's shape."""
        return _core.integrate(*self._arguments(nodes_of(self._result))).reshape(self._result.shape)[()]

    def at(self, points: ArrayLike) -> NDArray[np.float64]:
        """The function itself at a point, or at rows of points, which are the same on all ranks."""
        places = np.ascontiguousarray(points, dtype=float)
        if places.shape[-1] != self._unknowns.mesh.dim:
            raise _core.Error(f"a point has {self._unknowns.mesh.dim} coordinates here, not {places.shape[-1]}")
        values = _core.sample_points(*self._arguments(nodes_of(self._result)), places)
        return values.reshape(places.shape[:-1] + self._result.shape)[()]

    def at_nodes(self) -> Field:
        """The function itself as a continuous Field: at each node, its mean over the cells around."""
        first = self.fields[0].space
        field = Field(Space(first.mesh, max(first.degree, 1), self._result.size))
        _core.sample_nodes(*self._arguments(nodes_of(self._result)), [("result", field.space._core, field._vector)])
        return field

    def partial(self, by: Field | str | Sequence[Field]) -> Any:
        """The derivative by the entries of a Field, as a Field, with all others held; or by the numbers of a name.

        For a list of Fields it is a list. `Form.gradient` gives the derivative through a solve.
        """
        if self._result.shape != ():
            raise _core.Error(f"only a scalar has a gradient, and this integral has the shape {self._result.shape}")
        trace, (node,) = self._trace, nodes_of(self._result)
        if isinstance(by, str):
            if by not in trace.parameters:
                return 0.0
            nodes = trace.tape.gradient(node, nodes_of(trace.parameters[by]))
            return _core.integrate(*self._arguments(nodes)).reshape(trace.parameters[by].shape)[()]
        physics = trace.physics(trace.slopes(node))
        if self._slopes is None:
            self._slopes = _core.Form(self._unknowns.space)
            self._slopes.add(physics, self._region, [])
        else:
            self._slopes.set(0, physics)
        if self._history is not None:
            self._slopes.history(0).values().copy_from(self._history.values())
        whole = self._unknowns.space.create_vector()
        self._slopes.slope(self._unknowns.empty_form, self._unknowns.gather(), whole)
        parts = [
            self._unknowns.part(self.fields.index(field), whole) if field in self.fields else Field(field.space)
            for field in ([by] if isinstance(by, Field) else by)
        ]
        return parts[0] if isinstance(by, Field) else parts


def integrate(function: Callable[..., Any], /, *fields: Field, **inputs: Any) -> Any:
    """The value of an Integral with these arguments."""
    return Integral(function, *fields, **inputs).value()


def evaluate(function: Callable[..., Any], /, *fields: Field, **inputs: Any) -> Field:
    """A function of fields, such as a stress, as a Field. The arguments are those of an Integral."""
    return Integral(function, *fields, **inputs).at_nodes()
