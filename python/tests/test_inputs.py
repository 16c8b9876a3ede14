"""Every kind of input gives the same model, and bad input gets an exception that names the cause."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import perfecta as pf

NAMES = ["sleep", "mood", "worry"]
MATRIX = np.array([[0, 0.5, -0.25], [0.5, 0, 0], [-0.25, 0, 0]])
FRAME = pd.DataFrame(MATRIX, NAMES, NAMES)
FIELD = pd.Series([0.5, 0.0, -1.0], NAMES)


def rows(model):
    return pf.sample(model, 200, seed=1).values.tolist()


@pytest.mark.parametrize(
    "graph",
    [
        MATRIX.tolist(),
        np.triu(MATRIX),
        np.asfortranarray(np.tril(MATRIX)),
        MATRIX.astype(np.float32),
        MATRIX.astype(">f8"),
        np.kron(MATRIX, np.ones((2, 2)))[::2, ::2],
        np.frombuffer(b"\0" + MATRIX.tobytes(), offset=1).reshape(3, 3),
        MATRIX + np.eye(3),
        sparse.csr_array(MATRIX),
        sparse.lil_matrix(MATRIX),
        FRAME,
        FRAME.iloc[::-1],
        FRAME.reset_index(drop=True),
        FRAME.astype("Float64"),
        FRAME.iloc[::-1].reset_index(),
        nx.from_pandas_adjacency(FRAME),
        nx.from_numpy_array(MATRIX, create_using=nx.MultiDiGraph),
        pf.Graph.from_edges([[2, 0], [0, 1]], [-0.25, 0.5]),
    ],
    ids=lambda graph: type(graph).__name__,
)
def test_every_form_of_a_graph_gives_the_same_rows(graph):
    assert rows(pf.Ising(graph, spins="pm1")) == rows(pf.Ising(MATRIX, spins="pm1"))


def test_every_form_of_a_field_gives_the_same_rows(tmp_path):
    FIELD[::-1].to_csv(tmp_path / "field.csv")
    model = pf.Ising(FRAME, field=FIELD.to_numpy(), spins="01")
    forms = [
        list(FIELD),
        FIELD[::-1],
        FIELD.reset_index(drop=True),
        FIELD[::-1].to_frame(),
        FIELD[::-1].to_frame().T,
    ]
    for field in [*forms, {"worry": -1, "sleep": 0.5}, tmp_path / "field.csv"]:
        assert rows(model.replace(field=field)) == rows(model)
    assert rows(model.replace(field=0)) != rows(model)


def test_every_form_of_a_potts_field_gives_the_same_rows(tmp_path):
    field = np.random.default_rng(1).normal(size=(6, 3))
    np.save(tmp_path / "field.npy", field)
    model, shuffled = (
        pf.Potts("grid:2x3", 3, 0.5, field),
        pd.DataFrame(field).iloc[[1, 2, 3, 4, 5, 0], [1, 2, 0]],
    )
    for form in field.reshape(2, 3, 3), shuffled, dict(enumerate(field)), tmp_path / "field.npy":
        assert rows(model.replace(field=form)) == rows(model)


@pytest.mark.parametrize("labels", [NAMES, [(0, "a"), (0, "b"), ()], [1, "1", 1.5], [2, 1, 0], [-1, 7, 3]])
def test_labels_stay_on_the_columns(labels):
    model = pickle.loads(pickle.dumps(pf.HardCore(nx.path_graph(labels), 1.0).given({labels[0]: 1})))
    frame = pf.sample(model, 20, seed=1).to_pandas()
    assert list(frame.columns) == model.labels == labels
    assert (frame[labels[0]] == 1).all()
    assert (frame[labels[1]] == 0).all()
    assert (model.log_weight(frame.iloc[:, [1, 2, 0]]) == 0).all()


def test_edges_are_found_from_either_end():
    graph = nx.Graph([("a", "b"), ("c", "d"), ("a", "d"), ("a", "c")])
    model = pf.Matching(graph, {("b", "a"): 0, ("d", "c"): 0, ("a", "d"): 1, ("c", "a"): 1}).given(
        {("d", "a"): 1}
    )
    assert model.labels == [("a", "b"), ("a", "c"), ("a", "d"), ("c", "d")]
    assert rows(model.replace())[0] == [0, 0, 1, 0]
    with pytest.raises(pf.InputError, match="either order"):
        pf.Matching(graph, [1, 2, 3, 4])


def test_weights_come_from_the_named_attribute_or_nowhere():
    graph = nx.Graph([(0, 1, {"weight": "heavy", "J": 0.5})])
    assert pf.Ising(graph, weight="J").log_weight([1, 1]) == 0.5
    assert pf.Ising(graph, weight=None).log_weight([1, 1]) == 1.0
    assert pf.Coloring(graph, 2).log_weight([0, 1]) == 0.0


def test_dropped_loops_warn_at_the_callers_line():
    for graph in nx.Graph([(0, 0), (0, 1)]), np.array([[1, 1], [1, 0]]):
        with pytest.warns(pf.InputWarning, match="dropped 1 self-loop") as caught:
            pf.Coloring(graph, 2)
        assert caught[0].filename == __file__


PATH = pf.Ising("path:3")
FAULTS = [
    (lambda: pf.Ising(MATRIX), "needs spins="),
    (lambda: pf.Ising(FRAME), "needs spins="),
    (lambda: pf.Ising([[0, 1], [0.5, 0]], spins="01"), r"cell \(0, 1\) is 1, but the cell \(1, 0\) is 0.5"),
    (lambda: pf.Ising(np.eye(2), spins="01"), "diagonal"),
    (lambda: pf.Ising(FRAME.replace(0.5, np.nan), spins="01"), '"sleep", "mood".*missing'),
    (lambda: pf.Ising(np.ma.masked_equal(MATRIX, 0.5), spins="01"), "missing"),
    (lambda: pf.Ising(np.ones((2, 3)), spins="01"), r"\(2, 3\).*square"),
    (lambda: pf.Ising(sparse.eye_array(2, 3), spins="01"), "square"),
    (lambda: pf.Ising(sparse.coo_array((10**10, 10**10)), spins="01"), "limit"),
    (lambda: pf.Ising(MATRIX * 1j, spins="01"), "complex"),
    (lambda: pf.Ising([[0, 1], [1]], spins="01"), "real numbers"),
    (lambda: pf.Ising([(0, 1), (1, 2)], spins="01"), "from_edges"),
    (lambda: pf.Ising(pd.DataFrame(MATRIX).reset_index(), spins="01"), "index_col=0"),
    (lambda: pf.Ising(None), "needs graph="),
    (lambda: pf.Ising(nx.Graph()), "at least one variable"),
    (lambda: pf.Ising(nx.path_graph(2), weight="wieght"), "wieght"),
    (
        lambda: pf.Ising(nx.DiGraph([(0, 1, {"weight": 1}), (1, 0, {"weight": 2})])),
        "both weight 1 and weight 2",
    ),
    (lambda: pf.Ising("torus:2x2"), "3"),
    (lambda: pf.Ising("no/such/file.txt"), "no/such/file.txt"),
    (lambda: pf.Ising("path:3", spins=[1, 2]), "spins"),
    (lambda: pf.Ising("path:3", coupling=np.nan), "coupling.*NaN"),
    (lambda: pf.Ising("path:3", coupling=[1, 2, 3]), "2 edges"),
    (lambda: pf.Ising("path:3", beta="hot"), "beta"),
    (lambda: pf.Ising("path:3", field=[1, 2]), r"\(2,\).*\(3,\)"),
    (lambda: pf.Ising("grid:2x3", field=np.ones((3, 2))), r"\(3, 2\)"),
    (lambda: pf.Ising(FRAME, field=FIELD.replace(0, np.nan), spins="01"), "mood"),
    (lambda: pf.Ising(FRAME, field=FIELD[:2], spins="01"), '"worry" is missing'),
    (lambda: pf.Ising(FRAME, field={"slep": 1}, spins="01"), "slep"),
    (lambda: pf.HardCore("path:2", {0: 1}), '"1" is missing'),
    (lambda: pf.HardCore("path:2", -1), "negative"),
    (lambda: pf.Coloring("path:2", 2.5), "q must be a whole number"),
    (lambda: pf.Coloring("path:2", 10**12), "32768"),
    (lambda: pf.Coloring("path:2", 3, {0: [3]}), "holds 3"),
    (lambda: pf.Potts("path:2", 3, 1, np.ones((3, 2))), r"\(2, 3\) is needed"),
    (lambda: pf.BlumeCapel("path:2", [0, 0.5]), "0.5"),
    (lambda: pf.RBM(np.ones((2, 3)), [0, 0, 0], 0, spins="01"), "visible_bias"),
    (lambda: pf.RBM(np.ones((2, 3))), "needs spins="),
    (lambda: pf.RBM([[np.nan]], spins="01"), "v0 and h0"),
    (lambda: pf.Graph.from_edges([[0, -1]]), "from 0"),
    (lambda: pf.Graph.from_edges([[0, 5]], labels=3), "3 vertices"),
    (lambda: pf.FactorGraph({"a": 2, "b": 3}, [(["a", "b"], np.ones((3, 2)))]), r"need \(2, 3\)"),
    (lambda: pf.FactorGraph({"a": 2}, [(["c"], [1, 1])]), "factor 0.*'c'"),
    (lambda: pf.FactorGraph({"a": 2}, [(["a"], [1, -1])]), "factor 0.*negative"),
    (
        lambda: pf.FactorGraph({"a": ["no", "yes"]}, []),
        "values of 'a' must be made of whole numbers: found text",
    ),
    (lambda: PATH.given({7: 1}), "label 7"),
    (lambda: PATH.given({0: 0}), "no value 0"),
    (lambda: PATH.given({0: 1.5}), "whole number"),
    (lambda: PATH.replace(graph="path:4"), "keeps the variables"),
    (lambda: PATH.log_weight([[1, 1]]), "3 variables"),
    (lambda: PATH.log_weight([1, 1, 257]), "257"),
    (lambda: PATH.log_weight([1, 1, 2**32 + 1]), "4294967297"),
    (lambda: PATH.log_weight([1, 1, np.nan]), "nan"),
    (lambda: pf.sample("path:3"), "expected a model"),
    (lambda: pf.sample(pf.Ising("infinite:2", 0.2)), "needs a window= with 2 sides"),
    (lambda: pf.sample(PATH, -1), "n must be"),
    (lambda: pf.sample(PATH, 2**60), "limit"),
    (lambda: pf.sample(PATH, 2**47), "batches"),
    (lambda: pf.sample(PATH, 2**47, observe="energy"), "batches"),
    (lambda: pf.sample(PATH, seed=-1), "seed"),
    (lambda: pf.sample(PATH, method="magic"), "magic"),
    (lambda: pf.sample(PATH, epsilon=0.5), "epsilon"),
    (lambda: pf.sample(PATH, memory="lots"), "lots"),
    (lambda: pf.sample(PATH, observe="heat"), "heat"),
    (lambda: pf.sample(PATH, executor=4), "executor"),
    (lambda: pf.batches(PATH, 10, 0), "size"),
]


@pytest.mark.parametrize(("call", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(pf.InputError, match=cause):
        call()


def test_a_matrix_of_couplings_needs_its_coding_however_it_comes(tmp_path):
    FRAME.to_csv(tmp_path / "fitted.csv")
    np.save(tmp_path / "fitted.npy", MATRIX)
    graph, model = pf.Graph(FRAME), pf.Ising(FRAME, spins="01")
    copy = pickle.loads(pickle.dumps(graph))
    for form in tmp_path / "fitted.csv", tmp_path / "fitted.npy", graph, copy, model.graph:
        with pytest.raises(pf.InputError, match="needs spins="):
            pf.Ising(form)
        assert rows(pf.Ising(form, spins="01")) == rows(model)
    (FRAME != 0).astype(int).to_csv(tmp_path / "plain.csv")
    plain = pf.Ising(FRAME != 0, spins="pm1")
    assert rows(pf.Ising(tmp_path / "plain.csv")) == rows(pf.Ising(graph, weight=None)) == rows(plain)


def test_unknown_keywords_are_named():
    for call in pf.sample, pf.plan, pf.count, pf.Ising.replace:
        with pytest.raises(TypeError, match="temperature"):
            call(PATH, temperature=2)


def test_each_kind_of_failure_has_its_exception():
    with pytest.raises(pf.InfeasibleError, match="no state is feasible"):
        pf.sample(pf.Coloring("cycle:3", 2))
    with pytest.raises(pf.OutOfReachError, match="What would work") as caught:
        pf.sample(pf.Ising("complete:20"), method="cftp", effort=0.01)
    with pytest.raises(FileNotFoundError):
        pf.load("absent.uai")
    assert type(pickle.loads(pickle.dumps(caught.value))) is pf.OutOfReachError
    assert all(
        issubclass(kind, ValueError) for kind in (pf.InputError, pf.InfeasibleError, pf.OutOfReachError)
    )
