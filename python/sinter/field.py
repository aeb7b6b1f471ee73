"""Functions of a space, and their values as arrays."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, runtime
from .space import Space, spelling

_HOST = 1  # DLPack's number for it


class Field:
    """A function of a space. It starts as zero, but for its Dirichlet values, or else as `assign` makes it."""

    def __init__(self, space: Space, values: object = None) -> None:
        self.space = space
        self._vector = space._core.create_vector()
        if values is not None:
            self.assign(values)

    @classmethod
    def wrap(cls, space: Space, memory: object) -> "Field":
        """A field that shares the memory of a Vec of petsc4py, or of a contiguous array of doubles on its backend."""
        field = cls(space)
        if type(memory).__module__.startswith("petsc4py"):
            vector = _core.Vector.from_handle(runtime.handle_of(memory, "Vec"))
            if vector.size() != field._vector.size():
                raise _core.Error(f"the Vec has {vector.size()} entries here, and the space {field._vector.size()}")
            field._vector = vector
            return field
        try:
            field._vector.borrow(memory)
        except TypeError:
            raise TypeError("only a writable, contiguous array of float64 can be shared. Use assign to copy") from None
        return field

    def assign(self, values: object) -> None:
        """Sets the values at the nodes.

        They may be a number or a formula, a list of one for each component, a Field on the same mesh, a function of
        the coordinates as [direction][node], or an array of the shape of `array` on the host or on the device.
        """
        core, components = self.space._core, self.space.components
        if isinstance(values, Field):
            if values.space is self.space:
                self._current().copy_from(values._current())
            else:
                core.interpolate([values._given()], self._vector)
        elif isinstance(values, str | float | int | np.number):
            core.interpolate(
                [spelling(values if isinstance(values, str) else float(values))] * components, self._vector
            )
        elif isinstance(values, Sequence) and len(values) == components and all(map(np.isscalar, values)):
            core.interpolate([spelling(each) for each in values], self._vector)
        elif callable(values):
            found = values(self.space.coordinates.T)
            rows = [np.broadcast_to(row, self._shape()[0]) for row in (found if components > 1 else [found])]
            self._vector.copy_from_host(np.ascontiguousarray(np.transpose(rows), dtype=float))
        else:
            self._copy_array(values)
        self._vector.touch()

    def _copy_array(self, values: Any) -> None:
        if tuple(np.shape(values)) != self._shape():
            raise _core.Error(f"the field has the shape {self._shape()}, and the values {tuple(np.shape(values))}")
        if hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] != _HOST:
            self._current().copy_from(Field.wrap(self.space, values)._current())
        else:
            self._vector.copy_from_host(np.ascontiguousarray(values, dtype=float))

    def _shape(self) -> tuple[int, ...]:
        return (self._vector.size() // self.space.components, *self.space.shape)

    def _current(self) -> _core.Vector:
        """The vector, once PETSc knows of what Python may have written to it."""
        self._vector.touch()
        return self._vector

    def _given(self, gradient: bool = False) -> _core.PointValues:
        return self.space._core.given(self._current(), gradient)

    @property
    def array(self) -> NDArray[np.float64]:
        """This rank's values at `space.coordinates`, which lack the nodes whose values are all prescribed.

        On the CPU it is the field's own memory. On a GPU it is a copy that cannot be written, and DLPack gives the
        memory itself: `torch.from_dlpack(field)`.
        """
        if self.__dlpack_device__()[0] == _HOST:
            return self._vector.to_numpy(self.space.components)
        copy = self._current().copy_to_host().reshape(self._shape())
        copy.flags.writeable = False
        return copy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype=dtype) if copy else np.asarray(self.array, dtype=dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._vector.device()

    def __dlpack__(self, **wishes: Any) -> Any:
        if self.__dlpack_device__()[0] == _HOST:
            return self.array.__dlpack__(**wishes)
        if wishes.get("copy") or wishes.get("dl_device") not in (None, self.__dlpack_device__()):
            raise BufferError("a field on a GPU gives only its own memory. Its `array` is a copy on the host")
        return self._vector.to_dlpack(self.space.components)

    @property
    def vec(self) -> Any:
        """The field's vector as a Vec of petsc4py."""
        runtime.need_petsc4py()
        return self._current().to_petsc4py()

    @property
    def gradient(self) -> "FieldGradient":
        """The gradient, as an input of physics."""
        return FieldGradient(self)

    def copy(self) -> "Field":
        """A field of the same space with values of its own."""
        return Field(self.space, self)

    def dot(self, other: "Field") -> float:
        """The sum of the products of two fields' entries, over all ranks."""
        return self._current().dot(other._current())

    def __call__(self, points: ArrayLike) -> NDArray[np.float64]:
        """The values at a point, or at rows of points, which are the same on all ranks. Outside, they are NaN."""
        from .integral import Integral

        return Integral(lambda u: u.value, self).at(points)


@dataclasses.dataclass(frozen=True)
class FieldGradient:
    """The gradient of a field, which physics gets as [component][direction]."""

    field: Field


class Unknowns:
    """Some fields of one mesh as one vector."""

    def __init__(self, fields: Sequence[Field]) -> None:
        if not fields or not all(isinstance(field, Field) for field in fields):
            raise TypeError("the arguments after the function are its Fields, and it needs at least one")
        self.fields = list(fields)
        self.mesh = fields[0].space.mesh
        self.space = _core.MixedSpace([field.space._core for field in fields])
        self._whole = self.space.create_vector() if len(fields) > 1 else None

    @functools.cached_property
    def empty_form(self) -> _core.Form:
        return _core.Form(self.space)

    def gather(self) -> _core.Vector:
        """The vector with the fields' present values."""
        if self._whole is None:
            return self.fields[0]._current()
        return self.join(self.fields, self._whole)

    def scatter(self) -> None:
        """Gives the fields the values of that vector."""
        for index, field in enumerate(self.fields):
            if self._whole is not None:
                field._vector.copy_from(self.space.part(index, self._whole))
            field._vector.touch()

    def join(self, parts: Sequence[Field], whole: _core.Vector | None = None) -> _core.Vector:
        """One vector of other fields of the same spaces."""
        if len(parts) != len(self.fields) or any(
            a.space is not b.space for a, b in zip(parts, self.fields, strict=True)
        ):
            raise _core.Error("there must be a field for each unknown, in that unknown's own Space")
        if self._whole is None:
            return parts[0]._current()
        whole = whole or self.space.create_vector()
        for index, part in enumerate(parts):
            self.space.set_part(index, part._current(), whole)
        return whole

    def part(self, index: int, whole: _core.Vector) -> Field:
        """A new field with its part of such a vector."""
        field = Field(self.fields[index].space)
        field._vector.copy_from(whole if self._whole is None else self.space.part(index, whole))
        return field
