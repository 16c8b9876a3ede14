"""Pieces of samples: windows of infinite lattices, and chosen variables."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import assert_law, program

import perfecta as pf

PLANE = pf.Ising("infinite:2", 0.2)


def test_neighbours_on_the_infinite_line_have_their_known_law():
    agree = (1 + np.tanh(0.5)) / 4
    draws = pf.sample(pf.Ising("infinite:1", 0.5), 20_000, window=2, seed=1)
    assert_law(draws.values, {(1, 1): agree, (-1, -1): agree, (1, -1): 0.5 - agree, (-1, 1): 0.5 - agree})


def test_windows_of_one_seed_agree_where_they_overlap(tmp_path):
    wide = pf.sample(PLANE, 20, window=(6, 8), offset=(-2, -3), seed=1)
    narrow = pickle.loads(pickle.dumps(pf.sample(PLANE, 20, window=(2, 3), seed=1)))
    assert np.array_equal(wide.grid[:, 2:4, 3:6], narrow.grid)
    assert wide.to_pandas()[narrow.labels].equals(narrow.to_pandas())
    assert narrow._repr_png_().startswith(b"\x89PNG")
    narrow.save(tmp_path / "rows.npy")
    assert np.array_equal(np.load(tmp_path / "rows.npy"), narrow)


def test_chosen_variables_have_their_joint_law(tmp_path):
    model = pf.HardCore(nx.grid_2d_graph(3, 30), 0.5)
    pair = [(1, 7), (0, 6)]
    draws = pf.sample(model, 20_000, only=pair, seed=1)
    joint = pf.marginals(model, pairs=[pair]).pairs[*pair].probabilities
    assert_law(draws.values, dict(np.ndenumerate(joint)))
    assert draws.labels == pair
    assert pf.sample(model, only=(1, 7)).labels == [(1, 7)]
    draws.save(tmp_path / "rows.csv")
    assert list(pd.read_csv(tmp_path / "rows.csv")) == ["(1, 7)", "(0, 6)"]


@pytest.mark.parametrize(
    ("model", "piece"),
    [
        (PLANE, {"window": (3, 4)}),
        (PLANE, {"window": (3, 4), "observe": "magnetization"}),
        (pf.Coloring("cycle:9", 4), {"only": [5, 2]}),
    ],
)
def test_batches_and_executors_give_the_same_pieces(model, piece):
    draws = pf.sample(model, 700, seed=1, **piece)
    assert np.array_equal(np.concatenate(list(pf.batches(model, 700, 99, seed=1, **piece))), draws)
    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(pf.sample(model, 700, seed=1, executor=pool, shards=3, **piece), draws)


def test_the_command_line_draws_the_same_pieces(tmp_path):
    for arguments, model, piece in [
        ("--graph infinite:2 --window 3x4 --offset -1,5", PLANE, {"window": (3, 4), "offset": (-1, 5)}),
        ("--graph torus:99x99 --only 7,3", pf.Ising("torus:99x99", 0.2), {"only": [7, 3]}),
    ]:
        program(
            *f"sample ising --coupling 0.2 -n 40 --seed 1 {arguments}".split(), "-o", tmp_path / "rows.npy"
        )
        assert np.array_equal(np.load(tmp_path / "rows.npy"), pf.sample(model, 40, seed=1, **piece))


def test_a_window_has_a_plan():
    plan = pf.plan(PLANE.replace(coupling=0.1), window=(4, 4))
    assert "16 variables" in str(plan)
    assert "cftp" in plan._repr_html_()


@pytest.mark.parametrize(
    "call",
    [
        lambda: pf.sample(PLANE),
        lambda: pf.sample(pf.Ising("path:3"), window=2),
        lambda: pf.count(PLANE),
        lambda: pf.mixing(PLANE),
        lambda: pf.mcmc(PLANE, sweeps=1),
        lambda: pf.plan(PLANE, window=(2, 2), compare=True),
        lambda: PLANE.given({0: 1}),
        lambda: PLANE.labels,
        lambda: PLANE.graph.edges,
        lambda: PLANE.log_weight([1, 1]),
        lambda: PLANE.replace(field=[0, 1]),
        lambda: PLANE.replace(coupling=[1]),
        lambda: pf.Matching("infinite:2", 1),
    ],
)
def test_an_infinite_lattice_never_passes_for_a_finite_graph(call):
    with pytest.raises(pf.InputError, match="infinite"):
        call()


def test_a_piece_has_no_energy():
    with pytest.raises(pf.InputError, match="magnetization"):
        pf.sample(PLANE, window=(2, 2), observe="energy")
