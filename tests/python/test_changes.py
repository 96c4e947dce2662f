"""Runs that are changed, pickled and given forces."""

import pickle

import h5py
import numpy as np
import pytest
import virial


def cluster(**flags):
    return virial.Simulation("plummer", bodies=200, device="cpu", **flags)


def spring(time, position):
    return -4 * position


def test_any_live_setting_can_be_set_and_no_other_name():
    run, other = cluster(), cluster(dt=0.002, integrator="yoshida4", softening=0.1)
    run.dt, run.integrator, run.softening = 0.002, "yoshida4", 0.1
    for either in run, other:
        either.step(3)
    assert np.array_equal(run.bodies.position, other.bodies.position)
    for name, value in run.settings.items():
        setattr(run, name, value)
    assert run.settings == other.settings
    run.fields = [{"model": "plummer", "mass": 2, "size": 1}]
    assert run.diagnostics().potential < 3 * other.diagnostics().potential
    run.fields = []
    with pytest.raises(AttributeError, match="these can"):
        run.softning = 1
    with pytest.raises(AttributeError):
        run.box = 1
    for name, value in ("integrator", "rk4"), ("gamma", 9), ("dt", 0):
        with pytest.raises(virial.Error):
            setattr(run, name, value)
    assert run.settings == other.settings


def test_a_body_that_is_made_heavy_brings_block_steps():
    run = virial.Simulation("plummer", bodies=500)
    assert run.integrator == "leapfrog"
    run.edit(mass=np.r_[0.5, run.bodies.mass[1:]])
    assert run.integrator == "block"


def test_bodies_are_added_removed_and_edited():
    run = cluster()
    first = run.bodies
    run.add(virial.Bodies(mass=[0.5], position=[[9, 0, 0]]))
    run.remove(run.bodies.id < 50)
    run.edit(velocity=np.ones((151, 3)))
    assert np.array_equal(run.bodies.id, np.arange(50, 201))
    assert np.array_equal(run.bodies.position[:150], first.position[50:])
    assert np.allclose(run.diagnostics().momentum, 0.75 + 0.5)
    with pytest.raises(ValueError):
        run.edit(mass=-np.ones(151))
    run.step(2)
    assert abs(run.energy_error) < 1e-3


def test_a_pickled_run_goes_on_with_the_same_bits():
    run = virial.Simulation("gas-spiral", bodies=600, device="cpu", gas="star-forming", efficiency=1)
    run.add_force(np.multiply)
    run.remove_forces()
    run.step(2)
    copy, bodies = pickle.loads(pickle.dumps((run, run.bodies)))
    assert bodies.metallicity.max() > 0 and np.array_equal(bodies["Metallicity"], run.bodies.metallicity)
    assert np.nanmin(bodies.temperature) > 1e3
    for either in run, copy:
        either.step(2)
    assert copy.steps == 4 and np.array_equal(copy.bodies.velocity, run.bodies.velocity)


@pytest.mark.parametrize("from_dlpack", [None, np.from_dlpack])
def test_a_force_of_ones_own(from_dlpack):
    run = virial.Simulation(virial.Bodies(mass=[1, 1], position=np.eye(3)[:2]), gravity=0, dt=0.01, device="cpu")
    run.add_force(spring, from_dlpack=from_dlpack)
    run.advance(0.5)
    run = pickle.loads(pickle.dumps(run))
    run.advance(1)
    assert np.allclose(run.bodies.position, np.cos(2) * np.eye(3)[:2], atol=1e-4)
    assert abs(run.energy_error) < 1e-12

    before = run.bodies.velocity
    run.add_force(lambda time, position, velocity: 1 / (time < 1.005) * velocity, velocities=True)
    with pytest.raises(ZeroDivisionError):
        run.step()
    assert run.time == 1 and np.array_equal(run.bodies.velocity, before)
    run.remove_forces()
    run.add_force(lambda time, position: position[0])
    with pytest.raises(ValueError, match="shape"):
        run.step()


@pytest.mark.parametrize("name", ["cupy", "torch", "jax.numpy"])
def test_a_force_of_ones_own_stays_on_the_gpu(name):
    if "cuda:0" not in virial.devices():
        pytest.skip("needs a CUDA device")
    library = pytest.importorskip(name)
    if name == "jax.numpy":
        pytest.importorskip("jax").config.update("jax_enable_x64", True)
    start = np.random.default_rng(1).normal(size=(5000, 3))
    run = virial.Simulation(virial.Bodies(mass=1, position=start), gravity=0, dt=0.01, device="cuda")
    run.add_force(spring, from_dlpack=library.from_dlpack)
    run.advance(1)
    assert np.allclose(run.bodies.position, np.cos(2) * start, atol=1e-4 * np.abs(start).max())


def test_an_unknown_dataset_comes_out_with_its_bodies(program):
    with h5py.File("in.hdf5", "w") as file:
        file.create_group("Header").attrs["NumPart_ThisFile"] = [0, 50, 0, 0, 50, 0]
        for kind in 1, 4:
            ids = np.arange(50)[::-1] + 100 * kind
            random = np.random.default_rng(kind)
            file[f"PartType{kind}/ParticleIDs"] = ids
            file[f"PartType{kind}/Masses"] = np.full(50, 0.01)
            file[f"PartType{kind}/Coordinates"] = random.normal(size=(50, 3))
            file[f"PartType{kind}/Velocities"] = random.normal(size=(50, 3)) / 3
        file["PartType4/Oxygen"] = ids / 7
        file["PartType4/Parents"] = np.stack([ids, ids + 2**60], 1)
    program("run", "in.hdf5", "--steps", "3", "--bodies", "60", "-o", "out.hdf5")
    with h5py.File("out.hdf5") as file:
        ids = file["PartType4/ParticleIDs"][:].astype(np.int64)
        assert 0 < len(ids) < 50 and "Oxygen" not in file["PartType1"]
        assert np.array_equal(file["PartType4/Oxygen"], ids / 7)
        assert np.array_equal(file["PartType4/Parents"][:, 1], ids + 2**60)
    bodies = virial.Simulation("out.hdf5").bodies
    assert np.array_equal(bodies["Oxygen"], np.where(bodies.type == 4, bodies.id / 7, np.nan), equal_nan=True)
    with pytest.raises(KeyError, match="Oxygen"):
        bodies["Oxigen"]
