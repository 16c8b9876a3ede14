"""Each model has the law that its documentation states."""

import pickle

import networkx as nx
import numpy as np
import pytest
from support import assert_law, data, law

import perfecta as pf

EDGES = np.array([[0, 1], [0, 2], [1, 2], [2, 3]])
U, V = EDGES.T
W = np.array([0.5, -0.7, 1.1, 0.3])
H = np.array([0.2, -0.4, 0.1, 0.6])
GRAPH = pf.Graph.from_edges(EDGES, W)
FIELD = np.arange(12).reshape(4, 3) % 5 / 5
MACHINE = np.array([[0.5, -0.3], [0.0, 0.8], [0.4, 0.1]])
TABLE = np.array([[1.0, 2.0, 0.0], [0.5, 4.0, 3.0]])
BITS, SIGNS, THREE = [[0, 1]] * 4, [[-1, 1]] * 4, [[0, 1, 2]] * 4


def machine(x):
    return np.exp(x[:3] @ MACHINE @ x[3:] + x[:3] @ H[:3] - 0.3 * x[3:].sum())


LADDER = np.array([(0, 1), (0, 4), (1, 2), (1, 5), (2, 3), (2, 6), (3, 7), (4, 5), (5, 6), (6, 7)])
PAIRING = np.array([2.0, 5.0, 0.5, 6.0, 1.5, 3.0, 0.8, 1.2, 4.0, 2.5])
CASES = {
    "coloring": (pf.Coloring(GRAPH, 3), THREE, lambda x: all(x[U] != x[V])),
    "lists": (pf.Coloring(GRAPH, 3, {3: [0, 2]}), THREE, lambda x: all(x[U] != x[V]) and x[3] != 1),
    "hard-core": (pf.HardCore(GRAPH, H + 1), BITS, lambda x: (x[U] @ x[V] == 0) * np.prod((H + 1) ** x)),
    "two-spin": (
        pf.TwoSpin(GRAPH, 0.5, 1.5, 2.0),
        BITS,
        lambda x: 0.5 ** (x[U] @ x[V]) * 1.5 ** ((1 - x[U]) @ (1 - x[V])) * 2.0 ** x.sum(),
    ),
    "matching": (
        pf.Matching(GRAPH, H + 1),
        BITS,
        lambda x: (len(set(EDGES[x == 1].flat)) == 2 * x.sum()) * np.prod((H + 1) ** x),
    ),
    "dimers": (
        pf.Dimers(pf.Graph.from_edges(LADDER, PAIRING)),
        [[0, 1]] * 10,
        lambda x: (sorted(LADDER[x == 1].flat) == list(range(8))) * np.prod(PAIRING**x),
    ),
    "sink-free": (
        pf.SinkFree("complete:4"),
        [[0, 1]] * 6,
        lambda x: len(set(np.where(x, *np.triu_indices(4, 1)))) == 4,
    ),
    "ising": (pf.Ising(GRAPH, 0.8, H, 0.9), SIGNS, lambda x: np.exp(0.9 * (0.8 * W @ (x[U] * x[V]) + H @ x))),
    "ising 01": (pf.Ising(GRAPH, field=H, spins=(1, 0)), BITS, lambda x: np.exp(W @ (x[U] * x[V]) + H @ x)),
    "ising per edge": (pf.Ising(GRAPH, coupling=H), SIGNS, lambda x: np.exp(H @ (x[U] * x[V]))),
    "potts": (
        pf.Potts(GRAPH, 3, 0.7, FIELD, beta=1.2),
        THREE,
        lambda x: np.exp(1.2 * (0.7 * W @ (x[U] == x[V]) + FIELD[range(4), x].sum())),
    ),
    "blume-capel": (
        pf.BlumeCapel(GRAPH, [2, -1, 0], H, -0.3, coupling=0.5),
        [[-1, 0, 2]] * 4,
        lambda x: np.exp(0.5 * W @ (x[U] * x[V]) + H @ x - 0.3 * x @ x),
    ),
    "rbm": (pf.RBM(MACHINE, H[:3], -0.3, spins="pm1"), [[-1, 1]] * 5, machine),
    "rbm 01": (pf.RBM(MACHINE, H[:3], -0.3, spins="01"), [[0, 1]] * 5, machine),
    "factor graph": (
        pf.FactorGraph({"a": 3, ("b", 1): [300, -5]}, [([("b", 1), "a"], TABLE), ("a", [1, 2, 3])]),
        [[0, 1, 2], [300, -5]],
        lambda x: TABLE[int(x[1] == -5), x[0]] * (x[0] + 1),
    ),
}
each_model = pytest.mark.parametrize(("model", "values", "weight"), CASES.values(), ids=CASES)


