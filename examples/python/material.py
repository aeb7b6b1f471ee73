"""Pulls and twists a Gmsh part of Gent's rubber, which stiffens as its chains straighten.

material.py MESH [PICTURE]
"""

import sys
from typing import Any

import numpy as np

import sinter
from sinter import Flux, State, Tensor

RUBBER: dict[str, Any] = {"mu": 1.0, "limit": 2.0, "bulk": 5.0}


def energy(f: Tensor, mu: Tensor, limit: Tensor, bulk: Tensor) -> Tensor:
    stretch = np.sum(f * f) - 3
    volume = np.log(np.linalg.det(f))
    result: Tensor = -mu * limit / 2 * np.log1p(-stretch / limit) - mu * volume + bulk / 2 * volume**2
    return result


def rubber(u: State, **moduli: Tensor) -> Flux:
    return Flux(gradient=sinter.grad(energy)(np.eye(3) + u.gradient, **moduli))


def von_mises(u: State, **moduli: Tensor) -> Tensor:
    f = np.eye(3) + u.gradient
    stress = sinter.grad(energy)(f, **moduli) @ f.T / np.linalg.det(f)
    result: Tensor = np.sqrt(1.5) * np.linalg.norm(stress - np.trace(stress) / 3 * np.eye(3))
    return result


mesh = sinter.Mesh.read(sys.argv[1])
grip = ["15*t", "y*cos(t) - (z - 3)*sin(t) - y", "y*sin(t) + (z - 3)*(cos(t) - 1)"]
u = sinter.Field(sinter.Space(mesh, degree=2, components=3, dirichlet={"left_eye": 0, "right_eye": grip}))
form = sinter.Form(rubber, u, **RUBBER)
for t in np.linspace(0.25, 1, 4):
    form.solve(t)
    force = form.reactions()["right_eye"][0]
    if sinter.rank == 0:
        print(f"load {t:.2f}: force {force:.4f}, {form.iterations[0]} Newton steps")

if len(sys.argv) > 2 and (grid := sinter.to_pyvista(u=u, von_mises=sinter.evaluate(von_mises, u, **RUBBER))):
    grid.warp_by_vector("u").plot(scalars="von_mises", screenshot=sys.argv[2], off_screen=True, cpos="xy")
