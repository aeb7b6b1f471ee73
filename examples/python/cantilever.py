"""The stiffest cantilever that fills a fifth of a box, by SIMP with a Helmholtz filter and optimality criteria."""

import argparse
import importlib
import time

import numpy as np

import sinter
from sinter import Flux, State, Tensor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cells", type=int, default=24, help="across the box, which is twice as long")
parser.add_argument("--steps", type=int, default=60)
parser.add_argument("--backend", default="cpu", help="cuda needs CuPy")
parser.add_argument("--picture")
arguments = parser.parse_args()
n, share, move = arguments.cells, 0.2, 0.2
xp = importlib.import_module("numpy" if arguments.backend == "cpu" else "cupy")


def stress(u: State, modulus: Tensor) -> Tensor:
    strain = (u.gradient + u.gradient.T) / 2
    result: Tensor = modulus * (strain / 1.3 + 0.3 / (1.3 * 0.4) * np.trace(strain) * np.eye(3))
    return result


def smoothing(density: State, design: Tensor, radius: Tensor) -> Flux:
    return Flux(value=density.value - design, gradient=radius**2 * density.gradient)


def load(u: State, x: Tensor) -> Flux:
    return Flux(value=np.where(x[2] < 0.125, 8, 0) * np.array([0, 0, 1]))


mesh = sinter.Mesh.box([2 * n, n, n], upper=[2, 1, 1], backend=arguments.backend)
design = sinter.Field(sinter.Space(mesh, degree=0), share)
density = sinter.Field(sinter.Space(mesh))
modulus = density.copy()
u = sinter.Field(sinter.Space(mesh, components=3, dirichlet={"xmin": 0}))

smoother = sinter.Form(smoothing, density, design=design, radius=max(0.6 / n, 0.01))
solid = sinter.Form(lambda u, modulus: Flux(gradient=stress(u, modulus)), u, modulus=modulus)
solid.add(load, on=sinter.faces("xmax"))
compliance = sinter.Integral(lambda u, modulus: np.sum(stress(u, modulus) * u.gradient), u, modulus=modulus)
cell_shares = sinter.Field(design.space, 1 / mesh.cells)
values = xp.from_dlpack(design).copy()

for step in range(arguments.steps):
    start = time.perf_counter()
    smoother.solve(ksp_rtol=1e-6)
    smooth = xp.maximum(xp.from_dlpack(density), 0)
    modulus.assign(1e-4 + smooth**3)
    solid.solve(ksp_rtol=1e-5)
    # Compliance is its own adjoint, so its derivative by the modulus is minus the partial one.
    by_modulus = compliance.partial(modulus)
    by_density = sinter.Field(density.space, 3 * smooth**2 * xp.from_dlpack(by_modulus))
    gain = xp.maximum(xp.from_dlpack(smoother.gradient(by_density, design)), 0)
    wanted, least, most = (
        values * xp.sqrt(gain * mesh.cells),
        xp.maximum(values - move, 1e-3),
        xp.minimum(values + move, 1),
    )
    low, high = 1e-6, 1e6
    while high > 1.001 * low:
        factor = np.sqrt(low * high)
        design.assign(values := xp.clip(factor * wanted, least, most))
        low, high = (low, factor) if design.dot(cell_shares) > share else (factor, high)
    line = f"step {step}: compliance {by_modulus.dot(modulus):.4f}, {solid.iterations[1]} iterations"
    if sinter.rank == 0:
        print(f"{line}, {time.perf_counter() - start:.2f} s", flush=True)

if arguments.picture and (grid := sinter.to_pyvista(density=density)):
    body = grid.clip_scalar(scalars="density", value=0.4, invert=False)
    body.plot(
        color="lightsteelblue",
        screenshot=arguments.picture,
        off_screen=True,
        cpos=[(2.6, -3.6, 1.9), (1, 0.5, 0.45), (0, 0, 1)],
    )
