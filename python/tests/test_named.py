"""Bayesian networks whose states have names, and the ground truth that they give."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import perfecta as pf

BIF = """network garden { }
variable rain { type discrete [ 2 ] { yes, no }; }
variable grass { type discrete [ 3 ] { None, 1, soaked }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( grass | rain ) { (yes) 0, 0.5, 0.5; (no) 0.9, 0.1, 0; }
"""


@pytest.fixture
def garden(tmp_path):
    (tmp_path / "garden.bif").write_text(BIF)
    return pf.load(tmp_path / "garden.bif")


def test_evidence_and_marginals_go_by_name(garden):
    damp = pickle.loads(pickle.dumps(garden.given({"grass": 1})))
    assert damp.evidence == {"grass": "1"}
    laws = pf.marginals(damp)
    assert laws["rain"] == pytest.approx({"yes": 0.1 / 0.18, "no": 0.08 / 0.18})
    assert laws.ln_z == pytest.approx(np.log(0.18))
    assert list(laws.to_pandas().columns) == ["yes", "no", "None", "1", "soaked"]
    with pytest.raises(pf.InputError, match='its states are "yes", "no"'):
        garden.given({"rain": 1})


def test_frames_and_files_hold_names_and_arrays_numbers(garden, tmp_path):
    draws = pf.sample(garden, 200, seed=1)
    frame = draws.to_pandas()
    assert list(frame["rain"]) == [garden.state_names["rain"][value] for value in draws[:, 0]]
    draws.save(tmp_path / "rows.parquet")
    expected = garden.log_prob(draws.values)
    stored = pl.read_parquet(tmp_path / "rows.parquet")
    for states in (draws, frame[["grass", "rain"]], stored, tmp_path / "rows.parquet"):
        assert np.array_equal(garden.log_prob(states), expected)
    assert garden.log_prob({"rain": "no", "grass": "None"}) == pytest.approx(np.log(0.72))
    assert garden.given({"rain": "no"}).log_prob({"rain": "no", "grass": "None"}) == pytest.approx(
        np.log(0.9)
    )


@pytest.mark.parametrize("library", [pd, pl])
def test_impute_reads_and_writes_names(garden, library):
    completed = pf.impute(garden, library.DataFrame({"grass": ["None", "soaked"], "rain": [None, "NA"]}))
    assert list(completed["rain"]) == ["no", "yes"]
    assert list(completed["grass"]) == ["None", "soaked"]


def test_log_q_is_an_array_or_a_column(garden):
    frame = pf.sample(garden.given({"rain": "no"}), 300, seed=1).to_pandas()
    log_q = garden.log_prob(frame) - np.log(0.8)
    for found in (pf.audit(garden, frame, log_q=log_q), pf.audit(garden, frame.assign(q=log_q), log_q="q")):
        assert found.reverse_kl["estimate"] == pytest.approx(-np.log(0.8))
        assert found.ess["estimate"] == pytest.approx(300)
    with pytest.raises(pf.InputError, match="300 rows"):
        pf.audit(garden, frame, log_q=log_q[1:])


def test_estimates_say_that_they_are_estimates():
    model = pf.Ising("path:3", 0.3)
    with pytest.warns(pf.InputWarning, match="is an estimate"):
        assert model.log_prob([1, 1, 1], method="cftp", seed=1) == pytest.approx(-1.568, abs=0.1)
    pair = pf.marginals(model, pairs=True, method="cftp", seed=1).pairs[0, 1]
    assert abs(pair.correlation - np.tanh(0.3)) < pair.correlation_error < 0.05
    with pytest.warns(pf.InputWarning, match="may not have mixed"):
        assert pf.mcmc(pf.Ising("complete:12"), 10, sweeps=20).receipt["parts"][0]["tv_estimate"] >= 0.5
