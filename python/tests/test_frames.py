"""Labels on both sides are matched or refused, whatever library a frame or a series comes from."""

import pickle
import subprocess
import sys

import dask.dataframe as dd
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import perfecta as pf

NAMES = ["sleep", "mood", "worry"]
MATRIX = pd.DataFrame([[0, 0.5, -0.25], [0.5, 0, 0], [-0.25, 0, 0]], NAMES, NAMES)
FIELD = pd.Series([1.0, 0.0, -2.0], NAMES)
MODEL = pf.Ising(MATRIX, field=FIELD, spins="01")
LIBRARIES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "polars lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "pyarrow": pa.Table.from_pandas,
    "pyarrow batch": pa.RecordBatch.from_pandas,
    "dask": lambda frame: dd.from_pandas(frame, npartitions=1),
    "records": lambda frame: frame.to_records(index=False),
}
each_library = pytest.mark.parametrize("convert", LIBRARIES.values(), ids=LIBRARIES)


def weights(model):
    """The log-weights of all states of a model with two values."""
    states = np.indices([2] * len(model.labels)).reshape(len(model.labels), -1).T
    return model.log_weight(states).tolist()


@each_library
def test_samples_are_matched_by_name_or_refused(convert):
    draws = pf.sample(MODEL, 500, seed=1)
    frame = draws.to_pandas()[["worry", "sleep", "mood"]]
    assert np.array_equal(MODEL.log_weight(convert(frame)), MODEL.log_weight(draws))
    assert pf.audit(MODEL, convert(frame), seed=1).passed
    with pytest.raises(pf.InputError, match="wory"):
        MODEL.log_weight(convert(frame.rename(columns={"worry": "wory"})))
    with pytest.raises(pf.InputError, match="nan"):
        MODEL.log_weight(convert(frame.where(frame > 0)))


@each_library
def test_matrices_and_fields_are_matched_by_name(convert):
    for matrix in MATRIX.reset_index(drop=True), MATRIX[::-1].reset_index():
        for field in FIELD[::-1].to_frame("field").reset_index(), FIELD[::-1].to_frame().T:
            model = pf.Ising(convert(matrix), field=convert(field), spins="01")
            assert (model.labels, weights(model)) == (NAMES, weights(MODEL))
    field = pd.DataFrame({"1": [1.0, 2, 3], "0": [0.0, 0.5, 0]}, NAMES)
    by_name = pf.Potts(MATRIX, 2, 1.0, convert(field[::-1].reset_index()))
    assert weights(by_name) == weights(pf.Potts(MATRIX, 2, 1.0, field.to_numpy()[:, ::-1]))


def test_what_has_no_labels_goes_by_position():
    states = pf.sample(MODEL, 9, seed=1).values
    for form in pl.DataFrame(states), pd.DataFrame(states):
        assert np.array_equal(MODEL.log_weight(form), MODEL.log_weight(states))
    for form in pl.Series(list(FIELD)), pa.array(list(FIELD)), pl.DataFrame({"field": list(FIELD)}):
        assert weights(MODEL.replace(field=form)) == weights(MODEL)


def test_numbers_per_edge_without_labels_are_refused_where_the_order_is_in_doubt():
    graph = nx.Graph([("a", "b"), ("c", "d"), ("a", "d"), ("a", "c")])
    for form in pd.Series([1.0, 2, 3, 4]), pl.DataFrame({"J": [1.0, 2, 3, 4]}):
        with pytest.raises(pf.InputError, match="either order"):
            pf.Ising(graph, form)


def test_lazy_series_and_mappings_of_columns_keep_their_labels():
    assert weights(MODEL.replace(field=dd.from_pandas(FIELD, npartitions=2))) == weights(MODEL)
    columns = {"worry": [1, 1, 0], "sleep": [0, 0, 0], "mood": [0, 1, 0]}
    assert MODEL.log_weight(columns).tolist() == [-2, -2, 0]


