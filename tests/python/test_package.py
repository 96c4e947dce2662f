import gc
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest
import virial
from virial._forces import _through_dlpack
from virial._load import core

RANDOM = np.random.default_rng(3)
MASS, POSITION, VELOCITY = RANDOM.uniform(size=500), RANDOM.normal(size=(500, 3)), RANDOM.normal(size=(500, 3))


def python(code, *before, **environment):
    command = [*before, sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | environment)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def exact_forces(softening):
    gap = POSITION[None] - POSITION[:, None]
    inverse = ((gap**2).sum(2) + softening**2) ** -0.5 * (1 - np.eye(len(MASS)))
    return ((MASS * inverse**3)[..., None] * gap).sum(1), -(MASS * inverse).sum(1)


def test_a_run_has_the_programs_bits(program):
    flags = ["--bodies", "4000", "--dt", "300kyr", "--set", "orbit.pericentre=20", "--device", "cpu"]
    program("run", "collision", *flags, "--until", "2", "-o", "program.csv")
    run = virial.Simulation("collision", bodies=4000, dt="300 kyr", set={"orbit.pericentre": 20}, device="cpu")
    run.step(2)
    run.save("half.hdf5")
    resumed = virial.Simulation(Path("half.hdf5"), device="cpu")
    for each in (run, resumed):
        each.advance(until="2 Myr")
        each.save("python.csv")
        assert Path("python.csv").read_bytes() == Path("program.csv").read_bytes()
    assert np.array_equal(run.bodies.position, np.loadtxt("program.csv", delimiter=",", skiprows=1)[:, 3:6])
    assert (run.time, run.steps, len(run), run.units["length"]) == (2, 7, 4000, "kpc")


def test_arrays_run_as_the_same_table_does(program):
    np.savetxt("in.csv", np.c_[MASS, POSITION, VELOCITY], delimiter=",", header="mass,x,y,z,vx,vy,vz", comments="")
    program("run", "in.csv", "--gravity", "2", "--steps", "3", "--device", "cpu", "-o", "out.csv")
    run = virial.Simulation(virial.Bodies(mass=MASS, position=POSITION, velocity=VELOCITY), gravity=2, device="cpu")
    assert run.diagnostics().kinetic == pytest.approx((MASS * (VELOCITY**2).sum(1)).sum() / 2, rel=1e-12)
    run.step(3)
    assert np.array_equal(run.bodies.velocity, np.loadtxt("out.csv", delimiter=",", skiprows=1)[:, 6:9])


@pytest.mark.parametrize("dtype", [">f8", "f4", "f2", "i2", "u1", "g"])
def test_any_dtype_and_stride_will_do(dtype):
    values = np.arange(24).reshape(6, 4)
    bodies = virial.Bodies(values.astype(dtype)[0, ::-1], values.astype(dtype).T[::-1, ::2], id=[5.0, 6, 7, 8])
    assert np.array_equal(bodies.position, values.T[::-1, ::2])
    assert list(bodies.mass) == [3, 2, 1, 0]
    assert bodies.index("id 7") == 2


def test_forces_match_float64_sums():
    found = virial.forces(mass=MASS, position=POSITION, softening=0.01, precision="double", device="cpu")
    for values, exact in zip(found, exact_forces(0.01)):
        np.testing.assert_allclose(values, exact, rtol=1e-9)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_dlpack_gives_the_same_forces(dtype):
    mass, position = np.repeat(MASS, 2).astype(dtype)[::2], np.asfortranarray(POSITION, dtype)
    first = _through_dlpack(mass, position, {"softening": 0.1})
    _through_dlpack(2 * mass, position, {"softening": 0.1})
    virial.release_memory()
    gc.collect()
    for values, expected in zip(first, virial.forces(mass, position, softening=0.1, device="cpu")):
        assert values.dtype == dtype
        assert np.array_equal(values, expected.astype(dtype))
    with pytest.raises(ValueError, match="negative mass"):
        _through_dlpack(-mass, position, {})


