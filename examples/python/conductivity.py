"""Recovers a conductivity from noisy measurements of the temperature that a known source causes.

conductivity.py [PICTURE]
"""

import sys

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import sinter
from sinter import Flux, State, Tensor


def heat(u: State, log_k: Tensor) -> Flux:
    return Flux(value=-10, gradient=np.exp(log_k) * u.gradient)


def misfit(u: State, log_k: State, measured: Tensor) -> Tensor:
    """The second part keeps the noise out of the conductivity."""
    result: Tensor = 1e4 * (u.value - measured) ** 2 + 1e-2 * log_k.gradient @ log_k.gradient
    return result


mesh = sinter.Mesh.box([32, 32])
u = sinter.Field(sinter.Space(mesh, degree=2, dirichlet={"xmin": 0, "ymin": 0}))
truth = sinter.Field(sinter.Space(mesh), "exp(-40*((x - 0.3)^2 + (y - 0.6)^2)) - exp(-40*((x - 0.65)^2 + (y - 0.3)^2))")
log_k = truth.copy()
form = sinter.Form(heat, u, log_k=log_k)
form.solve()
measured = sinter.Field(u.space, u.array + np.random.default_rng(1).normal(0, 0.002, u.array.shape))
objective = sinter.Integral(misfit, u, log_k, measured=measured)


def value_and_gradient(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    log_k.assign(values)
    form.solve()
    return objective.value(), form.gradient(objective, log_k).array


log_k.assign(minimize(value_and_gradient, 0 * truth.array, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x)
error, size = sinter.integrate(lambda a, b: [(a.value - b.value) ** 2, b.value**2], log_k, truth)
print(f"relative error {np.sqrt(error / size):.3f}")

if len(sys.argv) > 1:
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, 2, figsize=(8, 3.4), layout="constrained")
    for panel, field, title in zip(panels, (truth, log_k), ("True log k", "Recovered"), strict=True):
        colours = panel.tricontourf(*field.space.coordinates.T, field.array, np.linspace(-1.1, 1.1, 23), cmap="RdBu_r")
        panel.set(title=title, aspect=1)
    figure.colorbar(colours)
    figure.savefig(sys.argv[1], dpi=90)
