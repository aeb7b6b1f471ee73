"""The numbers that physics is traced with. They take NumPy's operators and functions, and write down what is done."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _core

# NumPy's names for the operations of a tape, where they differ.
_RENAMED = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "negative": "-", "power": "pow", "float_power": "pow",
    "less": "<", "less_equal": "<=", "equal": "==", "not_equal": "!=", "minimum": "min", "maximum": "max",
    "fmin": "min", "fmax": "max", "absolute": "abs", "fabs": "abs", "arcsin": "asin", "arccos": "acos",
    "arctan": "atan", "arctan2": "atan2",
}  # fmt: skip
_SAME = ("floor", "ceil", "sqrt", "cbrt", "exp", "expm1", "log", "log1p", "log10", "sin", "cos", "tan", "sinh", "cosh",
         "tanh", "erf")  # fmt: skip
_OPERATIONS = _RENAMED | {name: name for name in _SAME}

# Functions of elements that are made of those. A truth is 1 or 0.
_COMPOSED: dict[str, Callable[..., Any]] = {
    "positive": lambda a: a,
    "conjugate": lambda a: a,
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "greater": lambda a, b: b < a,
    "greater_equal": lambda a, b: b <= a,
    "sign": lambda a: (a > 0) - (a < 0),
    "heaviside": lambda a, b: np.where(a == 0, b, a > 0),
    "hypot": lambda a, b: np.sqrt(a * a + b * b),
    "log2": lambda a: np.log(a) / np.log(2),
    "exp2": lambda a: np.exp(a * np.log(2)),
    **dict.fromkeys(("logical_and", "bitwise_and"), lambda a, b: np.where(a, b != 0, 0)),
    **dict.fromkeys(("logical_or", "bitwise_or"), lambda a, b: np.where(a, 1, b != 0)),
    **dict.fromkeys(("logical_not", "invert"), lambda a: a == 0),
}


class Tensor(np.lib.mixins.NDArrayOperatorsMixin):
    """A scalar, a vector or a matrix at a point, whose value is not known while physics is traced."""

    def __init__(self, tape: _core.Tape, nodes: Any) -> None:
        self._tape = tape
        self._nodes: NDArray[np.int64] = np.asarray(nodes, dtype=np.int64)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._nodes.shape

    @property
    def ndim(self) -> int:
        return self._nodes.ndim

    @property
    def size(self) -> int:
        return self._nodes.size

    @property
    def T(self) -> "Tensor":
        return Tensor(self._tape, self._nodes.T)

    def __len__(self) -> int:
        return len(self._nodes)

    def __iter__(self) -> Iterator["Tensor"]:
        return iter([self[i] for i in range(len(self))])

    def __getitem__(self, index: Any) -> "Tensor":
        if isinstance(index, Tensor):
            raise TypeError("a traced value cannot be an index. Choose with numpy.where(condition, a, b)")
        return Tensor(self._tape, self._nodes[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._nodes[index] = lift(self._tape, value)._nodes

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "physics is traced once for all points, so it cannot branch on a value. In place of `if`, `max` or `and`, "
            "write numpy.where(condition, a, b), numpy.maximum(a, b) or (a & b)"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a traced value is no float. Use numpy's functions in place of math's, and build arrays with "
            "numpy.stack or numpy.zeros_like"
        )

    def __repr__(self) -> str:
        return f"<traced tensor of the shape {self.shape}>"

    def __getattr__(self, name: str) -> Any:
        """The methods of an array. NumPy also calls its functions of elements so, on arrays of objects."""
        if name == "reshape":
            return lambda *shape: Tensor(self._tape, self._nodes.reshape(*shape))
        if name in ("copy", "flatten", "ravel", "transpose"):
            return lambda *axes: Tensor(self._tape, getattr(self._nodes, name)(*axes))
        if name in ("sum", "prod", "mean", "trace", "dot", "diagonal", "clip", "max", "min") or (
            name in _OPERATIONS | _COMPOSED and hasattr(np, name)
        ):
            return functools.partial(getattr(np, name), self)
        raise AttributeError(f"a traced tensor has no attribute '{name}'")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        scalars = np.empty(self.shape, dtype=object)
        for index in np.ndindex(self.shape):
            scalars[index] = _Scalar(self._tape, self._nodes[index])
        return scalars

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name, out = ufunc.__name__, options.pop("out", (None,))[0]
        if out is not None and not isinstance(out, Tensor):
            raise TypeError("an array of numbers cannot take a traced value. Write a = a + b in place of a += b")
        operands = [lift(self._tape, each) for each in inputs]
        if method != "__call__" or name == "matmul":
            return lift(self._tape, getattr(ufunc, method)(*map(np.asarray, operands), **options))
        if name in _COMPOSED:
            return lift(self._tape, _COMPOSED[name](*operands))
        if name not in _OPERATIONS:
            raise TypeError(f"numpy.{name} is not available in physics")
        return _apply(self._tape, _OPERATIONS[name], *operands)

    def __array_function__(self, function: Callable[..., Any], types: Any, arguments: Any, options: Any) -> Any:
        name = function.__name__
        if name in ("shape", "ndim", "size"):
            return getattr(self, name)
        if name in _FUNCTIONS:
            return lift(self._tape, _FUNCTIONS[name](self._tape, *arguments, **options))
        if function.__module__.startswith("numpy.linalg") and name not in ("matrix_power", "multi_dot"):
            raise TypeError(f"numpy.linalg.{name} is not available in physics")
        # NumPy's own code does the rest, on arrays of traced scalars.
        return lift(self._tape, function(*_as_arrays(arguments), **options))


class _Scalar(Tensor):
    """An entry of an array of objects. NumPy must not take it for an array itself."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__array__":
            raise AttributeError(name)
        return super().__getattribute__(name)


