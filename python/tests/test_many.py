"""Many small jobs in one call: `impute`, `sample_many`, and models on a graph that was seen before."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from distributed import Client
from support import assert_law, law, program

import perfecta as pf

NAN = np.nan
ITEMS = ["a", "b", "c"]
WEIGHTS = np.array([[0, 0.9, -0.6], [0.9, 0, 0.4], [-0.6, 0.4, 0]])
FIELD = np.array([-0.5, 0.2, 0.7])
NETWORK = pf.Ising(pd.DataFrame(WEIGHTS, ITEMS, ITEMS), field=FIELD, spins="01")
#: Two colours on a path, so that one answer settles a row.
PATH = pf.Coloring(pf.Graph.from_edges([(0, 1), (1, 2)], labels=ITEMS), 2)


def weight(x):
    return np.exp(x @ WEIGHTS @ x / 2 + FIELD @ x)


def pairs(first, second):
    """The law of two independent states side by side."""
    return {x + y: p * q for x, p in first.items() for y, q in second.items()}


def test_rows_are_completed_in_order_and_equal_rows_independently():
    data = np.tile([[NAN, 1, NAN], [0, NAN, NAN]], (2000, 1))
    rows = pf.impute(NETWORK, data, m=2, seed=1)
    assert rows.shape == (8000, 3)
    assert rows.dtype == np.int64
    first, second = law([[0, 1], [1], [0, 1]], weight), law([[0], [0, 1], [0, 1]], weight)
    by_row = rows.reshape(2000, 2, 2, 3)
    assert_law(by_row[:, 0].reshape(-1, 6), pairs(first, first))
    assert_law(by_row[:, 1, 0].reshape(-1, 6), pairs(second, second))
    assert_law(by_row[:, :, 1].reshape(-1, 6), pairs(first, second))


def test_a_frame_keeps_its_other_columns_its_order_and_its_index():
    frame = pd.DataFrame(
        {
            "c": pd.array([None, 1], "Int64"),
            "id": ["007", "x"],
            "a": ["NA", ""],
            "seen": pd.to_datetime(["2020-01-01", None]),
            "b": [True, None],
        },
        index=["p", "q"],
    )
    before = frame.copy()
    completed = pf.impute(PATH, frame, m=2, seed=3)
    expected = frame.iloc[[0, 0, 1, 1]].assign(a=[0, 0, 1, 1], b=[1, 1, 0, 0], c=[0, 0, 1, 1])
    pd.testing.assert_frame_equal(completed, expected)
    pd.testing.assert_frame_equal(frame, before)
    assert completed.attrs["receipt"]["seed"] == 3
    assert pf.impute(PATH, frame[:0]).shape == (0, 5)


def test_other_kinds_of_table_come_back_in_their_kind():
    columns = {"id": ["p", "q"], "c": [None, 1], "b": [1.0, NAN], "a": [None, None]}
    expected = {"id": ["p", "q"], "c": [0, 1], "b": [1, 0], "a": [0, 1]}
    assert pf.impute(PATH, pl.DataFrame(columns)).to_dict(as_series=False) == expected
    assert pf.impute(PATH, pa.table(columns)).to_pydict() == expected
    assert pf.impute(PATH, columns).to_dict("list") == expected
    masked = np.ma.masked_equal([[9, 1, 9]], 9)
    for array in masked, [[None, 1, None]], [NAN, 1, NAN], pd.DataFrame([[NAN, 1, NAN]]):
        assert np.array_equal(pf.impute(PATH, array), [[0, 1, 0]])
    image = pf.impute(pf.Coloring("grid:2x3", 2), [[1, NAN, NAN], [NAN] * 3])
    assert image.tolist() == [[[1, 0, 1], [0, 1, 0]]]


def test_the_program_gives_the_same_completions(tmp_path):
    model = pf.Ising("grid:3x3", 0.4)
    data = pd.DataFrame(np.where(np.random.default_rng(1).random((50, 9)) < 0.5, NAN, 1))
    data.to_csv(tmp_path / "data.csv")
    arguments = "impute ising --graph grid:3x3 --coupling 0.4 --data data.csv -n 2 --seed 5 -o out.csv"
    assert program(*arguments.split(), cwd=tmp_path).returncode == 0
    assert np.array_equal(pd.read_csv(tmp_path / "out.csv", index_col=0), pf.impute(model, data, 2, seed=5))


@pytest.mark.parametrize(
    ("row", "options", "error", "words"),
    [
        ([0, NAN, 1], {}, pf.InfeasibleError, "row 1, whose index is q: "),
        ([NAN, NAN, NAN], {"method": "cluster"}, pf.OutOfReachError, "row 1, whose index is q: "),
        ([0, -99, NAN], {}, pf.InputError, "index is q: variable b has no value -99"),
        ([0, "yes", NAN], {}, pf.InputError, 'index is q: variable b has no value "yes"'),
    ],
)
def test_a_bad_row_is_named(row, options, error, words):
    with pytest.raises(error, match=words):
        pf.impute(PATH, pd.DataFrame([[0, 1, 0], row], ["p", "q"], ITEMS), **options)


def test_a_variable_without_a_column_is_not_taken_for_missing():
    with pytest.raises(pf.InputError, match='"c" is missing'):
        pf.impute(PATH, pd.DataFrame({"a": [0], "b": [NAN], "see": [0]}))


def test_each_model_of_a_list_has_its_law_and_equal_ones_are_independent():
    first, second, third = pf.sample_many([NETWORK, NETWORK, NETWORK.given({"b": 1})], 6000, seed=1)
    whole = law([[0, 1]] * 3, weight)
    assert_law(np.hstack([first, second]), pairs(whole, whole))
    assert_law(np.hstack([second, third]), pairs(whole, law([[0, 1], [1], [0, 1]], weight)))
    assert (third.labels, third.receipt["item"]) == (ITEMS, 2)
    assert pf.sample_many([]) == []


def test_a_list_gives_the_same_rows_on_threads_and_on_executors():
    models = [pf.Ising("grid:4x4", coupling) for coupling in np.linspace(0, 0.5, 7)]
    counts = range(10, 17)
    local = pf.sample_many(models, counts, seed=2, threads=1)
    assert list(map(len, local)) == list(counts)
    private = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with ThreadPoolExecutor(2) as pool, Client(processes=False, **private) as client:
        for options in {"threads": 3}, {"executor": pool, "shards": 3}, {"executor": client}:
            for own, other in zip(local, pf.sample_many(models, counts, seed=2, **options), strict=True):
                assert np.array_equal(own, other)
                assert own.receipt == other.receipt
        with pytest.raises(pf.InfeasibleError, match=r"models\[7\]"):
            pf.sample_many([*models, pf.Coloring("cycle:3", 2)], executor=pool)
    energies = pf.sample_many(models, counts, seed=2, observe="energy")
    assert np.array_equal(energies[3].values[:, 0], models[3].energy(local[3]))


def test_models_on_one_generator_share_its_graph():
    assert pf.Ising("grid:9x11", 0.1).graph is pf.Potts("grid:9x11", 3, 0.2).graph


def test_named_states_are_read_and_written_by_name(tmp_path):
    (tmp_path / "net.bif").write_text(
        """network net {}
        variable harm { type discrete [2] { Mild, None }; }
        variable claim { type discrete [2] { True, False }; }
        probability (harm) { table 0.5, 0.5; }
        probability (claim | harm) { (Mild) 1, 0; (None) 0, 1; }
        """
    )
    model = pf.load(tmp_path / "net.bif")
    columns = {"claim": [True, None, False], "harm": [None, "None", None]}
    expected = {"claim": ["True", "False", "False"], "harm": ["Mild", "None", "None"]}
    assert pf.impute(model, pd.DataFrame(columns)).to_dict("list") == expected
    assert pf.impute(model, pl.DataFrame(columns)).to_dict(as_series=False) == expected
    assert pf.impute(model, pa.table(columns)).to_pydict() == expected
    (tmp_path / "data.csv").write_text("claim,harm\nTRUE,NA\n,None\n")
    done = program("impute", "file", "net.bif", "--data", "data.csv", cwd=tmp_path)
    assert done.stdout == "claim,harm\nTrue,Mild\nFalse,None\n"
