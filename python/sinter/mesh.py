"""Meshes, and the parts of one that terms are integrated over."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, runtime

# PETSc's numbers for the sides of a box, by dimension.
_SIDES = {
    1: ("xmin", "xmax"),
    2: ("ymin", "xmax", "ymax", "xmin"),
    3: ("zmin", "zmax", "ymin", "ymax", "xmax", "xmin"),
}


@dataclasses.dataclass(frozen=True)
class Region:
    """The cells, faces, edges or points of a group, which is known by its name or its number."""

    kind: str
    group: str | int = ""


def faces(group: str | int = "boundary") -> Region:
    """The faces of a group. In physics, `normal` points out of the mesh there."""
    return Region("faces", group)


def edges(group: str | int) -> Region:
    """The edges of a group."""
    return Region("edges", group)


def points(group: str | int) -> Region:
    """The points of a group. An integral over them is the sum of their values."""
    return Region("points", group)


def _indices(given: ArrayLike, count: int | None = None) -> NDArray[np.int64]:
    """From indices, or from a mask of `count` entries."""
    array = np.asarray(given)
    if array.dtype == bool and array.shape == (count,):
        array = np.flatnonzero(array)
    if array.size > 0 and array.dtype.kind not in "iu":
        raise _core.Error(f"expected whole numbers, or a mask for all entries, and not {array.dtype} of {array.shape}")
    return np.ascontiguousarray(array, dtype=np.int64)


class Mesh:
    """A mesh that is dealt out to the ranks, and the backend that works on it.

    `backend` is "cpu", "cuda", "hip" or a name of -ceed. `refine` halves the cells so many times.
    """

    def __init__(self, core: _core.Mesh, backend: str | None, sides: Sequence[str] = ()) -> None:
        self._core = core
        self._context = runtime.context(backend)
        self._sides = {name: str(number + 1) for number, name in enumerate(sides)}

    @classmethod
    def box(
        cls,
        cells: Sequence[int],
        upper: Sequence[float] | None = None,
        lower: Sequence[float] | None = None,
        *,
        simplex: bool = False,
        periodic: Sequence[bool] | None = None,
        backend: str | None = None,
    ) -> "Mesh":
        """A box, by default the unit one, whose sides are the groups "xmin", "xmax", "ymin" and so on."""
        dim = len(cells)
        options = {
            "dm_plex_dim": dim,
            "dm_plex_simplex": simplex,
            "dm_plex_box_faces": list(cells),
            "dm_plex_box_upper": [1] * dim if upper is None else list(upper),
            "dm_plex_box_lower": [0] * dim if lower is None else list(lower),
            "dm_plex_box_bd": ["periodic" if each else "none" for each in periodic or [False] * dim],
        }
        with runtime.petsc_options(options, check=False):
            return cls(_core.Mesh.from_options(), backend, _SIDES[dim])

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, refine: int = 0, backend: str | None = None) -> "Mesh":
        """A file of Gmsh, Exodus II or Abaqus, with its groups."""
        with runtime.petsc_options({"dm_plex_filename": os.fspath(path), "dm_refine": refine}, check=False):
            return cls(_core.Mesh.from_options(), backend)

    @classmethod
    def from_arrays(
        cls,
        points: ArrayLike,
        cells: Mapping[str, ArrayLike],
        *,
        cell_groups: Mapping[str, ArrayLike] | None = None,
        point_groups: Mapping[str, ArrayLike] | None = None,
        refine: int = 0,
        backend: str | None = None,
    ) -> "Mesh":
        """From rank 0's coordinates, and its cells' points by meshio's name of their type, such as "tetra".

        A group is a mask or a list of indices. One of points stands also for the faces that have no other points.
        """
        coordinates = np.ascontiguousarray(points, dtype=float)
        blocks = [(kind, _indices(nodes)) for kind, nodes in cells.items()]
        if coordinates.ndim != 2 or any(nodes.ndim != 2 for _, nodes in blocks):
            raise _core.Error("the points need a row of coordinates each, and the cells a row of points")
        count = sum(len(nodes) for _, nodes in blocks)
        of_cells = {name: _indices(each, count) for name, each in (cell_groups or {}).items()}
        of_points = {name: _indices(each, len(coordinates)) for name, each in (point_groups or {}).items()}
        return cls(_core.Mesh.from_arrays(coordinates, blocks, of_cells, of_points, refine), backend)

    @classmethod
    def from_petsc(cls, dm: object, *, backend: str | None = None) -> "Mesh":
        """A DMPlex of petsc4py, which must not change afterwards."""
        return cls(_core.Mesh.from_handle(runtime.handle_of(dm, "DMPlex")), backend)

    @property
    def dm(self) -> Any:
        """The mesh as a DMPlex of petsc4py."""
        runtime.need_petsc4py()
        return self._core.to_petsc4py()

    @property
    def dim(self) -> int:
        """The number of coordinates of a point."""
        return self._core.space_dimension()

    @property
    def cells(self) -> int:
        """The number of cells on all ranks."""
        return self._core.cells()

    @property
    def backend(self) -> str:
        """The backend's own name, such as "/cpu/self/gen"."""
        return self._context.backend()

    @property
    def compilations(self) -> int:
        """The kernels that the backend has compiled in this process, since the cache lacked them."""
        return self._context.compilations()

    def _group(self, group: str | int) -> str:
        return self._sides.get(str(group), str(group))

    def _region(self, on: Region | str | int | None) -> _core.Region:
        region = on if isinstance(on, Region) else Region("cells", "" if on is None else on)
        made: _core.Region = getattr(_core.Region, region.kind)(self._group(region.group))
        return made
