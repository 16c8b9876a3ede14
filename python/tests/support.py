"""What several test files share."""

import itertools
import os
import pathlib
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy import stats

ROOT = pathlib.Path(__file__).parents[2]
#: The chance that one comparison of a correct law fails, for a seed that nobody chose.
FALSE_ALARM = 1e-6


def law(values, weight):
    """The law with these weights on all states whose variables take these values, by enumeration."""
    weights = {state: weight(np.array(state)) for state in itertools.product(*values)}
    total = sum(weights.values())
    return {state: own / total for state, own in weights.items() if own > 0}


def assert_law(states, expected):
    """Compare states with a law by chi-square, with the rare ones in one cell."""
    seen = Counter(map(tuple, states.tolist())) if hasattr(states, "tolist") else Counter(states)
    assert seen.keys() <= expected.keys()
    counts = np.array([[seen[state], chance * len(states)] for state, chance in expected.items()], float)
    counts = counts[np.argsort(counts[:, 1])]
    rare = max(np.sum(counts[:, 1] < 10), np.searchsorted(counts[:, 1].cumsum(), 10) + 1)
    cells = np.vstack([counts[:rare].sum(axis=0), counts[rare:]])
    assert stats.chisquare(*cells.T).pvalue > FALSE_ALARM


def program(*arguments, **options):
    """Run the program of the installed package."""
    command = [sys.executable, "-m", "perfecta", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def data(name):
    folder = os.environ.get("PERFECTA_DATA", "")
    if not folder or not pathlib.Path(folder).is_dir():
        pytest.skip("PERFECTA_DATA does not name a folder of public test files")
    return pathlib.Path(folder, name)