def _as_arrays(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return type(given)(map(_as_arrays, given))
    return Tensor.__array__(given) if isinstance(given, Tensor) else given


def lift(tape: _core.Tape, value: Any) -> Tensor:
    """A tensor, from numbers, tensors, or nested lists or arrays of those."""
    if isinstance(value, Tensor):
        if value._tape is not tape:
            raise _core.Error("a traced value has been kept from the physics of another term")
        return value
    if isinstance(value, np.ndarray):
        value = value.tolist()
        return lift(tape, value)
    if isinstance(value, list | tuple):
        return Tensor(tape, [lift(tape, each)._nodes for each in value])
    if not isinstance(value, int | float | np.number | np.bool_):
        hint = ". Give it to the physics as a keyword, or write .value" if "sinter" in type(value).__module__ else ""
        raise TypeError(f"physics works with numbers and tensors, and not with a {type(value).__name__}{hint}")
    return Tensor(tape, tape.number(float(value)))


def _apply(tape: _core.Tape, operation: str, *operands: Any) -> Tensor:
    entries = np.broadcast(*(lift(tape, each)._nodes for each in operands))
    return Tensor(tape, np.reshape([tape.apply(operation, list(map(int, each))) for each in entries], entries.shape))


def _minor(matrix: Tensor, row: int, column: int) -> Tensor:
    return Tensor(matrix._tape, np.delete(np.delete(matrix._nodes, row, 0), column, 1))


def _cofactor(matrix: Tensor, row: int, column: int) -> Any:
    minor = _determinant(matrix._tape, _minor(matrix, row, column))
    return minor if (row + column) % 2 == 0 else -minor


def _determinant(tape: _core.Tape, given: Any) -> Any:
    matrix = lift(tape, given)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or len(matrix) > 6:
        raise ValueError(f"this needs a square matrix of at most 6 rows, and not the shape {matrix.shape}")
    return sum(matrix[0, j] * _cofactor(matrix, 0, j) for j in range(len(matrix))) if len(matrix) else 1


def _inverse(tape: _core.Tape, given: Any) -> Any:
    matrix, scale = lift(tape, given), 1 / _determinant(tape, given)
    return lift(tape, [[_cofactor(matrix, j, i) * scale for j in range(len(matrix))] for i in range(len(matrix))])


def _fold(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda tape, a, axis=None: functools.reduce(
        operation, lift(tape, a).ravel() if axis is None else np.moveaxis(a, axis, 0)
    )


# What NumPy cannot do on arrays of objects.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": lambda tape, condition, a, b: _apply(tape, "if", condition, a, b),
    "clip": lambda tape, a, low, high: np.minimum(np.maximum(a, low), high),
    "det": _determinant,
    "inv": _inverse,
    "solve": lambda tape, a, b: _inverse(tape, a) @ b,
    "norm": lambda tape, a, axis=None: np.sqrt(np.sum(a * a, axis=axis)),
    "mean": lambda tape, a, axis=None: np.sum(a, axis=axis) / (a.size if axis is None else a.shape[axis]),
    **dict.fromkeys(("max", "amax"), _fold(np.maximum)),
    **dict.fromkeys(("min", "amin"), _fold(np.minimum)),
    "any": _fold(np.logical_or),
    "all": _fold(np.logical_and),
}


def erf(x: Tensor) -> Tensor:
    """The error function of a traced value, which NumPy lacks."""
    return _apply(x._tape, "erf", x)


def fresh(tape: _core.Tape, shape: tuple[int, ...], make: Callable[[], int]) -> Tensor:
    """A tensor of new inputs or parameters."""
    return Tensor(tape, np.reshape([make() for _ in itertools.product(*map(range, shape))], shape))


def nodes_of(tensor: Tensor) -> list[int]:
    return [int(node) for node in tensor._nodes.flat]


def grad(function: Callable[..., Any]) -> Callable[..., Tensor]:
    """The derivative of a function by its first argument, for use in physics: `stress = grad(energy)(F, mu)`.

    Its shape is that of the result, and then that of the argument.
    """

    def derivative(argument: Tensor, *more: Any, **keywords: Any) -> Tensor:
        if not isinstance(argument, Tensor):
            raise TypeError("a derivative is by a traced value")
        # Two entries may be the same node, as those of a symmetric matrix are, so each gets an input of its own.
        tape = argument._tape
        inputs = fresh(tape, argument.shape, tape.input)
        leaves = nodes_of(inputs)
        result = lift(tape, function(inputs, *more, **keywords))
        slopes = [slope for node in nodes_of(result) for slope in tape.gradient(node, leaves)]
        return Tensor(
            tape, np.reshape(tape.substitute(slopes, leaves, nodes_of(argument)), result.shape + argument.shape)
        )

    return derivative
