"""Files as other tools write them give the model that was saved, or an error that names the way out."""

import itertools
import json
import pickle
import shutil
import subprocess

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from dimod.serialization import coo
from scipy import io, sparse

import perfecta as pf

BONDS = [("ann", "bob", 0.5), ("ann", "eve", -1.25), ("bob", "eve", 2.0), ("eve", "kim", 0.75)]
NAMES = ["ann", "bob", "eve", "kim"]
STATES = pd.DataFrame(itertools.product([-1, 1], repeat=4), columns=NAMES)
LOG_WEIGHTS = sum(weight * STATES[u] * STATES[v] for u, v, weight in BONDS).to_numpy()


def network(name="weight", **others):
    return nx.Graph([(u, v, {name: np.float64(weight), **others}) for u, v, weight in BONDS])


def is_the_network(model):
    return np.allclose(model.log_weight(STATES), LOG_WEIGHTS, rtol=0, atol=1e-12)


def write_gml(graph, path):
    # GML has no place for NumPy's scalars.
    nx.write_gml(nx.node_link_graph(json.loads(json.dumps(nx.node_link_data(graph)))), path)


WRITERS = {
    "blanks": nx.write_edgelist,
    "commas": lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
    "gml": write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "pandas": lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
    "semicolons": lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path, sep=";", decimal=","),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved"


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_weights_are_found_or_asked_for(write, path):
    for graph in network(tags="x;y"), network("J", year=2020):
        write(graph, path)
        assert is_the_network(pf.Ising(path))
    write(network("strength", year=2020), path)
    with pytest.raises(pf.InputError, match="give weight=NAME, or weight=None"):
        pf.Ising(path)
    assert is_the_network(pf.Ising(path, weight="strength"))
    assert '"strength"' in repr(pf.Ising(path, weight="strength"))
    assert pf.Ising(path, weight=None).log_weight([1, 1, 1, 1]) == 4
    assert pf.count(pf.Coloring(path, 3)).count == 12


def test_a_networkx_graph_follows_the_rules_of_files():
    assert is_the_network(pf.Ising(network("J")))
    lacking, doubled = network(), nx.MultiGraph(network())
    del lacking["eve"]["kim"]["weight"]
    doubled.add_edge("ann", "bob", weight=0.5)
    for graph, cause in (network("strength"), "weight=NAME"), (lacking, "others have"), (doubled, "twice"):
        for form in graph, pickle.loads(pickle.dumps(pf.Graph(graph))):
            with pytest.raises(pf.InputError, match=cause):
                pf.Ising(form)
            assert pf.count(pf.Coloring(form, 3)).count == 12


@pytest.mark.parametrize("kind", ["gml", "graphml"])
def test_igraph(kind, path):
    graph = pytest.importorskip("igraph").Graph.TupleList(BONDS, weights=True)
    graph.write(str(path), kind)
    assert is_the_network(pf.Ising(path))
    graph.add_edge("ann", "kim")
    graph.write(str(path), kind)
    with pytest.raises(pf.InputError, match="weight=None"):
        pf.Ising(path)


def test_the_header_that_pandas_makes_up(path):
    pd.DataFrame(BONDS).to_csv(path, index=False)
    assert is_the_network(pf.Ising(path))
    pd.DataFrame([(1, 2, 0.5), (2, 3, 1.5)]).to_csv(path, index=False)
    with pytest.raises(pf.InputError, match="header=True or header=False"):
        pf.Ising(path)
    assert pf.Ising(path, header=True).labels == [1, 2, 3]
    pd.DataFrame([[2, 1, 0], [0, 0, 1]]).to_csv(path, index=False)
    model = pf.Coloring(nx.path_graph("abc"), 3)
    assert model.log_weight(path, header=True).tolist() == [0, -np.inf]
    assert pf.audit(model, path, header=False, seed=1).rows == 3


