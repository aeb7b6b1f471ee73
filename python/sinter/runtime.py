"""PETSc's start, its options and the backends."""

import contextlib
import functools
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from types import TracebackType

from . import _core

# petsc4py must start PETSc itself. If that leaves Sinter's PETSc idle, they are two different libraries.
_has_petsc4py = importlib.util.find_spec("petsc4py") is not None
if _has_petsc4py:
    importlib.import_module("petsc4py.PETSc")
_shares_petsc = _core.start() and _has_petsc4py
rank, ranks = _core.ranks()

_show_exception = sys.excepthook


def _end_all_ranks(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    _show_exception(kind, error, trace)
    sys.stdout.flush()
    sys.stderr.flush()
    _core.abort()


# The other ranks would wait for ever for one that has failed.
if ranks > 1:
    sys.excepthook = _end_all_ranks


def need_petsc4py() -> None:
    """Raises an Error unless objects can pass between petsc4py and Sinter."""
    if not _shares_petsc:
        raise _core.Error(
            "this needs a Sinter that is built on petsc4py's PETSc. Install petsc4py, and then Sinter again"
        )


def handle_of(thing: object, *kinds: str) -> int:
    """The address of an object of petsc4py, which is of one of those classes."""
    need_petsc4py()
    petsc = sys.modules["petsc4py.PETSc"]
    handle = int(getattr(thing, "handle", 0))
    if not isinstance(thing, tuple(getattr(petsc, kind) for kind in kinds)) or handle == 0:
        raise TypeError(f"expected a {' or '.join(kinds)} of petsc4py that has been created, and not {thing!r}")
    return handle


@functools.cache
def _context(resource: str) -> _core.Context:
    return _core.Context(resource)


def context(backend: str | None) -> _core.Context:
    """The one context of a backend. By default it is that of -ceed in PETSC_OPTIONS, or else the CPU."""
    name = backend or _core.get_option("-ceed") or "cpu"
    return _context({"cpu": "/cpu/self/gen", "cuda": "/gpu/cuda/gen", "hip": "/gpu/hip/gen"}.get(name, name))


def _spelling(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_spelling, value))
    return "" if value is None or value is True else str(value)


@contextlib.contextmanager
def petsc_options(given: Mapping[str, object], check: bool = True) -> Iterator[None]:
    """Sets options for a while. With `check`, it is an Error if PETSc has not read one."""
    before = {key: _core.get_option("-" + key) for key in given}
    try:
        for key, value in given.items():
            _core.set_option("-" + key, None)
            _core.set_option("-" + key, _spelling(value))
        yield
        unread = [key for key in given if check and not _core.is_option_used(key)]
        if unread:
            raise _core.Error(f"PETSc has no use for the option {', '.join(unread)} here")
    finally:
        for key, earlier in before.items():
            _core.set_option("-" + key, earlier)
