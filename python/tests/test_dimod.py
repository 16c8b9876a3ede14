import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor

import dimod
import dimod.testing
import numpy as np
import pytest
from support import assert_law, law

import perfecta as pf

SAMPLER = pf.dimod.PerfectSampler()
BQM = dimod.BQM({"z": 0.3, ("a", 1): -0.2, 0: 0.1}, {("z", 0): 0.7, (0, ("a", 1)): -0.4}, 1.5, "SPIN")


@dimod.testing.load_sampler_bqm_tests(pf.dimod.PerfectSampler)
class TestDimodsOwnSuite(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(SAMPLER)


@pytest.mark.parametrize("bqm", [BQM, BQM.binary, dimod.DictBQM(BQM), dimod.Float32BQM(BQM)])
def test_reads_have_the_boltzmann_law_of_dimods_energy(bqm):
    labels = list(bqm.variables)
    reads = SAMPLER.sample(bqm, num_reads=30_000, beta=1.3, seed=1)
    assert list(reads.variables) == labels
    assert reads.info["receipt"]["exact"]
    assert_law(
        reads.record.sample, law([bqm.vartype.value] * 3, lambda x: np.exp(-1.3 * bqm.energy((x, labels))))
    )
    np.testing.assert_allclose(pf.dimod.QuadraticModel(bqm).energy(reads), reads.record.energy, atol=1e-6)


def test_a_positive_bias_is_antiferromagnetic():
    reads = SAMPLER.sample_ising({}, {("a", "b"): 1}, num_reads=30_000, seed=1).record.sample
    assert_law(reads, law([[-1, 1]] * 2, lambda x: 0.119203 if x[0] == x[1] else 0.880797))


def test_a_qubo_keeps_its_diagonal_and_adds_mirrored_cells():
    reads = SAMPLER.sample_qubo({(0, 0): -1, (0, 1): 3, (1, 0): -1}, num_reads=30_000, seed=1)
    chances = {(0, 0): 0.196612, (1, 0): 0.534447, (0, 1): 0.196612, (1, 1): 0.072329}
    assert_law(reads.record.sample[:, [reads.variables.index(0), reads.variables.index(1)]], chances)


def test_pickles_and_executors_keep_the_rows():
    bqm = dimod.generators.gnp_random_bqm(list("hgfedcba"), 0.5, "BINARY", random_state=1)
    model = pf.dimod.QuadraticModel(bqm, 0.5).given({"h": 1})
    assert np.array_equal(
        pf.sample(pickle.loads(pickle.dumps(model)), 99, seed=1), pf.sample(model, 99, seed=1)
    )
    with ThreadPoolExecutor(2) as pool:
        assert SAMPLER.sample(bqm, 3000, seed=1, executor=pool) == SAMPLER.sample(bqm, 3000, seed=1)


def test_an_unknown_keyword_is_ignored_with_dimods_warning():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning, match="num_sweeps"):
        assert SAMPLER.sample(BQM, 9, seed=1, num_sweeps=10) == SAMPLER.sample(BQM, 9, seed=1)


@pytest.mark.parametrize("form", [lambda reads: reads, dimod.SampleSet.to_pandas_dataframe])
def test_an_audit_weighs_aggregated_reads_by_their_counts(form):
    model = pf.dimod.QuadraticModel(BQM)
    exact, hot = (SAMPLER.sample(BQM, 4000, beta, seed=1).aggregate() for beta in (1.0, 0.5))
    np.testing.assert_allclose(model.energy(form(exact)), exact.record.energy, atol=1e-12)
    found = pf.audit(model, form(exact), seed=1)
    assert (found.passed, found.rows) == (True, 4000)
    assert "too hot" in str(pf.audit(model, form(hot), seed=1))
    assert pf.audit(model, form(SAMPLER.sample(BQM, 4000, seed=1).truncate(4000)), seed=1).passed
