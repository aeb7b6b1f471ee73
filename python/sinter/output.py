"""Fields as files for ParaView, and as meshes of PyVista and meshio."""

import importlib
import os
import pathlib
import tempfile
from typing import Any

import numpy as np

from . import _core, runtime
from .field import Field


def write(path: str | os.PathLike[str], /, **fields: Field) -> None:
    """Writes Fields of one mesh to a .vtkhdf or .vtu file, at their full degree and by the names of the keywords."""
    _core.write(os.fspath(path), [(name, field.space._core, field._current()) for name, field in fields.items()])


def _read_back(library: str, fields: dict[str, Field]) -> Any:
    reader = importlib.import_module(library)
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(_core.broadcast(folder), "fields.vtu")
        write(path, **fields)
        return reader.read(path) if runtime.rank == 0 else None


def with_linear_types(grid: Any) -> Any:
    """Gives Lagrange cells that have only corners VTK's plain types, which more of its filters can handle."""
    plain = {(68, 2): 3, (69, 3): 5, (70, 4): 9, (71, 4): 10, (72, 8): 12}
    if grid is not None:
        types, sizes = grid.celltypes, np.diff(np.asarray(grid.GetCells().GetOffsetsArray()))
        for (lagrange, corners), linear in plain.items():
            types[(types == lagrange) & (sizes == corners)] = linear
    return grid


def to_pyvista(**fields: Field) -> Any:
    """The whole mesh with Fields as its point data, for `plot`. It is None on all ranks but 0."""
    return with_linear_types(_read_back("pyvista", fields))


def to_meshio(**fields: Field) -> Any:
    """The whole mesh with Fields as its point data, as a meshio.Mesh. It is None on all ranks but 0."""
    return _read_back("meshio", fields)
