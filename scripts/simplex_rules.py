"""Finds fully symmetric quadrature rules on simplices, and prints src/basis/simplex_orbits.inc.

An orbit is all the permutations of one point's barycentric coordinates. Its pattern says how often each distinct
coordinate comes: (2, 1, 1) is (a, a, b, c). Levenberg-Marquardt solves the moment equations from seeded random starts.
The unknowns are logarithms, which keeps weights positive and points inside. Needs numpy.
"""

import itertools
import math
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Pattern = tuple[int, ...]

PATTERNS: dict[int, list[Pattern]] = {
    2: [(3,), (2, 1), (1, 1, 1)],
    3: [(4,), (3, 1), (2, 2), (2, 1, 1), (1, 1, 1, 1)],
}
# For each dimension and degree, how many orbits of each pattern to try; the first that works is kept.
LAYOUTS: dict[tuple[int, int], list[tuple[int, ...]]] = {
    (2, 3): [(0, 2, 0)],
    (2, 5): [(1, 2, 0)],
    (2, 7): [(0, 3, 1), (0, 1, 2)],
    (2, 9): [(1, 4, 1)],
    (2, 11): [(1, 5, 2), (0, 4, 3)],
    (2, 13): [(1, 4, 4), (1, 6, 3), (0, 6, 4)],
    (3, 3): [(0, 2, 0, 0, 0)],
    (3, 5): [(0, 2, 1, 0, 0)],
    (3, 7): [(1, 1, 1, 2, 0)],
    (3, 9): [(1, 4, 1, 3, 0), (1, 3, 2, 4, 0)],
    (3, 11): [(0, 5, 1, 5, 1)],
}
STARTS = 400
MARGIN = 1e-4  # the least barycentric coordinate


def multiplicity(pattern: Pattern) -> int:
    return math.factorial(sum(pattern)) // math.prod(map(math.factorial, pattern))


def moment_equations(dim: int, degree: int) -> Callable[[Array, Array], Array]:
    """Maps points [..., orbit, dim + 1] and orbit weights to the errors for orthonormal symmetric polynomials."""
    orders = np.arange(2, dim + 2)
    powers = np.array([p for p in itertools.product(range(degree), repeat=dim) if np.dot(p, orders) <= degree])

    def invariants(points: Array) -> Array:
        centred = points - 1 / (dim + 1)
        product = np.ones(len(powers))
        for order, exponents in zip(orders, powers.T, strict=True):
            power_sum = (centred**order).sum(-1)
            table = np.cumprod(np.stack([np.ones_like(power_sum)] + [power_sum] * exponents.max(), -1), -1)
            product = product * table[..., exponents]
        return product

    # A collapsed Gauss rule that is exact for products of two of them.
    line, line_weights = np.polynomial.legendre.leggauss(degree + 2)
    grid = np.array(list(itertools.product(range(len(line)), repeat=dim)))
    rest, weights, columns = np.ones(len(grid)), np.ones(len(grid)), []
    for index in grid.T:
        weights = weights * rest * line_weights[index]
        columns.append(rest * (1 + line[index]) / 2)
        rest = rest - columns[-1]
    weights /= weights.sum()
    values = invariants(np.stack([*columns, rest], -1))
    to_orthonormal = np.linalg.inv(np.linalg.qr(np.sqrt(weights)[:, None] * values, mode="r"))
    exact = np.array([math.fsum(weights * column) for column in values.T])
    return lambda points, shares: ((shares[..., None] * invariants(points)).sum(-2) - exact) @ to_orthonormal


def monomial_errors(degree: int, points: Array, shares: Array) -> Array:
    """Relative errors on the monomials of barycentric coordinates, against their closed form."""
    size = points.shape[-1]
    errors = []
    for powers in itertools.combinations_with_replacement(range(degree + 1), size):
        if sum(powers) == degree:
            exact = math.prod(map(math.factorial, (*powers, size - 1))) / math.factorial(degree + size - 1)
            means = (points[..., None, :] ** np.array(list(itertools.permutations(powers)))).prod(-1).mean(-1)
            errors.append((shares * means).sum(-1) / exact - 1)
    return np.stack(errors, -1)


def minimise(residual: Callable[[Array], Array], x: Array) -> Array | None:
    """A root of `residual`, which takes batches; None if this start leads to none."""
    damping, earlier, step = 1e-2, math.inf, 1e-7
    for iteration in range(400):
        batch = residual(np.vstack([x, x + step * np.eye(len(x))]))
        error, jacobian = batch[0], (batch[1:] - batch[0]).T / step
        norm = float(np.linalg.norm(error))
        if iteration % 20 == 0:
            if norm > 0.9 * earlier:
                break
            earlier = norm
        u, s, vt = np.linalg.svd(jacobian, full_matrices=False)
        dampings = damping * np.array([0.1, 0.4, 2, 10, 100])
        trials = np.clip(x - (s / (s**2 + dampings[:, None]) * (error @ u)) @ vt, -20, 20)
        norms = np.linalg.norm(residual(trials), axis=-1)
        best = norms.argmin()
        damping = max(dampings[best], 1e-18)
        if norms[best] < norm:
            x = trials[best]
        elif norm < 1e-12:
            break
    return x if np.linalg.norm(residual(x)) < 1e-12 else None


def search(dim: int, degree: int, layout: tuple[int, ...]) -> tuple[Array, Array] | None:
    """One point of each orbit, and the weight of each of its points; the weights of all points sum to 1."""
    orbits = [pattern for pattern, count in zip(PATTERNS[dim], layout, strict=True) for _ in range(count)]
    sizes = np.array([multiplicity(pattern) for pattern in orbits])
    repeats = [repeat for pattern in orbits for repeat in pattern]
    source = np.repeat(np.arange(len(repeats)), repeats).reshape(len(orbits), dim + 1)
    equations = moment_equations(dim, degree)

    def rule(x: Array) -> tuple[Array, Array]:
        points = np.exp(x[..., source])
        return points / points.sum(-1, keepdims=True), np.exp(x[..., len(repeats) :])

    random = np.random.default_rng(degree)
    for _ in range(STARTS):
        start = np.log(np.concatenate([random.gamma(0.8, size=len(repeats)) + 0.03, sizes / sizes.sum()]))
        root = minimise(lambda x: equations(*rule(x)), start)
        if root is not None:
            # The orthonormal basis is good for searching, but rounding in it costs the last digits.
            for _ in range(3):
                batch = monomial_errors(degree, *rule(np.vstack([root, root + 1e-7 * np.eye(len(root))])))
                root = root - np.linalg.lstsq((batch[1:] - batch[0]).T / 1e-7, batch[0], rcond=1e-6)[0]
            points, shares = rule(root)
            if points.min() > MARGIN and shares.min() > MARGIN:
                return points, shares / sizes
    return None


def main() -> None:
    print(
        "// Written by scripts/simplex_rules.py: dimension, degree, weight and barycentric coordinates of each orbit."
    )
    for (dim, degree), layouts in LAYOUTS.items():
        found = next(filter(None, (search(dim, degree, layout) for layout in layouts)), None)
        if found is None:
            sys.exit(f"found no rule of degree {degree} in dimension {dim}")
        for point, weight in zip(*found, strict=True):
            print(f"{{{dim}, {degree}, {weight}, {{{', '.join(map(str, point))}}}}},", flush=True)


if __name__ == "__main__":
    main()
