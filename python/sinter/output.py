"""Fields as files for ParaView, and as meshes of PyVista and meshio."""

import importlib
import os
import pathlib
import tempfile
from typing import Any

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


def to_pyvista(**fields: Field) -> Any:
    """The whole mesh with Fields as its point data, for `plot`. It is None on all ranks but 0."""
    return _read_back("pyvista", fields)


def to_meshio(**fields: Field) -> Any:
    """The whole mesh with Fields as its point data, as a meshio.Mesh. It is None on all ranks but 0."""
    return _read_back("meshio", fields)
