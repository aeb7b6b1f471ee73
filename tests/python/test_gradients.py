"""Gradients against central differences."""

import numpy as np
import pytest

import sinter
from sinter import Field, Flux, Form, Integral, Mesh, Space


def difference(function, step=2e-3):
    return (8 * (function(step) - function(-step)) - (function(2 * step) - function(-2 * step))) / (12 * step)


def check(form, objective, fields=(), parameters=None):
    def value():
        form.solve()
        return objective.value()

    for field in fields:
        value()
        start, direction = field.array.copy(), np.random.default_rng(sinter.rank).uniform(0, 1, field.array.shape)
        slope = form.gradient(objective, field).dot(Field(field.space, direction))
        assert slope == pytest.approx(
            difference(lambda h, f=field, s=start, d=direction: f.assign(s + h * d) or value()), rel=1e-6
        )
        field.assign(start)
    for name, start in (parameters or {}).items():
        value()
        slope = np.sum(form.gradient(objective, name))
        assert slope == pytest.approx(
            difference(lambda h, n=name, s=start: form.set(**{n: np.add(s, h)}) or value()), rel=1e-6
        )
        form.set(**{name: start})


def transport(u, k, source, wind, a):
    return Flux(value=wind @ u.gradient - source, gradient=k * (1 + a * u.value**2) * u.gradient)


def test_a_nonlinear_problem_that_is_not_symmetric(compiled):
    mesh = Mesh.box([4, 3], backend=compiled)
    u = Field(Space(mesh, 2, dirichlet={"xmin": "y"}))
    k, source = Field(Space(mesh, 0), "1 + x*y"), Field(Space(mesh, 1), "2 + y")
    form = Form(transport, u, k=k, source=source, wind=[1, 2], a=0.5)
    objective = Integral(lambda u, k, x: k * u.gradient @ u.gradient + np.sin(x[0] * u.value), u, k=k)
    check(form, objective, [k, source], {"a": 0.5, "wind": [1, 2]})


def test_a_branch_far_away_is_seen_not_to_be_symmetric(backend):
    mesh = Mesh.box([3, 3], backend=backend)
    u, f = Field(Space(mesh, 2, dirichlet={"xmin": 1000}), 1000), Field(Space(mesh, 0), 1)
    form = Form(lambda u, f: Flux(value=np.where(u.value > 500, 3 * u.gradient[0], 0) - f, gradient=u.gradient), u, f=f)
    check(form, Integral(lambda u: u.gradient[0] ** 2, u), [f])


def test_a_solid_with_a_slip_condition_and_a_load_on_faces(backend):
    def rubber(u, mu):
        return Flux(
            gradient=sinter.grad(lambda f: mu * (np.sum(f * f) / 2 - np.log(np.linalg.det(f))))(np.eye(2) + u.gradient)
        )

    mesh = Mesh.box([3, 2], simplex=True, backend=backend)
    u = Field(Space(mesh, 2, 2, {"xmin": [0, None], "ymin": [None, "0.1*x"]}))
    mu, load = Field(Space(mesh, 3), "1 + x"), Field(Space(mesh, 1, 2), [0.1, "0.05*y"])
    form = Form(rubber, u, mu=mu)
    form.add(lambda u, load, scale: Flux(value=-scale * load), on=sinter.faces("xmax"), load=load, scale=2)
    check(form, Integral(lambda u: u.value @ u.value, u, on=sinter.faces("ymax")), [mu, load], {"scale": 2})


def test_several_fields_and_a_gradient_as_an_input(backend):
    def flow(u, p, nu, g):
        return Flux(value=u.gradient @ u.value - g, gradient=nu * u.gradient - p.value * np.eye(2)), Flux(
            value=-np.trace(u.gradient)
        )

    mesh = Mesh.box([3, 3], backend=backend)
    u, p = Field(Space(mesh, 2, 2, {"xmin": ["y*(1 - y)", 0], "ymin": 0, "ymax": 0})), Field(Space(mesh))
    nu, potential = Field(Space(mesh, 0), "1 + y"), Field(Space(mesh, 2), "x*y")
    form = Form(flow, u, p, nu=nu, g=potential.gradient)
    check(form, Integral(lambda u, p: p.value**2 + u.value[1], u, p), [nu, potential])


def test_torch(backend):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    from sinter.torch import integrator, solver

    mesh = Mesh.box([2, 2], backend=backend)
    u, k = Field(Space(mesh, 2, dirichlet={"xmin": 0})), Field(Space(mesh, 0), "1 + x")
    solve = solver(Form(transport, u, k=k, source=2, wind=[1, 0], a=0.5), k, "a")
    energy = integrator(Integral(lambda u, k: k * u.gradient @ u.gradient, u, k=k), u, k)
    inputs = torch.from_dlpack(k).clone().requires_grad_(), torch.tensor(0.5, dtype=torch.float64, requires_grad=True)
    # The second solve comes between the first and its backward pass.
    assert torch.autograd.gradcheck(
        lambda k, a: energy(solve(k, a), k) + solve(2 * k, a).sum(),
        inputs,
        eps=1e-4,
        atol=1e-8,
        rtol=1e-6,
        nondet_tol=1e-9,
    )
