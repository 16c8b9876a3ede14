"""Approximate sampling, mixing times and couplings."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import assert_law, law, program

import perfecta as pf

WEATHER = pd.DataFrame([[0.9, 0.1], [0.3, 0.7]], ["dry", "<wet>"], ["dry", "<wet>"])
COLORS = pf.Coloring("path:3", 5)


def test_every_form_of_a_matrix_gives_its_known_answers(tmp_path):
    WEATHER.to_csv(tmp_path / "chain.csv")
    cells = WEATHER.to_numpy()
    for form in cells, cells.tolist(), sparse.csc_array(cells), WEATHER[::-1], tmp_path / "chain.csv":
        found = pf.mixing(form)
        np.testing.assert_allclose(found.stationary, [[0.75, 0.25]])
        np.testing.assert_allclose(found.distance[:4], 0.75 * 0.6 ** np.arange(4))
        assert (found.spectral_gap, found.mixing_time) == (pytest.approx(0.4), 3)
    assert found.labels == ["dry", "<wet>"]


def test_a_start_is_a_label_and_stays_text_in_a_chart():
    assert pf.mixing(WEATHER, start="dry", tv=0.2).mixing_time == 1
    assert "<wet>" not in pf.mixing(WEATHER, start="<wet>").plot()._repr_svg_()
    with pytest.raises(pf.InputError, match="damp"):
        pf.mixing(WEATHER, start="damp")


def test_tiny_entries_give_their_absorption_chances():
    found = pf.mixing([[1, 1e-130, 3e-130], [0, 1, 0], [0, 0, 1]])
    assert found.stationary.tolist() == [[0, 1, 0], [0, 0, 1]]
    assert found.absorption[0]["probabilities"] == pytest.approx([0.25, 0.75])
    with pytest.raises(pf.InputError, match="row"):
        pf.mixing([[0.5, 0.4], [0, 1]])


def test_the_truth_lies_below_the_bound_and_both_are_charted():
    truth, coupling = pf.mixing(COLORS, floor=0.01), pf.couple(COLORS, seed=1, starts=([0, 1, 0], [1, 0, 1]))
    assert (truth.states, truth.labels[0]) == (80, (0, 1, 0))
    assert (
        pf.mixing(COLORS, start={0: 0, 1: 1, 2: 0}).mixing_time
        <= truth.mixing_time
        <= truth.bound["mixing_time"]
    )
    assert coupling.hamming[0] == 3
    assert coupling.contraction <= 1 - 1 / 15 + 1e-12
    assert all(curve in truth.plot(coupling).svg() for curve in ("true distance", "still apart", "bound"))
    assert coupling.plot()._repr_png_().startswith(b"\x89PNG")


def test_the_optimal_coupling_differs_as_often_as_the_laws():
    first, second = [0.5, 0.5, 0], [0.25, 0.25, 0.5]
    assert pf.total_variation(first, second) == 0.5
    assert pf.optimal_coupling(first, second) == {(0, 0): 0.25, (0, 2): 0.25, (1, 1): 0.25, (1, 2): 0.25}


@pytest.mark.parametrize("length", [{"tv": 1e-6}, {"sweeps": 50, "chain": "metropolis"}, {"steps": 200}])
def test_long_chains_come_close_but_do_not_claim_to_be_exact(length):
    draws = pf.mcmc(pf.Ising("path:3", 0.3, 0.2), 20_000, seed=1, **length)
    assert not draws.receipt["exact"]
    assert "approximate" in repr(draws)
    assert_law(draws.values, law([[-1, 1]] * 3, lambda x: np.exp(0.3 * x[:2] @ x[1:] + 0.2 * x.sum())))


def test_a_trajectory_leaves_its_start_one_site_at_a_time(tmp_path):
    model, start = pf.Ising("grid:3x3", 0.2), [1, -1] * 4 + [1]
    path = pf.mcmc(model, 300, steps=0, thin=1, start=np.reshape(start, (3, 3)), seed=1)
    assert path[0].tolist() == start
    assert (path[1:] != path[:-1]).sum(axis=1).max() == 1
    np.save(tmp_path / "start.npy", start)
    energy = pf.mcmc(model, 300, steps=0, thin=1, start=tmp_path / "start.npy", seed=1, observe="energy")
    assert np.array_equal(energy[:, 0], model.energy(path))


def test_the_command_line_runs_the_same_chains(tmp_path):
    arguments = "mcmc coloring --graph path:3 -q 5 --sweeps 4 -n 50 --seed 1"
    program(*arguments.split(), "-o", tmp_path / "rows.npy")
    assert np.array_equal(np.load(tmp_path / "rows.npy"), pf.mcmc(COLORS, 50, sweeps=4, seed=1))


def test_mcmc_says_what_it_cannot_do():
    with pytest.warns(pf.InputWarning, match="frozen"):
        pf.mcmc(pf.Coloring("cycle:3", 3), sweeps=10)
    with pytest.raises(pf.OutOfReachError, match="certificate"):
        pf.mcmc(pf.Ising("complete:20"), tv=0.01)
    with pytest.raises(pf.InputError, match="exactly one"):
        pf.mcmc(COLORS, tv=0.1, sweeps=3)
