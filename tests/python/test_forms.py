"""Solves against exact solutions."""

import os
import pathlib
import signal

import numpy as np
import pytest

import sinter
from sinter import Field, Flux, Form, Mesh, Space

ROOT = pathlib.Path(__file__).parents[2]


def laplace(u, f=0):
    return Flux(value=-f, gradient=u.gradient)


def hooke(u, mu=1.0, lam=1.5):
    strain = (u.gradient + u.gradient.T) / 2
    return Flux(gradient=2 * mu * strain + lam * np.trace(strain) * np.eye(len(strain)))


def test_nonlinear_diffusion_and_parameters_that_compile_nothing(compiled):
    # u + a u^3 / 3 is linear in x.
    mesh = Mesh.box([8, 2], backend=compiled)
    u = Field(Space(mesh, 4, dirichlet={"xmin": 0, "xmax": 1}))
    form = Form(lambda u, a: Flux(gradient=(1 + a * u.value**2) * u.gradient), u, a=1)
    counts = []
    for a in (1, 0, 2.5):
        form.set(a=a)
        form.solve()
        middle = u([0.5, 0.3])
        assert middle + a * middle**3 / 3 == pytest.approx((1 + a / 3) / 2, rel=1e-7)
        assert form.reactions()["xmax"] == pytest.approx(1 + a / 3, rel=1e-7)
        counts.append(mesh.compilations)
    assert counts[0] == counts[2]


def test_regions_faces_formulas_and_fields(backend):
    grid = np.array([[x, y] for y in (0, 1) for x in (0, 1, 2)], dtype=float)
    mesh = Mesh.from_arrays(
        grid,
        {"quad": [[0, 1, 4, 3]], "triangle": [[1, 2, 5], [1, 5, 4]]},
        cell_groups={"soft": [0], "hard": [False, True, True]},
        point_groups={"left": grid[:, 0] == 0, "right": [2, 5]},
        refine=1,
        backend=backend,
    )
    u, k = Field(Space(mesh, 2, dirichlet={"left": 1})), Field(Space(mesh, 0), 4)
    form = Form(laplace, u, on="soft")
    form.add(lambda u, k: Flux(gradient=k * u.gradient), on="hard", k=k)
    form.add(lambda u, normal, g: Flux(value=-g @ normal), on=sinter.faces("right"), g=["x", 5])
    form.solve()
    np.testing.assert_allclose(u([[1, 0.3], [2, 1], [3, 3]]), [3, 3.5, np.nan])
    assert sinter.integrate(lambda u, normal: u.gradient @ normal, u, on=sinter.faces("left")) == pytest.approx(-2)
    np.testing.assert_allclose(sinter.integrate(lambda u, x, g: x + g, u, on="hard", g=u.gradient), [2, 0.5])


def test_stokes(backend):
    mesh = Mesh.box([4, 4], backend=backend)
    u = Field(Space(mesh, 2, 2, {"xmin": ["y*(1 - y)", 0], "xmax": [None, 0], "ymin": 0, "ymax": 0}))
    p = Field(Space(mesh))
    Form(
        lambda u, p: (Flux(gradient=u.gradient - p.value * np.eye(2)), Flux(value=-np.trace(u.gradient))), u, p
    ).solve()
    np.testing.assert_allclose([*u([0.7, 0.5]), p([0.25, 0.1])], [0.25, 0, 1.5], atol=1e-7)


def test_a_mesh_file_with_rollers(backend):
    # Lame's thick tube in plane strain, with the radii 1 and 2.
    mesh = Mesh.read(ROOT / "yaml/meshes/tube.msh", backend=backend)
    u = Field(Space(mesh, 2, 2, {"left": "roller", "bottom": "roller"}))
    form = Form(hooke, u)
    form.add(lambda u, normal: Flux(value=0.01 * normal), on=sinter.faces("bore"))
    form.solve()
    assert u([1, 0])[0] == pytest.approx(0.01 / 3 * (1 / 5 + 4 / 2), rel=1e-3)


