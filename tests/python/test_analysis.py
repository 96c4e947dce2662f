"""Against analytic models, which are sampled here and not by the product."""

import numpy as np
import pytest
import virial
from pytest import approx

PLACE = np.array([30.0, -20.0, 5.0])
DRIFT = np.array([1.0, 2.0, -3.0])


def directions(random, count):
    vectors = random.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1)[:, None]


def plummer(count):
    """G = M = a = 1 (Aarseth, Henon and Wielen 1974)."""
    random = np.random.default_rng(1)
    radius = (random.uniform(size=count) ** (-2 / 3) - 1) ** -0.5
    speed = np.sqrt(2 * random.beta(1.5, 4.5, count)) * (1 + radius**2) ** -0.25
    return PLACE + radius[:, None] * directions(random, count), DRIFT + speed[:, None] * directions(random, count)


def disc(squash):
    """Gaussian, tipped by 60 degrees, and turning at a speed of 2."""
    x, y = np.random.default_rng(2).normal(size=(2, 40_000))
    axes = np.array([[1, 0, 0], [0, 0.5, 0.75**0.5]])
    velocity = 2 * np.c_[-squash * y, x] / np.hypot(x, squash * y)[:, None]
    return virial.Bodies(1 / len(x), PLACE + np.c_[x, squash * y] @ axes, DRIFT + velocity @ axes)


def test_plummers_sphere():
    bodies = virial.Bodies(1e-5, *plummer(100_000))
    shares = np.array([0.1, 0.5, 0.9])
    assert bodies.lagrangian_radii() == approx((shares ** (-2 / 3) - 1) ** -0.5, rel=0.015)
    edges = np.geomspace(0.4, 5, 13)
    profile, inside = bodies.profile(edges), edges**3 / (1 + edges**2) ** 1.5
    r = profile.radius
    assert profile.mass_inside == approx(inside[1:], rel=0.03)
    assert profile.density == approx(np.diff(inside) / np.diff(4 * np.pi / 3 * edges**3), rel=0.05)
    assert profile.dispersion == approx((36 * (1 + r**2)) ** -0.25, rel=0.03)
    assert profile.radial_dispersion == approx((36 * (1 + r**2)) ** -0.25, rel=0.04)
    assert profile.circular_speed == approx(r / (1 + r**2) ** 0.75, rel=0.03)
    assert np.abs(profile.rotation).max() < 0.03


def test_a_tail_moves_neither_the_centre_nor_the_bound_mass():
    position, velocity = plummer(20_000)
    along = np.linspace(10, 60, 8000)[:, None] * [1, 0, 0]
    bodies = virial.Bodies(5e-5, np.r_[position, PLACE + along], np.r_[velocity, DRIFT + along / 10])
    assert bodies.centre().position == approx(PLACE, abs=0.05)
    assert bodies.centre().velocity == approx(DRIFT, abs=0.03)
    assert bodies.bound_mass(softening=0.01) == approx(1, abs=0.01)
    assert virial.Bodies(5e-5, position, 10 * velocity).bound_mass(softening=0.01) < 0.01


def test_a_tipped_disc_turns_and_has_a_bar_only_if_it_is_squashed():
    profile = disc(1).profile([0.5, 1, 2])
    assert profile.rotation == approx(2, rel=0.02)
    assert profile.dispersion.max() < 0.1 * 2
    assert disc(1).bar_strength() < 0.05
    # On a ring of a Gaussian with axes 1 and 1/2, A2 is I1/I0 of 3 r^2 / 4.
    r = np.quantile(np.linalg.norm(disc(0.5).position - PLACE, axis=1), 0.76)
    angle = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    assert disc(0.5).bar_strength() == approx(
        np.average(np.cos(angle), weights=np.exp(0.75 * r**2 * np.cos(angle))), abs=0.03
    )


def table(name):
    return np.genfromtxt(name, delimiter=",", names=True, dtype=None, encoding="utf-8")


def test_the_logs_hold_what_python_measures_and_leave_the_run_alone(program, tmp_path):
    scene = ["run", "collision", "--bodies", "2000", "--device", "cpu", "--until", "5"]
    logs = ["--log", "log.csv", "--profiles", "shells.csv", "--part", "2 disc", "--part", "halo"]
    program(*scene, *logs, "--tracks", "tracks.csv", "--track", "id 7", "--every-time", "2000kyr", "-o", "a.csv")
    program(*scene, "-o", "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert sorted(path.name for path in tmp_path.glob("a_0*")) == ["a_000000.csv", "a_000004.csv", "a_000008.csv"]

    run = virial.Simulation("collision", bodies=2000, device="cpu")
    run.advance(5)
    part, log, shells = run.bodies.part("2 disc"), table("log.csv"), table("shells.csv")
    assert list(log["time"]) == [0, 0, 2, 2, 4, 4, 5, 5]
    row = log[-2]
    assert [row["x"], row["y"], row["z"]] == list(part.centre().position)
    assert [row["r10"], row["r50"], row["r90"]] == list(part.lagrangian_radii())
    assert [row["bound_mass"], row["bar_strength"]] == [part.bound_mass(), part.bar_strength()]
    assert list(shells[(shells["time"] == 5) & (shells["part"] == "2 disc")]["density"]) == list(part.profile().density)
    assert list(table("tracks.csv")[-1])[3:6] == list(run.bodies.position[7])


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--log", "a.csv", "--part", "gas"], 1, "no bodies in 'gas'"),
        (["--log", "a.csv", "-o", "./a.csv"], 2, "named for two outputs"),
        (["--tracks", "a.csv", "--track", "Vulcan"], 1, "no body is called 'Vulcan'"),
        (["--log", "a.csv", "--log-every", "0"], 2, "must be positive"),
    ],
)
def test_a_bad_log_is_refused_before_the_run(program, tmp_path, flags, status, message):
    assert message in program("run", "solar-system", "--steps", "1", *flags, status=status).stderr
    assert not list(tmp_path.iterdir())


def test_a_cluster_shows_its_binaries():
    run = virial.Simulation("core-collapse", bodies=400, set={"component.1.binary_fraction": 0.1})
    assert run.integrator == "hybrid"
    assert not run.relativity
    cluster = run.bodies.cluster()
    assert 0.2 < cluster.core_radius < 0.8
    assert 15 <= cluster.hard_binaries <= 20


def test_the_solar_system_takes_dates_and_gives_elements():
    run = virial.Simulation("solar-system", date="1999-12-01", device="cpu")
    run.advance(until="2000-01-01T12:00")
    assert run.date == "2000-01-01 12:00:00"
    orbits = run.bodies.elements()
    # Mars at J2000, by Horizons
    assert (orbits.semi_major_axis[4], orbits.eccentricity[4]) == approx((1.52368, 0.09331), abs=2e-5)
    assert (orbits.inclination[4], orbits.node[4]) == approx((1.8499, 49.562), abs=2e-3)
    assert orbits.primary[9] == 3
    assert np.isnan(orbits.eccentricity[0])


def test_rock_has_materials_temperatures_and_no_disc_at_first():
    run = virial.Simulation("moon-impact", bodies=1000, set={"orbit.impact_angle": 0})
    bodies = run.bodies
    assert bodies.mass[bodies["material"] == 100].sum() == approx(0.3 * 1.02)
    assert bodies.temperature == approx(300, abs=5)
    assert not bodies.disc().any()
