"""Spaces of Lagrange functions."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, runtime
from .mesh import Mesh

Formula = float | str
Condition = Formula | Sequence[Formula | None]


def spelling(value: Formula) -> str:
    """A number or a formula as the text of a formula."""
    return value if isinstance(value, str) else repr(float(value))


class Space:
    """Lagrange functions of a degree on a mesh. Degree 0 has a value for each cell.

    `dirichlet` maps groups to prescribed values: a number, a formula in x, y, z and t, a list of those with None for
    a free component, or "roller" to hold just the normal component. Where groups meet, the later one holds.
    Integrals use degree + 1 + `q_extra` Gauss points in each direction.
    """

    def __init__(
        self,
        mesh: Mesh,
        degree: int = 1,
        components: int = 1,
        dirichlet: Mapping[str | int, Condition] | None = None,
        *,
        discontinuous: bool = False,
        q_extra: int = 0,
    ) -> None:
        self.mesh, self.degree, self.components = mesh, degree, components
        self.dirichlet = dict(dirichlet or {})
        conditions = [(mesh._group(group), self._values(group, each)) for group, each in self.dirichlet.items()]
        self._core = _core.Space(
            mesh._context, mesh._core, degree, components, q_extra, discontinuous or degree == 0, conditions
        )

    def _values(self, group: str | int, condition: Condition) -> dict[int, str]:
        if isinstance(condition, str) and condition.lower() == "roller":
            return {}
        values = np.array(condition, dtype=object)
        if values.shape not in ((), (self.components,)) or all(each is None for each in values.flat):
            raise _core.Error(f"the condition on '{group}' needs one value, or an entry for each of {self.components}")
        each_component = enumerate(np.broadcast_to(values, self.components))
        return {component: spelling(value) for component, value in each_component if value is not None}

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a value at a point. One component is a scalar."""
        return () if self.components == 1 else (self.components,)

    @property
    def dofs(self) -> int:
        """The unknowns of all ranks, without the prescribed ones."""
        return self._core.dofs()

    @functools.cached_property
    def coordinates(self) -> NDArray[np.float64]:
        """A row for each node of `Field.array`. For degree 0, these are the centres of the cells."""
        return self._core.coordinates().reshape(-1, self.mesh.dim)

    @property
    def dm(self) -> Any:
        """A DMPlex of petsc4py with this space's section."""
        runtime.need_petsc4py()
        return self._core.to_petsc4py()