def test_time(backend):
    u = Field(Space(Mesh.box([6], backend=backend), 4, dirichlet={"boundary": "t"}), "sin(pi*x)")
    form = Form(lambda u: Flux(value=u.rate.value - 1, gradient=u.gradient), u)
    times = list(form.evolve(dt=1e-3, max_time=0.1))
    assert (len(times), times[-1]) == (100, 0.1)
    assert u([0.5]) == pytest.approx(0.1 + np.exp(-0.1 * np.pi**2), rel=1e-4)


def bar(u, history, limit):
    """Plasticity with a hardening of 1."""
    excess = u.gradient[0] - 2 * history[0]
    flow = history[0] + np.sign(excess) * np.maximum(abs(excess) - limit, 0) / 2
    return Flux(gradient=[u.gradient[0] - flow]), [flow]


def test_history(backend):
    u = Field(Space(Mesh.box([3], backend=backend), dirichlet={"xmin": 0, "xmax": "t"}))
    form = Form(bar, u, history=1, limit=1)
    for t, force in ((3, 2), (2, 1), (-2, -1.5)):
        form.solve(t)
        form.commit()
        assert form.reactions()["xmax"] == pytest.approx(force)
    assert sinter.integrate(lambda u, history: history[0], u, history=form.history()) == pytest.approx(-0.5)


def test_particles(backend):
    mesh = Mesh.box([3, 3], backend=backend)
    cloud = sinter.Particles(mesh, {"weight": 1, "value": 1, "velocity": 3}, {"boundary": "reflect"})
    cloud.fill(16)
    cloud["value"] = 1 + cloud["position"] @ [2, 3]
    u = Field(Space(mesh))
    Form(lambda u, value: Flux(value=u.value - value), u, on=cloud, value=cloud.given("value")).solve()
    assert u([0.2, 0.9]) == pytest.approx(4.1)
    assert cloud.deposit("weight", u.space).dot(u) == pytest.approx(3.5)
    cloud.push(u, 0.01)
    cloud.interpolate(u, "value")
    np.testing.assert_allclose(cloud["velocity"][:, :2] / [-0.02, -0.03], 1)
    np.testing.assert_allclose(cloud["value"], 1 + cloud["position"] @ [2, 3])
    cloud.add([[0.5, 0.5]], weight=2)
    assert len(cloud) == 144 + sinter.ranks
    assert sinter.integrate(lambda u: 1, u, on=cloud) == pytest.approx(1 + 2 * sinter.ranks)


def test_errors_name_their_cause(backend):
    mesh = Mesh.box([2, 2], backend=backend)
    u = Field(Space(mesh, 2, dirichlet={"boundary": 0}))
    for message, action in {
        "no group 'roof'": lambda: Space(mesh, dirichlet={"roof": 0}),
        "no such mesh file": lambda: Mesh.read("absent.msh"),
        "has the point 7": lambda: Mesh.from_arrays(np.eye(3), {"triangle": [[0, 1, 7]]}),
        r"gradient of the shape \(\), and not \(2,\)": lambda: Form(lambda u: Flux(gradient=u.value), u),
        "must return a Flux": lambda: Form(lambda u: u.gradient, u),
        "belong in a Field": lambda: Form(laplace, u, f=np.ones(1000)),
        "among the form's unknowns": lambda: Form(laplace, u).add(laplace, u.copy()),
        "no term has numbers called 'g'": lambda: Form(laplace, u, f=1).set(g=2),
        "no use for the option ksp_rtoll": lambda: Form(laplace, u, f=1).solve(ksp_rtoll=1e-3),
        "did not converge": lambda: Form(lambda u: Flux(value=1 + u.value**2), u).solve(),
    }.items():
        with pytest.raises(sinter.Error, match=message):
            action()


def test_a_signal_stops_a_solve(backend):
    u = Field(Space(Mesh.box([8, 8], backend=backend), 2, dirichlet={"boundary": 0}))
    form = Form(laplace, u, f=1)
    form.residual()
    signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    signal.setitimer(signal.ITIMER_REAL, 0.3 if sinter.rank == 0 else 0)
    with pytest.raises(KeyboardInterrupt):
        form.solve(pc_type="none", ksp_type="richardson", ksp_richardson_scale=1e-9, ksp_max_it=10**9)
    form.solve()
    assert u([0.5, 0.5]) == pytest.approx(0.0736714, rel=1e-3)
