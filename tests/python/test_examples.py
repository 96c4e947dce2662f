import runpy
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
matplotlib.use("agg")


@pytest.fixture
def example(monkeypatch):
    def run(name):
        path, shown = EXAMPLES / f"{name}.py", []
        assert len(path.read_text().splitlines()) < 40
        monkeypatch.setattr(plt, "show", lambda: shown.append(plt.gcf()))
        names = runpy.run_path(str(path))
        assert shown[0].axes[0].lines
        plt.close("all")
        return names

    return run


def test_the_satellite_sinks_as_chandrasekhar_predicts(example):
    names = example("sinking_satellite")
    sunk, predicted = (2 - np.mean(names[key][-8:]) for key in ("measured", "predicted"))
    assert sunk == pytest.approx(predicted, rel=0.3)


def test_close_prograde_encounters_throw_out_most(example):
    prograde, retrograde = example("encounter_sweep")["thrown_out"].values()
    assert prograde[0] > prograde[2]
    assert prograde[0] > 2 * retrograde[0]


def test_the_cluster_loses_mass_to_its_stream(example):
    bound = example("stream")["bound"]
    assert bound[0] == pytest.approx(2e6, rel=0.02)
    assert bound[-1] < 0.7 * bound[0]


def test_the_longest_waves_stay_linear(example):
    names = example("power_spectrum")
    assert np.mean(names["spectrum"].power[:3] / names["linear"][:3]) == pytest.approx(1, abs=0.25)
