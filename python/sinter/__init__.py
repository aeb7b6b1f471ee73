"""Fast matrix-free finite elements, with physics as a Python function. See docs/python.md.

Under mpiexec, all ranks make the same calls in the same order.
"""

from ._core import Error
from .apps import Result, run
from .field import Field, FieldGradient
from .form import Form
from .integral import Integral, evaluate, integrate
from .mesh import Mesh, Region, edges, faces, points
from .output import to_meshio, to_pyvista, write
from .particles import Particles
from .physics import Flux, State
from .runtime import rank, ranks
from .space import Space
from .tensor import Tensor, erf, grad

__all__ = [
    "Error",
    "Field",
    "FieldGradient",
    "Flux",
    "Form",
    "Integral",
    "Mesh",
    "Particles",
    "Region",
    "Result",
    "Space",
    "State",
    "Tensor",
    "edges",
    "erf",
    "evaluate",
    "faces",
    "grad",
    "integrate",
    "points",
    "rank",
    "ranks",
    "run",
    "to_meshio",
    "to_pyvista",
    "write",
]
