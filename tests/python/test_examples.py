"""The scripts of the README and the manual."""

import pathlib
import re
import runpy
import sys

import numpy as np
import pytest

import sinter

ROOT = pathlib.Path(__file__).parents[2]


@pytest.fixture
def script(monkeypatch, tmp_path):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(str(ROOT / "examples/python" / name))

    return run


def test_readme(monkeypatch, tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert len(code.splitlines()) < 15
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    # u + u^3/3 solves Poisson's equation, whose value at the centre of a cube is a known series.
    centre = names["u"]([0.5, 0.5, 0.5])
    assert centre + centre**3 / 3 == pytest.approx(20 * 0.0562128, rel=1e-4)


def test_material(script):
    names = script("material.py", ROOT / "yaml/meshes/link.msh")
    # The same energy, typed into the app, whose kernels are written by other code.
    energy = "-log1p((3 - I1)/2) - log(J) + 2.5*log(J)^2"
    case = {"dm_plex_filename": ROOT / "yaml/meshes/link.msh", "degree": 2, "energy": energy, "num_steps": 4}
    case |= {"formulation": "displacement", "bc_clamp": {"left_eye": {}, "right_eye": {"translate": names["grip"]}}}
    assert names["force"] == pytest.approx(sinter.run("elasticity", case).report["reactions"]["right_eye"][0], rel=1e-6)


def test_conductivity(script):
    pytest.importorskip("scipy", reason="SciPy is not installed")
    names = script("conductivity.py")
    assert np.sqrt(names["error"] / names["size"]) < 0.15


def test_cantilever(script, capsys):
    assert len((ROOT / "examples/python/cantilever.py").read_text().splitlines()) < 100
    names = script("cantilever.py", "--cells", 8, "--steps", 15)
    history = [float(each) for each in re.findall(r"compliance ([0-9.]+)", capsys.readouterr().out)]
    assert history[-1] < history[0] / 4
    assert sinter.integrate(lambda design: design.value / 2, names["design"]) == pytest.approx(0.2, rel=2e-3)
