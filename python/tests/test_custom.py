"""Chains of the user's own."""

import dataclasses
import math
from fractions import Fraction

import pytest
from support import assert_law

import perfecta as pf

WEIGHTS = {"a": 1, (1, 2): 2, frozenset(): 5}
LAW = {state: weight / 8 for state, weight in WEIGHTS.items()}


def hold_or_redraw(state):
    """Half the time nothing moves, so the gap is 1/2."""
    return [(state, 8), *WEIGHTS.items()]


def step(state, random):
    if random.chance(Fraction(1, 2)):
        return state
    return [own for own, weight in WEIGHTS.items() for _ in range(weight)][random.below(8)]


CHAIN = pf.Chain("a", hold_or_redraw, WEIGHTS.get, gap=0.5, least_probability=Fraction(1, 8))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"step": step},
        {"gap": None, "mixing_time": 2, "least_probability": 0.125},
        {"weight": lambda state: Fraction(WEIGHTS[state] << 20_000, 3)},
        {
            "transitions": lambda state: {
                own: Fraction(weight + 8 * (own == state), 16) for own, weight in WEIGHTS.items()
            }
        },
    ],
)
def test_the_correction_makes_a_short_run_exact(changes):
    chain = dataclasses.replace(CHAIN, **changes)
    draws = pf.sample(chain, 30_000, seed=1, epsilon=0.3)
    assert draws.receipt["corrections"] > 0
    assert_law(draws, LAW)
    assert list(pf.sample(chain, 30_000, seed=1, epsilon=0.3).values) == draws.states


def test_large_choices_are_uniform():
    random = pf.Random(1)
    assert_law([random.below(3 << 200) >> 200 for _ in range(3000)], dict.fromkeys(range(3), 1 / 3))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weight": lambda _: 1}, "not stationary"),
        ({"gap": 1}, "bound"),
        ({"least_probability": Fraction(1, 4)}, "least probability"),
        ({"least_probability": math.nan}, "least probability"),
        ({"weight": lambda _: 0.5}, "weight must be an int or a Fraction"),
        ({"transitions": lambda state: [(state, 1.0)]}, "chance must be an int or a Fraction"),
        ({"transitions": lambda state: [state]}, "pair"),
        ({"start": []}, "hashable"),
        ({"step": lambda state, random: None}, "step function"),
        ({"step": lambda state, random: random.below(0)}, "positive"),
        ({"mixing_time": 2}, "either"),
        ({"weight": WEIGHTS}, "function"),
    ],
)
def test_a_fault_is_named(changes, cause):
    with pytest.raises(pf.InputError, match=cause):
        pf.sample(dataclasses.replace(CHAIN, **changes), 10, seed=1, epsilon=0.01)


class Incomparable:
    def __hash__(self):
        return 0

    def __eq__(self, other):
        raise ZeroDivisionError


@pytest.mark.parametrize(
    "changes",
    [
        {"weight": lambda _: 1 // 0},
        {"transitions": lambda _: 1 // 0},
        {"step": lambda *_: 1 // 0},
        {"start": Incomparable(), "transitions": lambda _: [(Incomparable(), 1)], "weight": lambda _: 1},
    ],
)
def test_the_users_exception_comes_back(changes):
    with pytest.raises(ZeroDivisionError):
        pf.sample(dataclasses.replace(CHAIN, **changes))