@each_model
def test_rows_and_log_weights_follow_the_formula(model, values, weight):
    expected = law(values, weight)
    assert_law(pf.sample(model, 40_000, seed=1).values, expected)
    states = np.array(list(expected))
    np.testing.assert_allclose(
        model.log_weight(states), np.log([float(weight(x)) for x in states]), atol=1e-12
    )


@each_model
def test_evidence_holds_through_pickle_and_replace(model, values, weight):
    label, value = model.labels[0], values[0][1]
    given = model.given({label: value})
    rows = pf.sample(given, 20_000, seed=2).values
    assert_law(rows, law(values, lambda x: weight(x) * (x[0] == value)))
    assert model.evidence == {}
    for copy in pickle.loads(pickle.dumps(given)), given.replace():
        assert (type(copy), copy.labels, copy.evidence) == (type(model), model.labels, {label: value})
        assert np.array_equal(pf.sample(copy, 20_000, seed=2), rows)


def test_replace_gives_the_rows_of_a_new_model_and_shares_the_graph():
    model = pf.Ising("grid:5x5", 0.2, beta=0.5)
    field = np.linspace(-1, 1, 25)
    changed, fresh = model.replace(coupling=0.4, field=field), pf.Ising("grid:5x5", 0.4, field, 0.5)
    assert changed.graph is model.graph
    assert np.array_equal(pf.sample(changed, 50, seed=1), pf.sample(fresh, 50, seed=1))


def test_a_model_does_not_change_with_the_arrays_that_it_was_built_from():
    field, table = np.zeros(4), np.ones(2)
    models = [
        pf.Ising(GRAPH, field, field),
        pf.FactorGraph({"a": 2}, [("a", table)]),
        pf.RBM(field[None], 0, field, spins="pm1"),
    ]
    field[0] = table[0] = 9
    for model in models:
        assert np.array_equal(pf.sample(model.replace(), 50, seed=1), pf.sample(model, 50, seed=1))


def test_a_loaded_model_pickles_without_its_file(tmp_path):
    path = tmp_path / "formula.cnf"
    path.write_text("p cnf 3 2\n1 2 0\n-1 3 0\n")
    model = pf.load(path, evidence={3: 1})
    pickled = pickle.dumps(model)
    path.unlink()
    assert model.labels == [1, 2, 3]
    assert_law(
        pf.sample(pickle.loads(pickled), 3000, seed=1).values,
        law([[0, 1], [0, 1], [1]], lambda x: x[0] | x[1]),
    )


def test_a_file_of_evidence_fixes_its_variables():
    model = pf.load(data("uai/Promedus_24.uai"), evidence=data("uai/Promedus_24.uai.evid"))
    frame = pf.sample(model, 100, seed=1).to_pandas()
    assert len(model.evidence) == 4
    assert all((frame[label] == value).all() for label, value in model.evidence.items())


def test_models_print_their_size_and_parameters():
    model = pf.Ising(nx.path_graph(3), 0.5, [0, 1, 2]).given({0: 1})
    assert (
        repr(model)
        == "<Ising: 3 variables, 2 edges, 1 given; coupling=0.5, field=..., beta=1.0, spins='pm1'>"
    )


def test_one_state_gives_one_number():
    model = pf.Ising(nx.grid_2d_graph(2, 3), 0.5, beta=2.0)
    state = np.ones((2, 3))
    assert model.log_weight(state) == model.log_weight(state.ravel()) == 7.0
    assert model.energy(dict.fromkeys(model.labels, 1)) == -3.5
    assert model.magnetization([state, -state]).tolist() == [1.0, -1.0]
    assert model.given({(0, 0): -1}).log_weight(state) == -np.inf
