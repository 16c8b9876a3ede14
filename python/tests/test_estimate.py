"""Partition functions, marginals and audits."""

import json
import math
import pickle

import dimod
import networkx as nx
import numpy as np
import pytest
from dwave.samplers import SimulatedAnnealingSampler
from support import data, program

import perfecta as pf


def test_counts_are_integers_of_any_size():
    assert pf.count(pf.Coloring("petersen", 3)).count == 120
    assert pf.count(pf.Coloring("path:5000", 11)).count == 11 * 10**4999
    nothing = pf.count(pf.Coloring("cycle:3", 2))
    assert (nothing.count, nothing.ln_z) == (0, -math.inf)


def test_the_contiguous_states_have_their_published_count():
    assert pf.count(pf.Coloring(data("edgelist/contiguous-usa.dat"), 4)).count == 25623183458304


def test_an_estimate_holds_the_exact_answer():
    model = pf.Ising("grid:5x5", 0.3, 0.1)
    exact, estimate = pf.count(model), pf.count(model, method="cftp", error=0.05, seed=1)
    assert (exact.exact, exact.count, estimate.exact) == (True, None, False)
    assert estimate.ln_z_low < exact.ln_z < estimate.ln_z_high <= estimate.ln_z_low + 0.11
    exact, estimate = pf.marginals(model), pf.marginals(model, method="cftp", seed=1, pairs=[(0, 1)])
    assert (np.abs(np.subtract(estimate.probabilities, exact.probabilities)) < estimate.errors).all()
    assert estimate.pairs[0, 1].errors.shape == (2, 2)


def test_marginals_keep_labels_and_take_evidence():
    model = pf.Ising(nx.path_graph([("a", 1), "b", 3]), 2.0, -1.0, spins="01").given({("a", 1): 1, 3: 0})
    found = pf.marginals(model, pairs=True)
    assert found["b"][1] == pytest.approx(0.731059, abs=1e-6)
    assert found.to_pandas().loc["b", 1] == found.means[1] == found["b"][1]
    assert list(found.pairs) == [(("a", 1), "b"), ("b", 3)]
    assert found.pairs["b", 3].agreement == pytest.approx(found["b"][0])
    assert found.to_mar().startswith("MAR\n3 2 0.0 1.0 ")
    assert pickle.loads(pickle.dumps(found))[3] == {0: 1.0, 1: 0.0}


@pytest.mark.parametrize("command", ["count", "marginals", "mixing"])
def test_reports_are_those_of_the_command_line(command):
    printed = program(command, "hardcore", "--graph", "cycle:5", "--fugacity", 2, "--json").stdout
    assert getattr(pf, command)(pf.HardCore("cycle:5", 2)).to_dict() == json.loads(printed)


TORUS = nx.grid_2d_graph(8, 8, periodic=True)
MODEL = pf.Ising(TORUS, 0.4, {(0, 0): 1.0})


def test_exact_rows_pass_in_every_form(tmp_path):
    draws = pf.sample(MODEL, 2000, seed=1)
    frame = draws.to_pandas().iloc[:, ::-1]
    frame.to_csv(tmp_path / "rows.csv", index=False)
    reads = dimod.SampleSet.from_samples((frame.to_numpy(), list(frame)), "SPIN", 0, sort_labels=False)
    forms = draws, draws.grid.astype(float), frame, tmp_path / "rows.csv", reads
    audits = [pf.audit(MODEL, form, seed=2) for form in forms]
    assert audits[0].passed
    assert all(audit.to_dict() == audits[0].to_dict() for audit in audits)


def test_aggregated_and_sorted_reads_pass():
    bqm = dimod.BQM.from_ising({"a": 0.3}, {("a", "b"): -0.5, ("b", "c"): 0.4})
    reads = pf.dimod.PerfectSampler().sample(bqm, 3000, seed=1)
    for form in reads.aggregate(), reads.slice(None, sorted_by="energy"):
        audit = pf.audit(pf.dimod.QuadraticModel(bqm), form, seed=2)
        assert (audit.passed, audit.rows) == (True, 3000)


@pytest.mark.parametrize(("sweeps", "passes"), [(3, False), (600, True)])
def test_dwaves_gibbs_sampler_fails_until_it_has_burnt_in(sweeps, passes, tmp_path):
    reads = SimulatedAnnealingSampler().sample_ising(
        {(0, 0): -1.0},
        dict.fromkeys(TORUS.edges, -0.4),
        num_reads=500,
        beta_schedule_type="custom",
        beta_schedule=np.ones(sweeps),
        proposal_acceptance_criteria="Gibbs",
        seed=1,
    )
    audit = pf.audit(MODEL, reads, seed=1)
    assert bool(audit) is passes
    assert ("FAIL  energy" in str(audit)) is not passes
    assert ("energy: FAIL" in audit.plot().svg()) is not passes
    audit.plot().save(tmp_path / "audit.png")
    assert (tmp_path / "audit.png").read_bytes().startswith(b"\x89PNG")


def test_a_wrong_coding_is_named(tmp_path):
    bits = (pf.sample(MODEL, 100, seed=1).values + 1) // 2
    np.save(tmp_path / "bits.npy", bits)
    for form in bits, tmp_path / "bits.npy":
        with pytest.raises(pf.InputError, match="cod"):
            pf.audit(MODEL, form)
