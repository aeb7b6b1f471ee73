import os

import pytest

# The reference evaluator compiles nothing. Tests that take `compiled` hold the kernels to the same answers.
CHOSEN = os.environ.get("SINTER_TEST_BACKEND")


@pytest.fixture
def backend():
    return CHOSEN or "/cpu/self/ref"


@pytest.fixture
def compiled():
    return CHOSEN or "cpu"
