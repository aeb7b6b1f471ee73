"""Traced NumPy against NumPy itself."""

import math

import numpy as np
import pytest

import sinter

A = np.array([[1.2, 0.3, -0.1], [0.2, 0.9, 0.4], [-0.3, 0.1, 1.1]])
V = np.array([0.4, -0.2, 0.7])


@pytest.fixture
def traced(backend):
    """Evaluates a function of A and V, as the gradient and the value of a field."""
    mesh = sinter.Mesh.box([1, 1, 1], backend=backend)
    u = sinter.Field(sinter.Space(mesh, components=3), lambda x: V[:, None] + A @ (x - 0.5))
    return lambda function: sinter.Integral(lambda u: function(u.gradient, u.value), u).at([0.5, 0.5, 0.5])


def assigned(a, v):
    result = np.zeros_like(a)
    result[0] = v
    result[1:, 2] += a[0, :2]
    result *= 2
    return result


EXPRESSIONS = [
    lambda a, v: a @ a.T @ v + np.eye(3) @ v - 2 / v**2,
    lambda a, v: np.trace(a) * np.outer(v, v) + np.diag(v) - np.diag(np.diag(a)),
    lambda a, v: np.linalg.det(a) * np.linalg.inv(a).T + np.linalg.solve(a, a.T),
    lambda a, v: np.linalg.norm(a) + np.linalg.norm(v) + np.dot(v, v) + a.sum() + v.mean() + np.max(a) + v.min(),
    lambda a, v: np.einsum("ij,jk,k->i", a, a, v) + np.cross(v, a[0]) + a.sum(axis=0),
    lambda a, v: np.tensordot(a, a) + np.linalg.matrix_power(a, 3)[0, 1] + np.prod(v),
    lambda a, v: np.where((a > 0) & ~(a >= 1) | (a == 7), np.sqrt(np.abs(a)), np.maximum(a, -0.2)),
    lambda a, v: np.stack([np.exp(v), np.arctan2(v, 2), np.clip(v, 0, 0.5), np.sign(v), np.hypot(v, 1)]),
    lambda a, v: np.concatenate([a.reshape(9)[::4], np.tanh(v), 2.0**v, np.log2(v + 1)]),
    lambda a, v: np.array([[v[0], 0], [1, np.sin(v[1])]]) @ v[:2],
    lambda a, v: np.exp(np.array([v[0], v[1] * 2])) * v[2],
    assigned,
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression(traced, expression):
    np.testing.assert_allclose(traced(expression), expression(A, V), rtol=1e-12, atol=1e-14)


def test_random_expressions_and_their_derivatives(traced):
    random = np.random.default_rng(20)
    steps = [
        lambda p, q: p + q, lambda p, q: p - q, lambda p, q: p * q, lambda p, q: p / (2 + q * q),
        lambda p, q: np.sin(p) * q, lambda p, q: (1 + p * p) ** np.tanh(q), lambda p, q: np.maximum(p, q + 0.123),
        lambda p, q: np.where(p < 0.321, np.cos(q), q * p),
    ]  # fmt: skip
    for _ in range(20):
        program = [(random.integers(len(steps)), *random.integers(9 + i, size=2)) for i in range(12)]

        def function(a, program=program):
            values = list(a.ravel())
            for step, first, second in program:
                values.append(steps[step](values[first], values[second]))
            return sum(values[9:])

        differences = [(function(A + h) - function(A - h)) / 2e-6 for h in 1e-6 * np.eye(9).reshape(9, 3, 3)]
        assert traced(lambda a, v: function(a)) == pytest.approx(function(A), rel=1e-12)
        np.testing.assert_allclose(traced(lambda a, v: sinter.grad(function)(a)).ravel(), differences, atol=1e-7)


def test_derivatives(traced):
    c = A.T @ A
    np.testing.assert_allclose(
        traced(lambda a, v: sinter.grad(np.linalg.det)(a.T @ a)), np.linalg.det(c) * np.linalg.inv(c)
    )
    np.testing.assert_allclose(
        traced(lambda a, v: sinter.grad(sinter.grad(lambda w: (w @ a @ w) / 2))(v)), (A + A.T) / 2
    )
    # The side that is not chosen has no finite slope.
    root = sinter.grad(lambda w: np.sum(np.where(w > 0, np.sqrt(w), 0)))
    np.testing.assert_allclose(traced(lambda a, v: root(v)), [0.5 / 0.4**0.5, 0, 0.5 / 0.7**0.5])


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (lambda a, v: 1 if v[0] > 0 else 2, "numpy.where"),
        (lambda a, v: max(v[0], 0), "numpy.maximum"),
        (lambda a, v: math.sqrt(v[0]), "in place of math"),
        (lambda a, v: np.linalg.eigh(a), "not available in physics"),
        (lambda a, v: np.eye(3).__iadd__(a), r"a = a \+ b"),
    ],
)
def test_what_cannot_be_traced(traced, expression, message):
    with pytest.raises(TypeError, match=message):
        traced(expression)
