"""Equations as sums of terms, their solves, and gradients through those."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, runtime
from .field import Field, Unknowns
from .integral import Integral, Where, region_of
from .physics import Parts, Trace, count_states
from .tensor import nodes_of


@dataclasses.dataclass
class _Term:
    trace: Trace
    fluxes: Parts
    region: _core.Region
    fields: list[int]
    has_own_history: bool


class Form:
    """The equations F(u) = 0 for some Fields, where F is a sum of integrals of physics against their test functions.

    The arguments are those of `add` for the first term, whose fields are the unknowns. After a solve, `iterations`
    has the counts of Newton's method and of the Krylov method.
    """

    def __init__(
        self, physics: Callable[..., Any], /, *fields: Field, on: Where = None, history: int = 0, **inputs: Any
    ) -> None:
        self._unknowns = Unknowns(fields)
        self._core = _core.Form(self._unknowns.space)
        self._terms: list[_Term] = []
        self._solver: _core.Solver | None = None
        self._options: dict[str, Any] = {}
        self._shadows: dict[tuple[str, int], _core.Form] = {}
        self.iterations = (0, 0)
        self.add(physics, *fields, on=on, history=history, **inputs)

    @property
    def fields(self) -> list[Field]:
        """The unknowns."""
        return self._unknowns.fields

    def add(
        self, physics: Callable[..., Any], /, *fields: Field, on: Where = None, history: int = 0, **inputs: Any
    ) -> int:
        """Adds a term, and returns its number.

        `physics` gets a State for each of the `fields`, which by default are the first unknowns, and returns a Flux
        for each. It may also take `x`, `t` and `normal`. `on` is a group of cells, `faces(group)` or Particles.
        With a `history` of so many numbers at each point, it takes those too, and returns their new values last.
        The other keywords are its inputs: numbers, small arrays, formulas, Fields and their gradients.
        """
        chosen = list(fields) or self.fields[: count_states(physics, inputs)]
        if not chosen or any(field not in self.fields for field in chosen):
            raise _core.Error("the fields of a term must be among the form's unknowns")
        trace = Trace(physics, chosen, inputs, history)
        if any(field in self.fields for field in trace.given):
            raise _core.Error(f"{trace.name} has an unknown as an input. Make it one of the term's fields, or copy it")
        region = region_of(self._unknowns.mesh, on)
        own = history > 0 and not hasattr(on, "fill")
        term = _Term(trace, trace.fluxes(), region, [self.fields.index(field) for field in chosen], own)
        number = self._core.add(trace.physics(term.fluxes), term.region, term.fields)
        self._terms.append(term)
        self._solver = None
        self._shadows.clear()
        return number

    def _terms_with(self, parameter: str) -> list[int]:
        return [number for number, term in enumerate(self._terms) if parameter in term.trace.parameters]

    def set(self, **parameters: Any) -> None:
        """Gives other values to inputs that are numbers, in all terms that have them. It compiles nothing."""
        for name in parameters:
            if not self._terms_with(name):
                raise _core.Error(f"no term has numbers called '{name}'. A Field is changed with its own assign")
        for number, term in enumerate(self._terms):
            names = [name for name in parameters if name in term.trace.parameters]
            for name in names:
                term.trace.set(name, parameters[name])
            if names:
                self._core.set(number, term.trace.physics(term.fluxes))

    def _state(self) -> _core.Vector:
        for term in self._terms:
            for field in term.trace.given:
                field._current()
        return self._unknowns.gather()

    def _fitting_solver(self) -> _core.Solver:
        if self._solver is None or not self._solver.fits():
            self._solver = _core.Solver(self._core)
        return self._solver

    def solve(self, t: float | None = None, **options: Any) -> None:
        """Solves for the unknowns, starting from their present values, and raises an Error if that fails.

        `t` is the time or the load that formulas and physics see from now on. The options are PETSc's, such as
        `ksp_rtol=1e-8`. By default it is Newton's method, with a Krylov method and Sinter's multigrid.
        """
        if options != self._options:
            self._solver, self._options = None, options
        try:
            with runtime.petsc_options(options, check=self._solver is None):
                self.iterations = self._fitting_solver().solve(self._state(), t)
        except BaseException:
            self._solver = None
            raise
        self._unknowns.scatter()

    def evolve(self, dt: float, max_time: float, start: float = 0, **options: Any) -> Iterator[float]:
        """Steps physics that reads rates from the present values, and yields the time after each step.

        The steps are equal, and no longer than `dt`. The method is BDF2, unless PETSc's options say otherwise.
        """
        if not 0 < dt < math.inf or not start < max_time < math.inf:
            raise _core.Error("dt must be positive, and max_time must be after the start")
        step = (max_time - start) / math.ceil((max_time - start) / dt * (1 - 1e-12))
        with runtime.petsc_options(options):
            stepper = _core.Stepper(self._core, self._state(), start, step)
            time = stepper.step(max_time)
        while True:
            self._unknowns.scatter()
            yield time
            if time >= max_time:
                return
            self._state()
            time = stepper.step(max_time)

    def commit(self) -> None:
        """Replaces each history by what its physics returns now. A solve leaves it alone, but `evolve` commits."""
        self._core.commit(self._state())

    def history(self, term: int = 0) -> tuple[int, _core.PointData | None]:
        """A term's history, which an Integral on the same region takes as its own `history`."""
        own = self._terms[term]
        return own.trace.history.size, self._core.history(term) if own.has_own_history else None

    def reactions(self) -> dict[str | int, NDArray[np.float64]]:
        """For each Dirichlet condition of the first unknown, the force or the flux that holds it."""
        space = self.fields[0].space
        rows = self._fitting_solver().reactions(self._state())
        return {group: np.reshape(row, space.shape) for group, row in zip(space.dirichlet, rows, strict=True)}

    def _fields_of(self, vector: _core.Vector) -> Any:
        parts = [self._unknowns.part(index, vector) for index in range(len(self.fields))]
        return parts[0] if len(parts) == 1 else tuple(parts)

    def residual(self) -> Any:
        """F at the present values, as a Field for each unknown."""
        result = self._unknowns.space.create_vector()
        self._core.residual(self._state(), result)
        return self._fields_of(result)

    def apply(self, *directions: Field) -> Any:
        """The product of the Jacobian at the present values with a Field for each unknown."""
        result = self._unknowns.space.create_vector()
        self._core.linearize(self._state())
        self._core.apply(self._unknowns.join(directions), result)
        return self._fields_of(result)

    def jacobian(self) -> Any:
        """The Jacobian at the present values, as a matrix-free Mat of petsc4py."""
        runtime.need_petsc4py()
        self._core.linearize(self._state())
        return self._core.jacobian()

    def attach(self, solver: object) -> None:
        """Gives a KSP, SNES or TS of petsc4py this form's functions and operators. Choose its preconditioner first."""
        handle = runtime.handle_of(solver, "KSP", "SNES", "TS")
        self._state()
        getattr(self._core, "attach_" + solver.getClassName().lower())(handle)  # type: ignore[attr-defined]

    def gradient(self, objective: Integral | Field | Sequence[Field], by: Field | str | Sequence[Field | str]) -> Any:
        """The derivative of an objective through the last solve, for the price of one linear solve.

        `by` is a Field among the inputs, which gives a Field of the derivatives by its entries; or the name of
        numbers; or a list of those. In place of an Integral, `objective` may be its derivative by each unknown.
        """
        integral = objective if isinstance(objective, Integral) else None
        if isinstance(objective, Integral):
            loads = objective.partial(self.fields)
        else:
            loads = [objective] if isinstance(objective, Field) else list(objective)
        state, adjoint = self._state(), self._unknowns.space.create_vector()
        with runtime.petsc_options(self._options, check=False):
            self._fitting_solver().solve_adjoint(state, self._unknowns.join(loads), adjoint)
        slopes = [
            self._by_field(each, state, adjoint, integral)
            if isinstance(each, Field)
            else self._by_parameter(each, state, adjoint, integral)
            for each in ([by] if isinstance(by, Field | str) else by)
        ]
        return slopes[0] if isinstance(by, Field | str) else slopes

    def _by_field(self, by: Field, state: _core.Vector, adjoint: _core.Vector, integral: Integral | None) -> Field:
        is_input = any(by in term.trace.given for term in self._terms)
        if by in self.fields or not (is_input or (integral and by in integral.fields)):
            raise _core.Error("a gradient is by an input of the form or of the objective")
        result: Field = integral.partial(by) if integral else Field(by.space)
        if is_input:
            through_solve = by.space._core.create_vector()
            self._core.pull_back(by.space._core, by._vector, state, adjoint, through_solve)
            result._vector.add(-1, through_solve)
        return result

    def _by_parameter(self, name: str, state: _core.Vector, adjoint: _core.Vector, integral: Integral | None) -> Any:
        numbers = self._terms_with(name)
        if not numbers:
            raise _core.Error(f"no term has numbers called '{name}'")
        slopes = np.zeros(self._terms[numbers[0]].trace.parameters[name].shape)
        change = self._unknowns.space.create_vector()
        for entry in range(slopes.size):
            self._shadow(name, entry).slope(self._unknowns.empty_form, state, change)
            slopes.flat[entry] = -change.dot(adjoint)
        return (slopes + (integral.partial(name) if integral else 0))[()]

    def _shadow(self, name: str, entry: int) -> _core.Form:
        """The form whose residual is the derivative of this one's by an entry of a parameter."""
        is_new = (name, entry) not in self._shadows
        if is_new:
            self._shadows[name, entry] = _core.Form(self._unknowns.space)
        shadow = self._shadows[name, entry]
        for place, number in enumerate(self._terms_with(name)):
            term = self._terms[number]
            by = [nodes_of(term.trace.parameters[name])[entry]]
            slopes = [(role, [term.trace.tape.gradient(n, by)[0] for n in nodes]) for role, nodes in term.fluxes]
            if is_new:
                shadow.add(term.trace.physics(slopes), term.region, term.fields)
            else:
                shadow.set(place, term.trace.physics(slopes))
            if term.has_own_history:
                shadow.history(place).values().copy_from(self._core.history(number).values())
        return shadow