@pytest.mark.parametrize("name", ["cupy", "torch", "jax.numpy"])
def test_gpu_arrays_stay_on_the_gpu(name):
    if "cuda:0" not in virial.devices():
        pytest.skip("needs a CUDA device")
    library = pytest.importorskip(name)
    place = {"device": "cuda"} if name == "torch" else {}
    mass, position = library.asarray(MASS, **place), library.asarray(POSITION, **place)
    for values, exact in zip(virial.forces(mass, position, softening=0.1), exact_forces(0.1)):
        assert values.__dlpack_device__() == position.__dlpack_device__()
        np.testing.assert_allclose(values.tolist(), exact, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: virial.Simulation("plumer"), virial.Error, "did you mean plummer"),
        (lambda: virial.Simulation("plummer", dt=float("nan")), ValueError, "dt"),
        (lambda: virial.Simulation("plummer", bodies=-5), ValueError, "bodies"),
        (lambda: virial.Simulation("plummer", softning=1), ValueError, "softning"),
        (lambda: virial.Simulation("plummer", set={"orbit.x": 1}), virial.Error, "unknown key orbit.x"),
        (lambda: virial.Simulation(7), TypeError, "not int"),
        (lambda: virial.Simulation("figure-eight").step(-1), ValueError, "whole number"),
        (lambda: virial.Simulation("figure-eight").advance(), TypeError, "until"),
        (lambda: virial.Simulation("figure-eight").picture(size=(0, 9)), ValueError, "size"),
        (lambda: virial.Simulation("figure-eight").picture(dt=1), ValueError, "as it is"),
        (lambda: virial.Bodies(MASS[:9], POSITION), ValueError, r"mass has the shape \(9,\)"),
        (lambda: virial.Bodies(1, POSITION * np.inf), ValueError, "not finite"),
        (lambda: virial.Bodies(1j, POSITION), TypeError, "real numbers"),
        (lambda: virial.Bodies(1, np.zeros((0, 3))), ValueError, "no bodies"),
        (lambda: virial.Bodies(1, POSITION, type=9), ValueError, "from 0 to 5"),
        (lambda: virial.Bodies(1, POSITION, id=4), ValueError, "not unique"),
        (lambda: virial.Bodies(1, POSITION).profile([2, 1]), ValueError, "rising"),
        (lambda: virial.Bodies(1, POSITION).part("halo"), ValueError, "no bodies"),
    ],
)
def test_bad_input_raises_with_its_cause(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_ctrl_c_leaves_a_whole_step_and_other_threads_run_meanwhile():
    run, shares, refusals = virial.Simulation("plummer", bodies=500, device="cpu"), [], []

    def meddle():
        try:
            run.step()
        except virial.Error as refusal:
            refusals.append(str(refusal))
        os.kill(os.getpid(), signal.SIGINT)

    def progress(share):
        if share > 0 and not shares:
            shares.append(share)
            threading.Thread(target=meddle).start()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run.step(10**7, progress=progress)
    assert "busy" in refusals[0]
    assert 0 < shares[0] < 1
    twin = virial.Simulation("plummer", bodies=500, device="cpu")
    twin.step(run.steps + 1)
    run.step()
    assert np.array_equal(run.bodies.position, twin.bodies.position)


def test_objects_may_die_in_any_order():
    done = python("""
import gc, sys, threading, virial
run = virial.Simulation("plummer", bodies=300)
position, (pull, _) = run.bodies.position, run.forces()
before = position.sum() + pull.sum()
del run
gc.collect()
assert position.sum() + pull.sum() == before
sys.kept = virial.Simulation("plummer", bodies=300)
sys.kept._itself = sys.kept
started = threading.Event()
threading.Thread(target=lambda: sys.kept.step(10**9, progress=lambda _: started.set()), daemon=True).start()
started.wait()
""")
    assert (done.returncode, done.stderr) == (0, "")


def test_pictures_and_films_are_the_programs(program):
    flags = ["--bodies", "1000", "--device", "cpu", "--size", "160x90", "--frames", "3", "--clock"]
    program("record", "spiral", *flags, "-o", "program/")
    run = virial.Simulation("spiral", bodies=1000, device="cpu")
    picture = run.picture(size=(160, 90), clock=True)
    assert np.array_equal(picture, np.round(255 * matplotlib.image.imread("program/frame_00000.png")))
    assert not np.array_equal(picture, run.picture(size=(160, 90), clock=True, set={"camera.tilt": 90}))
    run.record("python/", size=(160, 90), frames=3, clock=True)
    assert Path("python/frame_00002.png").read_bytes() == Path("program/frame_00002.png").read_bytes()
    assert run._repr_png_().startswith(b"\x89PNG")
    assert run.steps == 4


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_window_opens_on_the_present_state(tmp_path):
    code = f"""
import os, pathlib, signal, subprocess, threading, time, numpy, virial
os.chdir({str(tmp_path)!r})
run = virial.Simulation("solar-system", device="cpu")
run.step(5)
def shoot_and_quit():
    while not list(pathlib.Path().glob("*.png")):
        subprocess.run(["xdotool", "mousemove", "300", "200", "search", "--name", "Virial", "windowfocus", "key", "p"])
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=shoot_and_quit, daemon=True).start()
try:
    run.show(size=(400, 320), paused=True)
except KeyboardInterrupt:
    numpy.save("expected", run.picture((400, 320), clock=True, scale_bar=True))
"""
    done = python(code, "xvfb-run", "-a", "timeout", "60", XDG_CONFIG_HOME=str(tmp_path))
    assert done.returncode == 0, done.stderr
    shot = 255 * matplotlib.image.imread(next(tmp_path.glob("*.png")))
    expected = np.load(tmp_path / "expected.npy")
    assert expected.max() > 200
    assert np.abs(shot - expected).max() < 30


def test_a_missing_library_is_named_with_its_command():
    done = python("""
import sys
class Lacking:
    def find_spec(name, *_):
        if name == "virial._core":
            raise ImportError("libtbb.so.12: cannot open shared object file: No such file or directory")
sys.meta_path.insert(0, Lacking)
import virial
""")
    named, _, packages = done.stderr.splitlines()[-1].partition("sudo apt install ")
    assert "libtbb.so.12" in named
    assert {"libtbb-dev", "libhdf5-dev"} <= set(packages.split())
    if "CONDA_PREFIX" in os.environ or not shutil.which("apt-cache"):
        pytest.skip("the libraries are not Debian's")
    # Debian's own records say which package holds each library that the compiled part was linked with.
    linked = re.findall(r"NEEDED\s+(lib\S+\.so)", output_of("objdump", "-p", core.__file__))
    depends = output_of("apt-cache", "depends", "--installed", "--recurse", "--important", "g++", *packages.split())
    installed = output_of("dpkg", "--listfiles", *(line for line in depends.splitlines() if line[0].isalnum()))
    assert len(linked) > 10
    assert [library for library in linked if f"/{library}" not in installed] == []


def test_bodies_of_a_run_keep_its_units_and_physics():
    run = virial.Simulation("stream", bodies=200, device="cpu")
    again = virial.Simulation(run.bodies, device="cpu")
    assert (again.gravity, again.units, again.dt, again.softening) == (run.gravity, run.units, run.dt, run.softening)
    assert again.diagnostics().potential == pytest.approx(run.diagnostics().potential, rel=1e-6)


@pytest.mark.parametrize("library", ["astropy.units", "unyt"])
def test_arrays_with_units_give_gravity(library):
    unit = pytest.importorskip(library).Unit
    mass, position = np.array([1.0, 0.0]) * unit("Msun"), np.array([[0, 0, 0], [1.0, 0, 0]]) * unit("AU")
    velocity = np.array([[0, 0, 0], [0, 29.78469, 0]]) * unit("km/s")
    run = virial.Simulation(virial.Bodies(mass, position, velocity, softening=[1, 1] * unit("km")), dt=2 * unit("day"))
    assert run.bodies.softening[0] == pytest.approx(1 / 1.495978707e8)
    run.advance(until=365.2569 / 4 * unit("day"))
    np.testing.assert_allclose(run.bodies.position[1], [0, 1, 0], atol=1e-3)
    with pytest.raises(ValueError, match="mass has no unit"):
        virial.Bodies(1, position)
    with pytest.raises(ValueError, match="cannot be converted"):
        virial.Bodies(position[:, 0], position)


def test_masked_values_are_refused():
    with pytest.raises(ValueError, match="masked"):
        virial.Bodies(np.ma.masked_greater(MASS, 0.5), POSITION)
    assert len(virial.Bodies(np.ma.masked_greater(MASS, 5), POSITION)) == len(MASS)


def test_a_step_that_spoils_the_energy_is_warned_of():
    run = virial.Simulation("plummer", bodies=200, dt=3, device="cpu")
    start = run.diagnostics().energy
    with pytest.warns(virial.AccuracyWarning, match="energy changed"):
        run.step(3)
    assert run.energy_error == pytest.approx((run.diagnostics().energy - start) / abs(start))


def test_the_module_leaves_the_environment_alone():
    code = "import ctypes, virial; virial.devices(); print(ctypes.CDLL(None).getenv(b'CUDA_MODULE_LOADING'))"
    assert python(code, "env", "-u", "CUDA_MODULE_LOADING").stdout == "0\n"
