import inspect
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import perfecta as pf
from perfecta._kinds import KINDS
from perfecta._specified import generated_class


def test_every_kind_has_a_class_that_takes_its_arguments_in_order():
    classes = {own._kind.name: own for name in pf.__all__ if hasattr(own := getattr(pf, name), "_kind")}
    assert classes.keys() == KINDS.keys()
    for name, own in classes.items():
        taken = [word for word in inspect.signature(own).parameters if word not in ("weight", "table")]
        assert taken == list(KINDS[name].arguments)


def test_a_class_made_from_the_table_builds_the_same_model():
    made = generated_class(KINDS["ising"])("path:3", 0.5, field={1: 0.25})
    written = pf.Ising("path:3", 0.5, field={1: 0.25})
    assert np.array_equal(pf.sample(made, 50, seed=1), pf.sample(written, 50, seed=1))


def test_thresholds_of_any_form_give_one_model(tmp_path):
    network = pd.DataFrame([[0, 0.25], [0.25, 0]], ["a", "b"], ["a", "b"])
    frame = pd.DataFrame({"cat (2)": [np.nan, -1], "cat (1)": [0.75, -0.5]}, ["b", "a"])
    frame.to_csv(tmp_path / "thresholds.csv")
    ragged = [[-0.5, -1], [0.75]]
    for thresholds in frame, tmp_path / "thresholds.csv", ragged, {"b": ragged[1], "a": ragged[0]}:
        model = pickle.loads(pickle.dumps(pf.Ordinal(network, thresholds)))
        assert model.log_weight([[2, 1], [0, 2]]).tolist() == [0.25, -np.inf]
    with pytest.raises(pf.InputError, match="thresholds of b"):
        pf.Ordinal(network, [[1], [np.inf]])


def test_replace_takes_a_coupling_per_edge_and_keeps_the_evidence():
    model = pf.Ising("path:3", beta=0.5).given({0: 1}).replace(coupling=[2, -1])
    assert model.log_weight([[1, 1, -1], [-1, 1, 1]]).tolist() == [1.5, -np.inf]
    assert pickle.loads(pickle.dumps(model)).log_weight([1, 1, -1]) == 1.5


def test_a_field_on_the_vertices_is_not_dropped_unasked():
    graph = nx.path_graph(2)
    graph.nodes[0]["bias"] = 0.5
    with pytest.raises(pf.InputError, match='attribute "bias"'):
        pf.Ising(graph)
    assert pf.Ising(graph, field={0: 0.5}).log_weight([1, 1]) == 1.5
