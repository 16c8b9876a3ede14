"""What release 0.1.0 pickled still opens, whole."""

import pickle

import numpy as np
import pytest
from support import data

import perfecta as pf


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(data("released/objects.pickle").read_bytes())


def test_stored_models_keep_their_laws(stored):
    assert len(stored["models"]) == 5
    for name, model in stored["models"].items():
        assert pf.count(model).ln_z == pytest.approx(stored["ln_z"][name], abs=1e-12)
        assert np.isfinite(model.log_weight(pf.sample(model, 5, seed=1))).all()
        assert type(model).__name__ in repr(model)


def test_stored_draws_keep_their_rows_labels_and_receipt(stored, tmp_path):
    draws, values = stored["draws"], np.array(stored["values"])
    for form in draws.values, np.asarray(draws), draws.to_pandas(), pickle.loads(pickle.dumps(draws)):
        assert np.array_equal(form, values)
    assert draws.labels == ["sad", "tired", "=worried"]
    assert (draws.receipt["version"], draws.receipt["seed"], draws.receipt["count"]) == ("0.1.0", 1, 40)
    assert repr(draws) == "<Draws: 40 exact rows x 3 columns by elimination, seed 1>"
    draws.save(tmp_path / "rows.npy")
    assert np.array_equal(np.load(tmp_path / "rows.npy"), values)
    assert np.array_equal(draws.model.log_weight(draws), draws.model.log_weight(values))
