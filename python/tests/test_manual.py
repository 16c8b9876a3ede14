"""The examples of the manual. The blocks of one page run in order, in an empty folder."""

import doctest
import re

import pytest
from support import ROOT

import perfecta

PAGES = [
    ROOT / "README.md",
    ROOT / "docs/first-hour.md",
    ROOT / "docs/python.md",
    *sorted(ROOT.glob("docs/tasks/*.md")),
]


def pages_with(language):
    found = {
        page.stem: re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        for page in PAGES
    }
    found = {name: "\n".join(blocks) for name, blocks in found.items() if blocks}
    assert found
    return pytest.mark.parametrize("code", found.values(), ids=found)


@pages_with("python")
def test_python_examples(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


def test_the_package_docstring():
    assert tuple(doctest.testmod(perfecta)) == (0, 3)


def test_docstrings_list_every_chain():
    with pytest.raises(perfecta.InputError, match="choose") as caught:
        perfecta.mixing(perfecta.Ising("path:2"), chain="none")
    for name in str(caught.value).partition("choose ")[2].split(", "):
        assert f'`"{name}"`' in perfecta.mcmc.__doc__
        assert f'`"{name}"`' in perfecta.mixing.__doc__
