"""Runs the cases of Sinter's apps."""

import functools
import importlib
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, runtime
from .output import with_linear_types

_PROGRAMS = pathlib.Path(__file__).parent / "bin"
_APPS = ("poisson", "elasticity", "pic")
# By these, a program would take itself for a rank of the script's own job.
_OF_LAUNCHERS = re.compile(r"OMPI_(?!ALLOW_RUN)|PMIX?_|PRTE_|ORTE_|OPAL_|HYDRA_|HYDI_|MPI_LOCAL")


class Result:
    """What a run gives. `report` is the app's report, and `log` is what it printed."""

    def __init__(self, report: dict[str, Any], log: str, output: pathlib.Path | None, folder: object) -> None:
        self.report, self.log = report, log
        self._output, self._folder = output, folder

    def _read(self, library: str) -> Any:
        if self._output is None:
            raise _core.Error("this run has kept no fields")
        if runtime.rank != 0:
            return None
        path = self._output
        if not path.exists():
            path = path.with_name(json.loads(path.with_name(path.name + ".series").read_text())["files"][-1]["name"])
        return importlib.import_module(library).read(path)

    def to_pyvista(self) -> Any:
        """The mesh with the fields of the last step. It is None on all ranks but 0."""
        return with_linear_types(self._read("pyvista"))

    def to_meshio(self) -> Any:
        """The same as a meshio.Mesh, unless the case has written its own .vtkhdf file."""
        return self._read("meshio")

    @functools.cached_property
    def _mesh(self) -> Any:
        return self._read("meshio" if self._output and self._output.suffix == ".vtu" else "pyvista")

    @property
    def points(self) -> NDArray[np.float64]:
        """The coordinates of the nodes, on rank 0."""
        return np.asarray(self._mesh.points) if runtime.rank == 0 else np.empty((0, 3))

    @property
    def fields(self) -> dict[str, NDArray[np.float64]]:
        """The values at those nodes by name, on rank 0."""
        mesh = self._mesh
        return {} if mesh is None else {name: np.squeeze(values) for name, values in mesh.point_data.items()}


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a case cannot hold a {type(value).__name__}")


def _launch(app: str, case: str, ranks: int, report: pathlib.Path) -> dict[str, Any]:
    launcher = next(path for name in ("sinter-mpiexec", "mpiexec") if (path := _PROGRAMS / name).exists())
    command = [str(launcher), "-n", str(ranks)] if ranks > 1 else []
    command += [str(_PROGRAMS / f"sinter-{app}"), "-options_string_yaml", case]
    is_launched = "PMI_RANK" in os.environ or "PMIX_RANK" in os.environ
    environment = {key: value for key, value in os.environ.items() if not (is_launched and _OF_LAUNCHERS.match(key))}
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=environment
    )
    if done.returncode == 0:
        sys.stderr.write(done.stderr)
        return {"report": json.loads(report.read_text()), "log": done.stdout}
    # A launcher adds its own lines, after a rule of dashes.
    message = done.stderr.split(f"sinter-{app}: error: ", 1)[-1].split("\n-----")[0].strip()
    return {"error": message or f"sinter-{app} ended with the status {done.returncode}"}


def run(app: str, options: Mapping[str, Any], *, ranks: int | None = None, fields: bool = True) -> Result:
    """Runs "poisson", "elasticity" or "pic" on a dict that is laid out as a YAML case, and raises its Error.

    The app is a process of its own, on so many `ranks`, which by default are as many as the script has. Paths are
    relative to the working folder. With `fields`, the result keeps those, even if the case has no output.
    """
    if app not in _APPS:
        raise _core.Error(f"there is no app '{app}'. The apps are {', '.join(_APPS)}")
    folder = tempfile.TemporaryDirectory()
    case = {key.lower() if key.lower() in ("output", "report") else key: value for key, value in options.items()}
    case.setdefault("report", pathlib.Path(folder.name, "report.json"))
    if fields and "output" not in case:
        case["output"] = pathlib.Path(folder.name, "fields.vtu")
        if app != "poisson" or "max_time" in case:
            case.setdefault("output_interval", 10**9)
        if app == "pic":
            case.setdefault("output_particles", False)
    text = json.dumps(case, default=_plain, ensure_ascii=False)
    outcome = _launch(app, text, ranks or runtime.ranks, pathlib.Path(case["report"])) if runtime.rank == 0 else {}
    outcome = json.loads(_core.broadcast(json.dumps(outcome)))
    if "error" in outcome:
        folder.cleanup()
        raise _core.Error(outcome["error"])
    output = case.get("output")
    return Result(
        outcome["report"],
        outcome["log"],
        pathlib.Path(output).absolute() if isinstance(output, str | os.PathLike) else None,
        folder,
    )
