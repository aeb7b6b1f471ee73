"""Particles in the cells of a mesh."""

import dataclasses
import os
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, runtime
from .field import Field
from .mesh import Mesh
from .space import Space


@dataclasses.dataclass(frozen=True)
class ParticleValues:
    """One of the particles' fields, as an input of physics on them."""

    core: _core.PointValues
    shape: tuple[int, ...]


class Particles:
    """Points that carry numbers, each on the rank that has its cell. A term may be integrated over them.

    `fields` maps names to numbers of components; there is always a "position". A "weight" is a particle's share of an
    integral. `walls` maps groups of faces to "reflect" or "absorb". `material` points are those of a body, which
    `carry` moves. A rank's particles are grouped by cell, so their order changes whenever they move.
    """

    def __init__(
        self,
        mesh: Mesh,
        fields: Mapping[str, int] | None = None,
        walls: Mapping[str | int, str] | None = None,
        *,
        material: bool = False,
    ) -> None:
        if any(kind not in ("reflect", "absorb") for kind in (walls or {}).values()):
            raise _core.Error("a wall must be 'reflect' or 'absorb'")
        absorbing = [(mesh._group(group), kind == "absorb") for group, kind in (walls or {}).items()]
        self.mesh, self._added = mesh, 0
        self._core = _core.Particles(Space(mesh, 0)._core, dict(fields or {}), absorbing, material)
        vector, matrix = (mesh.dim,), (mesh.dim, mesh.dim)
        self._shapes: dict[str, tuple[int, ...]] = {
            **dict.fromkeys(("position", "reference", "origin", "displacement"), vector),
            "displacement_gradient": matrix,
            "weight": (),
            **{name: () if width == 1 else (width,) for name, width in (fields or {}).items()},
        }

    def add(self, positions: ArrayLike, **fields: ArrayLike) -> None:
        """Adds particles at rows of coordinates. Each rank gives its own, anywhere in the mesh. Other fields are 0."""
        places = np.ascontiguousarray(positions, dtype=float).reshape(-1, self.mesh.dim)
        ids = (self._added + np.arange(len(places))) * runtime.ranks + runtime.rank
        self._core.add(ids, places, {name: self._rows(name, each, len(places)) for name, each in fields.items()})
        self._added += len(places)

    def fill(self, per_cell: int, on: str | int | None = None) -> None:
        """Replaces them by so many in each cell of the mesh or of a group. A "weight" gets each one's volume."""
        self._core.fill(per_cell, self.mesh._region(on))
        self._added = per_cell * self.mesh.cells

    def _rows(self, name: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
        shape = (count, *self._shapes.get(name, np.shape(values)[1:]))
        return np.ascontiguousarray(np.broadcast_to(np.asarray(values, dtype=float), shape))

    def __len__(self) -> int:
        """Of all ranks."""
        return self._core.count()

    @property
    def ids(self) -> NDArray[np.int64]:
        """Of this rank's particles, in their present order."""
        return self._core.ids()

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        """A copy of a field of this rank's particles, which cannot be written."""
        values = self._core.get(name)
        values.flags.writeable = False
        return values.reshape(-1, *self._shapes.get(name, (values.size // max(len(self.ids), 1) or 1,)))

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        """Sets a field. Setting "position" moves each particle there in a straight line, on which it may meet walls."""
        self._core.set(name, self._rows(name, values, len(self.ids)))

    def given(self, name: str) -> ParticleValues:
        """A field as an input of a term or an integral on these particles."""
        core = self._core.given(name)
        return ParticleValues(core, self._shapes[name] if name in self._shapes else self[name].shape[1:])

    def interpolate(self, field: Field, name: str) -> None:
        """Sets one of their fields to the values that a Field has at their places."""
        self._core.interpolate(field.space._core, field._current(), name)

    def deposit(self, name: str, space: Space) -> Field:
        """The sum over the particles of a scalar field times each test function of a space."""
        load = Field(space)
        self._core.deposit(space._core, load._vector, name)
        return load

    def push(
        self, potential: Field, dt: float, charge_over_mass: float = 1, magnetic_field: Sequence[float] = (0, 0, 0)
    ) -> float:
        """A step of Boris's method for a "velocity" of 3 and a "weight". Returns the sum of weight |v|^2 / 2."""
        return self._core.push(potential.space._core, potential._current(), dt, charge_over_mass, magnetic_field)

    def carry(self, displacement: Field) -> None:
        """Moves material points by a displacement, which ends a step."""
        self._core.carry(displacement.space._core, displacement._current())

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes a .vtkhdf or .vtu file of points, with their fields."""
        self._core.write(os.fspath(path))
