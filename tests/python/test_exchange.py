"""What passes between Sinter and NumPy, DLPack, petsc4py, meshio and the apps."""

import ast
import gc
import os
import pathlib

import numpy as np
import pytest

import sinter
from sinter import Field, Flux, Form, Mesh, Space


def diffusion(u, k=1):
    return Flux(value=-2, gradient=k * u.gradient)


@pytest.fixture
def u(backend):
    return Field(Space(Mesh.box([4, 2], backend=backend), 2, dirichlet={"xmin": 0, "xmax": 0}))


def view_of(field):
    """The field's own memory, wherever that is."""
    return field.array if field.__dlpack_device__()[0] == 1 else pytest.importorskip("torch").from_dlpack(field)


def test_arrays_share_memory_both_ways_and_outlive_their_field(u):
    cells = Space(u.space.mesh, 0)
    memory = view_of(Field(cells, 1))
    form = Form(diffusion, u, k=Field.wrap(cells, memory))
    solution = view_of(u)
    for k in (1, 4):
        memory[:] = k
        form.solve()
        x = u.space.coordinates[:, 0]
        np.testing.assert_allclose(solution.tolist(), x * (1 - x) / k)
    solution *= 3
    assert u([0.5, 0.5]) == pytest.approx(3 / 16)
    ones = view_of(Field(cells, 1))
    gc.collect()
    assert all(field is not None for field in [Field(cells, 7) for _ in range(9)]) and bool((ones == 1).all())
    with pytest.raises(TypeError, match="contiguous array of float64"):
        Field.wrap(cells, np.ones(len(cells.coordinates), dtype=np.float32))


def test_dlpack_copies_nothing():
    field = Field(Space(Mesh.box([3, 3], backend="/cpu/self/ref"), 2, 2), ["x", "y"])
    assert np.shares_memory(np.from_dlpack(field), np.asarray(field))
    np.testing.assert_allclose(np.from_dlpack(field), field.space.coordinates)


def test_petsc4py(backend):
    petsc = pytest.importorskip("petsc4py.PETSc", reason="petsc4py is not installed")
    mesh = Mesh.from_petsc(petsc.DMPlex().createBoxMesh([4, 4], simplex=False), backend=backend)
    space = Space(mesh, 2, dirichlet={2: 0, 4: 0})
    assert mesh.dm.getDimension() == 2 and isinstance(space.dm, petsc.DMPlex)
    u = Field.wrap(space, Field(space).vec)
    form = Form(diffusion, u)
    snes = petsc.SNES().create()
    snes.setTolerances(rtol=1e-12)
    form.attach(snes)
    snes.solve(None, u.vec)
    assert u([0.5, 0.3]) == pytest.approx(0.25)
    assert (form.jacobian() * u.vec).dot(u.vec) == pytest.approx(1 / 3)
    assert form.jacobian().convert("aij", petsc.Mat()).getSize() == (space.dofs, space.dofs)


def test_meshio(u):
    Form(diffusion, u).solve()
    grid = sinter.to_meshio(u=u, flux=sinter.evaluate(lambda u: -u.gradient, u))
    if sinter.rank == 0:
        x = grid.points[:, 0]
        np.testing.assert_allclose(grid.point_data["u"].ravel(), x * (1 - x), atol=1e-9)
        np.testing.assert_allclose(grid.point_data["flux"][:, 0], 2 * x - 1, atol=1e-8)


def test_pyvista(backend):
    pytest.importorskip("pyvista", reason="PyVista is not installed")
    grid = sinter.to_pyvista(u=Field(Space(Mesh.box([3, 3, 3], backend=backend)), "x"))
    assert sinter.rank > 0 or grid.clip_scalar(scalars="u", value=0.4).volume == pytest.approx(0.4)


def test_run(backend, tmp_path):
    case = {"ceed": backend, "dm_plex": {"dim": 2, "box_faces": np.array([4, 2])}, "bc_dirichlet": {2: 0, 4: 0}}
    result = sinter.run("poisson", case | {"degree": 2, "source": "max(2, 1e-08)", "probe": {"p": (0.5, 0.5)}})
    assert result.report["ranks"] == sinter.ranks
    assert result.report["probes"]["p"]["value"] == pytest.approx(0.25)
    if sinter.rank == 0:
        np.testing.assert_allclose(result.fields["u"], result.points[:, 0] * (1 - result.points[:, 0]), atol=1e-9)
    with pytest.raises(sinter.Error, match=r"(?s)^-degre\b.*degree"):
        sinter.run("poisson", case | {"degre": 2})
    mesh = os.path.relpath(pathlib.Path(__file__).parents[2] / "yaml/meshes/tube.msh")
    pulled = {"dm_plex_filename": mesh, "E": 1, "nu": 0, "bc_clamp": {"bottom": {"translate": [1, 2]}}}
    moved = sinter.run("elasticity", {"ceed": backend, **pulled}, ranks=1).fields
    assert sinter.rank > 0 or np.allclose(moved["displacement"], [1, 2, 0])
    plasma = sinter.run("pic", case | {"bc_dirichlet": {2: 3, 4: 0}, "space_charge": False, "max_time": 0.2}, ranks=1)
    assert sinter.rank > 0 or np.allclose(plasma.fields["electric_field"], [-3, 0, 0])


def test_the_stub_has_what_the_module_has():
    def members(body):
        return {
            node.name: node for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name[0] != "_"
        }

    def public(thing):
        return {name for name in vars(thing) if name[0] not in "_@"}

    stub = members(ast.parse((pathlib.Path(sinter.__file__).parent / "_core.pyi").read_text()).body)
    assert set(stub) == public(sinter._core)
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef) and name != "Role":
            assert set(members(node.body)) == public(getattr(sinter._core, name))
