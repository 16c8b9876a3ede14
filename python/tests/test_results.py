"""Draws, batches and plans, and what a notebook shows of them."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import perfecta as pf

LATTICE = pf.Ising("grid:4x6", 0.3)


def test_views_share_the_memory_of_the_values():
    draws = pf.sample(LATTICE, 10, seed=1)
    assert (draws.values.dtype, draws.values.shape, draws.grid.shape) == (np.int64, (10, 24), (10, 4, 6))
    for view in np.asarray(draws), draws.grid, draws.to_pandas().to_numpy(), draws[2:]:
        assert np.shares_memory(view, draws.values)
    assert not np.shares_memory(np.array(draws), draws.values)
    assert np.array_equal(pickle.loads(pickle.dumps(draws)).grid, draws.grid)


def test_products_of_the_values_do_not_overflow():
    views = [np.asarray, pf.Draws.to_pandas, lambda draws: draws[:], lambda draws: np.array(list(draws))]
    for view in [*views, lambda draws: draws.values, lambda draws: draws.grid[:, 0]]:
        x = view(pf.sample(LATTICE, 1000, seed=1))
        assert (np.diag(x.T @ x) == 1000).all()
    x = pf.sample(pf.Coloring("path:2", 30_000), 100, seed=1).values
    assert np.array_equal(x.T @ x, x.T.astype(float) @ x)


def test_the_narrow_array_serves_until_the_values_are_wanted(tmp_path):
    draws = pf.sample(LATTICE, 1000, seed=1)
    draws.save(tmp_path / "rows.npy")
    _ = draws[0], draws.mean(), repr(draws), draws.picture(1), LATTICE.energy(draws), np.asarray(draws, float)
    assert "values" not in vars(draws)
    assert draws.narrow.dtype == np.load(tmp_path / "rows.npy").dtype == np.int8
    assert np.array_equal(draws.values, draws.narrow)
    assert len(pickle.dumps(draws)) < 2 * draws.narrow.nbytes
    draws.values[0] = 1
    assert LATTICE.magnetization(pickle.loads(pickle.dumps(draws)))[0] == 1


def test_draws_have_the_shape_and_the_means_of_their_values():
    draws = pf.sample(LATTICE.given({0: 1}), 1000, seed=1)
    assert draws.shape == (1000, 24)
    assert draws.mean(axis=0)[0] == 1
    assert draws.mean() == np.mean(draws) == draws.values.sum() / 24000


def test_a_fresh_seed_is_recorded_and_gives_the_rows_again():
    first, second = pf.sample(LATTICE, 10), pf.sample(LATTICE, 10)
    assert first.receipt["seed"] != second.receipt["seed"]
    assert np.array_equal(pf.sample(LATTICE, 10, seed=first.receipt["seed"]), first)


def test_no_rows_are_an_empty_table():
    assert pf.sample(LATTICE, 0).values.shape == (0, 24)
    assert LATTICE.log_weight(pf.sample(LATTICE, 0)).shape == (0,)
    assert list(pf.batches(LATTICE, 0, 5)) == []


def test_observables_are_those_of_the_states():
    states = pf.sample(LATTICE, 1000, seed=1)
    frame = pf.sample(LATTICE, 1000, seed=1, observe=["magnetisation", "log_weight"]).to_pandas()
    assert np.array_equal(frame["magnetization"], states.values.mean(axis=1))
    assert np.array_equal(frame["log-weight"], LATTICE.log_weight(states))


@pytest.mark.parametrize("size", [1, 37, 512, 5000])
@pytest.mark.parametrize("options", [{}, {"method": "cftp", "observe": "energy"}])
def test_batches_make_up_the_whole_run(size, options):
    parts = list(pf.batches(LATTICE, 1300, size, seed=3, **options))
    assert {len(part) for part in parts[:-1]} <= {size}
    assert np.array_equal(np.concatenate(parts), pf.sample(LATTICE, 1300, seed=3, **options))


def test_batches_start_on_a_run_that_no_memory_holds():
    assert next(pf.batches(LATTICE, 10**13, 100, seed=1)).values.shape == (100, 24)


def test_saved_rows_read_back(tmp_path):
    draws = pf.sample(pf.Coloring(nx.path_graph("abc"), 3), 50, seed=1)
    for name, read in {"rows.csv": pd.read_csv, "rows.parquet": pd.read_parquet}.items():
        draws.save(tmp_path / name)
        pd.testing.assert_frame_equal(read(tmp_path / name), draws.to_pandas(), check_dtype=False)
    assert (draws.model.log_weight(tmp_path / "rows.csv") == 0).all()
    (tmp_path / "rows.png").write_text("older")
    with pytest.raises(pf.InputError, match="lattice"):
        draws.save(tmp_path / "rows.png")
    assert (tmp_path / "rows.png").read_text() == "older"


@pytest.mark.parametrize(("q", "kind"), [(3, np.int8), (300, np.int16)])
def test_binary_files_keep_the_narrow_type_once_the_values_are_made(q, kind, tmp_path):
    draws = pf.sample(pf.Coloring("path:3", q), 50, seed=1)
    expected = draws.values.astype(kind)
    for name, read in {"rows.npy": np.load, "rows.parquet": pd.read_parquet}.items():
        draws.save(tmp_path / name)
        np.testing.assert_array_equal(np.asarray(read(tmp_path / name)), expected, strict=True)


def test_a_notebook_gets_a_picture_of_a_lattice_and_a_table_of_anything_else():
    draws = pf.sample(pf.Ising(nx.grid_2d_graph(3, 4)), 20, seed=1)
    assert draws._repr_png_().startswith(b"\x89PNG")
    assert draws._repr_html_() is None
    draws = pf.sample(pf.Ising(nx.path_graph(["<script>", "a&b"])), 20, seed=1)
    assert draws._repr_png_() is None
    assert "&lt;script&gt;" in draws._repr_html_()
    assert "<script>" not in draws._repr_html_()
    assert repr(draws).startswith("<Draws: 20 exact rows x 2 columns by ")


def test_a_plan_names_the_method_of_the_run():
    plan, method = pf.plan(LATTICE, 1000), pf.sample(LATTICE, 1000).receipt["parts"][0]["method"]
    assert plan.in_reach
    assert plan.parts[0]["method"] == method
    assert f"* {method}" in str(plan)
    assert plan._repr_html_().count("✓") == 1


def test_a_comparison_times_the_methods_that_apply():
    plan = pf.plan(pf.Coloring("path:4", 3), compare=True, effort=0.01)
    rates = {timing["method"]: timing["rows_per_second"] for timing in plan.comparison}
    assert rates["elimination"] > 0
    assert rates["cluster"] is None
    assert plan._repr_html_().count("<table") == 2


def test_a_plan_that_is_out_of_reach_says_what_would_work():
    plan = pf.plan(pf.Ising("complete:20"), method="cftp", effort=0.01)
    assert (plan.in_reach, plan.seconds) == (False, None)
    assert "What would work" in plan._repr_html_()


def test_progress_rises_to_one_and_its_exception_stops_the_run(capsys):
    shares = []

    def stop_once_under_way(share):
        shares.append(share)
        if share > 0:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        pf.sample(pf.Ising("torus:32x32", 0.3), 10**8, observe="energy", progress=stop_once_under_way)
    assert 0 < shares[-1] < 1
    pf.sample(LATTICE, progress=shares.append)
    assert shares[-1] == 1
    assert capsys.readouterr().err == ""
    pf.sample(LATTICE, progress=True)
    assert "100%" in capsys.readouterr().err