@pytest.mark.skipif(not shutil.which("Rscript"), reason="Rscript is not on the PATH")
def test_r(tmp_path):
    pd.DataFrame(BONDS, columns=["from", "to", "weight"]).to_csv(tmp_path / "in.csv", index=False)
    STATES.to_csv(tmp_path / "in.txt", index=False, header=False)
    script = """
        d <- read.csv("in.csv"); write.csv(d, "a"); write.csv2(d, "b"); write.table(d, "c")
        write.table(d, "d", quote = FALSE, sep = "\\t"); saveRDS(d, "d.rds")
        write.table(d, "e", quote = FALSE, sep = ",", dec = ",", row.names = FALSE)
        write.csv(read.csv("in.txt", header = FALSE), "states")
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    assert all(is_the_network(pf.Ising(tmp_path / name)) for name in "abcd")
    assert np.allclose(pf.Ising(network()).log_weight(tmp_path / "states"), LOG_WEIGHTS)
    for name, cause in ("e", "4 cells under 3 names"), ("d.rds", "write.csv"):
        with pytest.raises(pf.InputError, match=cause):
            pf.Ising(tmp_path / name)


def test_scipy(tmp_path):
    matrix = sparse.coo_array((np.array([1, 2, 4], np.uint32), ([0, 0, 1], [1, 1, 2])), shape=(3, 3))
    io.mmwrite(tmp_path / "w.mtx", matrix)
    with pytest.raises(pf.InputError, match="needs spins="):
        pf.Ising(tmp_path / "w.mtx")
    assert pf.Ising(tmp_path / "w.mtx", spins="01").graph.weights.tolist() == [3, 4]
    io.savemat(tmp_path / "w.mat", {"w": matrix})
    sparse.save_npz(tmp_path / "w.npz", matrix)
    for name, cause in ("w.mat", "MATLAB"), ("w.npz", "mmwrite"):
        with pytest.raises(pf.InputError, match=cause):
            pf.Graph(tmp_path / name)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_correlation_matrix_is_symmetric_enough(kind):
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(12, 30)), dtype=kind)
    assert (matrix != matrix.T).any()
    weights = pf.Ising(matrix, spins="pm1").graph.weights
    assert weights.tolist() == ((matrix.astype(float) + matrix.T) / 2)[np.triu_indices(12, 1)].tolist()


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_dimod(vartype, path):
    bqm = dimod.BinaryQuadraticModel({0: 0.5, 2: -1, 7: 0}, {(0, 2): 0.75, (2, 7): -2}, 0, vartype)
    states = dimod.ExactSolver().sample(bqm)
    expected = -states.record.energy
    path.write_text(coo.dumps(bqm, vartype_header=True))
    model = pf.load(path)
    assert np.allclose(model.log_weight(states), expected)
    with pytest.raises(pf.InputError, match="model file"):
        pf.Ising(path, diagonal="ignore")
    path.write_text(coo.dumps(bqm))
    ising = pf.Ising(path, -1.0, spins=bqm.vartype.value, diagonal="field")
    assert np.allclose(
        pickle.loads(pickle.dumps(ising)).replace(coupling=-2).log_weight(states), 2 * expected
    )
    for is_packed in True, False:
        path.write_text(json.dumps(states.to_serializable(pack_samples=is_packed)))
        assert np.allclose(model.log_weight(path), expected)


def test_packed_samples_span_several_words(path):
    model = pf.Ising("path:70", np.linspace(-1, 1, 69), field=np.sqrt(np.arange(70)) / 9)
    rows = pf.sample(model, 5, seed=1).values
    path.write_text(json.dumps(dimod.SampleSet.from_samples(rows, "SPIN", energy=0).to_serializable()))
    assert model.log_weight(path).tolist() == model.log_weight(rows).tolist()


def test_a_labelled_field_declares_a_vertex_without_edges(path, tmp_path):
    nx.write_weighted_edgelist(network(), path)
    field = pd.Series([0.5, 0, 0, 0, 0], ["zoe", *NAMES], name="threshold")
    field.to_csv(tmp_path / "field.csv")
    for form in field, tmp_path / "field.csv":
        with pytest.warns(pf.InputWarning, match='"zoe" has a value but no edge'):
            model = pf.Ising(path, field=form)
        assert np.allclose(model.log_weight(STATES.assign(zoe=1)), LOG_WEIGHTS + 0.5)


def test_a_chain_in_long_form_and_one_that_is_rescaled(path):
    chain = pd.DataFrame([[0.5, 0.5], [0.25, 0.75]], ["sun", "rain"], ["sun", "rain"])
    chain.stack().to_csv(path)
    assert np.allclose(pf.mixing(path).stationary, [[1 / 3, 2 / 3]])
    with pytest.warns(pf.InputWarning, match="rescaled 3 rows"):
        assert np.allclose(pf.mixing(np.full((3, 3), 0.33)).stationary, 1 / 3)


@pytest.mark.parametrize("compression", ["zstd", "gzip", "snappy"])
def test_polars(compression, path):
    frame = pytest.importorskip("polars").DataFrame(STATES.to_dict("list"))
    frame.select(NAMES[::-1]).write_parquet(path, compression=compression)
    assert np.allclose(pf.Ising(network()).log_weight(path), LOG_WEIGHTS)


SAMPLE_SET_WRITERS = {
    "json": lambda samples, path: path.write_text(json.dumps(samples.to_serializable())),
    "csv": lambda samples, path: samples.to_pandas_dataframe().to_csv(path),
    "jsonl": lambda samples, path: samples.to_pandas_dataframe().to_json(path, orient="records", lines=True),
    "parquet": lambda samples, path: samples.to_pandas_dataframe().to_parquet(path),
}


@pytest.mark.parametrize("write", SAMPLE_SET_WRITERS.values(), ids=SAMPLE_SET_WRITERS)
def test_an_audit_counts_each_row_as_often_as_it_occurred(write, path):
    model = pf.Ising(network(), beta=0.25)
    for beta, is_right in (0.25, True), (0.1, False):
        rows = pf.sample(model.replace(beta=beta), 2000, seed=1).values
        write(dimod.SampleSet.from_samples((rows, NAMES), "SPIN", energy=0).aggregate(), path)
        report = pf.audit(model, path, seed=1)
        assert (report.rows, report.passed) == (2000, is_right)