def test_a_frame_whose_columns_cannot_be_read_is_refused():
    class Frame:
        def __dataframe__(self): ...
        def __array__(self, dtype=None, copy=None):
            return np.zeros((1, 3))

    with pytest.raises(pf.InputError, match="convert it to pandas"):
        MODEL.log_weight(Frame())


def test_a_factors_table_is_matched_to_values_and_variables():
    def model(*factor):
        return pf.FactorGraph({"rain": 2, "wet": 2, "wind": 2}, [factor])

    assert weights(model(["rain"], pd.Series({1: 0.2, 0: 0.8}))) == weights(model(["rain"], [0.8, 0.2]))
    table = pd.DataFrame([[1.0, 2], [3, 4]]).rename_axis(index="rain", columns="wet")
    expected = weights(model(["rain", "wet"], table.to_numpy()))
    mixed = table.iloc[::-1, ::-1]
    for form in mixed, mixed.T, mixed.T.stack(), mixed.rename_axis(index=None, columns=None):
        assert weights(model(["rain", "wet"], form)) == expected
    for form, cause in [
        (table.rename(index={0: "no", 1: "yes"}), "labels must be values"),
        (table.rename_axis(index="wind"), "axis for 'wind'"),
        (table.stack()[:3], "every combination"),
    ]:
        with pytest.raises(pf.InputError, match=cause):
            model(["rain", "wet"], form)


def test_an_rbms_biases_are_matched_to_its_weights_or_its_units():
    def machine(*arguments):
        return weights(pf.RBM(*arguments, spins="01"))

    frame = pd.DataFrame([[1.0, 2], [3, 4], [5, 6]], NAMES, ["a", "b"])
    cells, hidden = frame.to_numpy(), pd.Series({"b": 0.5, "a": 0.25})
    expected = machine(cells, list(FIELD), [0.25, 0.5])
    assert machine(frame, FIELD[::-1], hidden) == expected
    units = FIELD.set_axis(["v0", "v1", "v2"])[::-1]
    assert machine(cells, units, hidden.set_axis([1, 0])) == expected
    assert machine(pd.DataFrame(cells[::-1], units.index), list(units), [0.25, 0.5]) == expected
    with pytest.raises(pf.InputError, match=r"visible_bias.*sleep"):
        machine(cells, FIELD)


def test_models_survive_a_transport_that_misaligns_their_arrays():
    graph = nx.Graph([(0, 1, {"weight": 0.5}), (1, 2, {"weight": 2.0})])
    for model in [
        pf.Coloring(graph, 300),
        pf.Ising(graph, [1.0, 2.0], [1.0, 0, 3]),
        pf.Matching(graph, [1.0, 2.0]),
        pf.Potts(graph, 2, 1.0, np.eye(3, 2)),
        pf.RBM(np.eye(2), [1.0, 2], spins="01"),
        pf.FactorGraph({"a": 2}, [(["a"], np.array([1.0, 2]))]),
    ]:
        # Dask sends arrays apart from their pickle, and they arrive at any offset.
        draws, buffers = pf.sample(model, 9, seed=1), []
        pickled = pickle.dumps(draws, 5, buffer_callback=buffers.append)
        copy = pickle.loads(pickled, buffers=[memoryview(b" " + bytes(own))[1:] for own in buffers])
        assert np.array_equal(pf.sample(copy.model, 9, seed=1), draws)
        assert np.array_equal(copy.model.log_weight(copy), model.log_weight(draws))


def test_errors_survive_the_pickling_that_dask_installs():
    script = """
import pickle, tblib.pickling_support, perfecta as pf
for call in lambda: pf.load("absent.uai"), lambda: pf.load("."), lambda: pf.Ising("torus:2x2"):
    try:
        call()
    except pf.PerfectaError as error:
        tblib.pickling_support.install(error)
        copy = pickle.loads(pickle.dumps(error))
        print(type(copy) is type(error) and str(copy) == str(error))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True"] * 3
