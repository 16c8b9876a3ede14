"""The enclosures of exp and ln, on which every exact coin rests, against mpmath."""

import math

import numpy as np
import pytest
from mpmath import mp, mpf

from perfecta._perfecta import exp_bounds, ln_bounds

RANDOM = np.random.default_rng(1)
EXPONENTS = [
    *(
        (x, 1.0)
        for x in [0.0, 5e-324, -5e-324, 2**-53, math.log(2), 709.78, 709.79, -708.4, -745.2, 1e9, -1e9]
    ),
    *zip(
        RANDOM.normal(size=1500) * 10 ** RANDOM.uniform(-20, 3, 1500), RANDOM.normal(size=1500), strict=True
    ),
    # The argument is reduced by multiples of ln 2, so the error is largest halfway between them.
    *((math.log(2), k + 0.5) for k in range(-1070, 1020, 7)),
]
NUMBERS = [
    *[5e-324, 2.0**-1022, 0.5, 1 - 2**-53, 1.0, 1 + 2**-52, math.sqrt(0.5), math.sqrt(2), 1.7e308],
    *10 ** RANDOM.uniform(-320, 308, 800),
    *1 + RANDOM.uniform(-1, 1, 800) * 10 ** RANDOM.uniform(-15, 0, 800),
]


@pytest.fixture(autouse=True)
def _more_bits_than_any_bound():
    with mp.workprec(1500):
        yield


def assert_tight(bounds, truth, error, floor=0):
    low, high = bounds
    assert low <= truth <= high
    assert high - low <= error * abs(truth) + floor


def numbers(bounds):
    return [mp.ldexp(int(mantissa), power) for mantissa, power in bounds]


@pytest.mark.parametrize("precision", [64, 300])
def test_exp_is_enclosed(precision):
    for x, y in EXPONENTS:
        truth, (coarse, fine) = mp.exp(mpf(x) * mpf(y)), exp_bounds(x, y, precision)
        assert_tight(numbers(fine), truth, mp.ldexp(1, 3 - precision))
        assert_tight(coarse, truth, 1e-12 if truth < 1e308 else math.inf, floor=1e-307)


@pytest.mark.parametrize("precision", [64, 300])
def test_ln_is_enclosed(precision):
    for x in NUMBERS:
        truth, (coarse, fine) = mp.log(x), ln_bounds(x, precision)
        assert_tight(coarse, truth, 1e-13)
        if x <= 1:
            assert_tight(numbers(fine), -truth, mp.ldexp(1, 3 - precision))
