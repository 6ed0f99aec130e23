"""The benchmark's verdicts and tables, from made-up figures."""

import importlib
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parent.parent
SAMPLES = {
    "glowtown aerial ms": [19, 20, 99],
    "floors aerial ms": [200],
    "flattened aerial ms": [39.99],
    "instanced aerial ms": [60],
    "ursina aerial ms": [50],
    "help s": [0.1],
}


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


def test_a_target_is_judged_by_medians_against_the_best_rival(load):
    verdicts = list(load("targets").judge(SAMPLES))
    assert [(each.rival, each.met) for each in verdicts] == [(None, True), ("flattened aerial ms", False)]
    assert "| 1.99 x | 2 x | **missed** |" in load("report").targets_table(SAMPLES)
    labels = [*ElementTree.fromstring(load("chart").draw_chart(verdicts)).itertext()]
    assert "1.99 x, missed" in labels


def test_new_figures_replace_the_manuals_tables_and_leave_its_prose(load):
    rewrite, page = load("report").rewrite, (ROOT / "docs" / "performance.md").read_text()
    once = rewrite(page, SAMPLES, "Some machine.")
    assert "meets 1 of its 2 targets" in once
    assert once.count("| Frame, aerial view |") == 1
    assert once.split("<!-- end -->")[-1] == page.split("<!-- end -->")[-1]
    assert rewrite(once, SAMPLES, "Some machine.") == once
