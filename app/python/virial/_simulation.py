"""A run."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._bodies import Bodies, Floats
from ._flags import words_for
from ._load import core
from ._progress import Progress, reporter

PathName = str | os.PathLike[str]

# A process has one connection to each display or GPU, which each picture opens and closes.
_drawing = threading.RLock()

# A verdict on the energy costs as much as a step, which a loop of single steps among many bodies should not pay.
_STEPS_BETWEEN_VERDICTS = 20
_QUICKLY_JUDGED = 2000


class Note(UserWarning):
    """Something that was assumed about a source."""


class AccuracyWarning(UserWarning):
    """The steps so far may not be right."""


class Diagnostics(NamedTuple):
    """Sums over all bodies, in the source's units and about its origin."""

    energy: float
    kinetic: float
    potential: float
    thermal: float
    new_star_mass: float
    star_formation_rate: float
    momentum: Floats
    angular_momentum: Floats


class Simulation:
    """Bodies that move under gravity on one device. It gives the same bits as the program.

    `source` is a built-in scene's name, the path of a scene or data file, or Bodies. The keywords are the flags of
    `virial info`: bodies, dt, softening, gravity, seed, device, solver, accuracy, integrator, gas, boundary, box,
    precision, merging and threads. Amounts may have units, as in dt="0.5 Myr". `set` overrides keys of the scene, as
    in set={"orbit.pericentre": 20}.

    Long calls release the GIL. After Ctrl-C or any error, the state is that of the last whole step.
    """

    def __init__(self, source: PathName | Bodies, **flags: Any) -> None:
        held, name = (source._held, b"Bodies") if isinstance(source, Bodies) else (None, os.fsencode(source))
        self._session = core.Session([b"info", *words_for(flags), b"--", name], held)
        self._bodies: Bodies | None = None
        self._judged_at = 0
        self._warned: set[str] = set()
        for note in self._session.notes():
            warnings.warn(note, Note, stacklevel=2)

    def __repr__(self) -> str:
        return "<virial.Simulation: {count} bodies at time {time:g} on {device}>".format(**self._session.state())

    def __len__(self) -> int:
        return int(self._session.state()["count"])

    @property
    def time(self) -> float:
        """In an expanding box, the scale factor."""
        return float(self._session.state()["time"])

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return int(self._session.state()["steps"])

    @property
    def dt(self) -> float:
        """The step size."""
        return float(self._session.state()["dt"])

    @property
    def softening(self) -> float:
        """The Plummer length."""
        return float(self._session.state()["softening"])

    @property
    def gravity(self) -> float:
        """G, in the source's units."""
        return float(self._session.state()["gravity"])

    @property
    def device(self) -> str:
        """Like "cuda:0" or "cpu"."""
        return str(self._session.state()["device"])

    @property
    def energy_error(self) -> float:
        """The relative change of energy since the first step that no work explains. It costs a pass of the solver."""
        return self._session.judge()[0]

    @property
    def units(self) -> dict[str, str]:
        """The names of its length, time and mass. They are empty where it has none."""
        state = self._session.state()
        return {"length": state["length"], "time": state["time_unit"], "mass": state["mass"]}

    @property
    def bodies(self) -> Bodies:
        """A copy of the present state, in the source's order and units."""
        if self._bodies is None:
            self._bodies = Bodies._of(self._session.bodies())
        return self._bodies

    def step(self, count: int = 1, *, progress: Progress = True) -> None:
        """Takes so many steps. `progress` may be a function, which is called with the share that is done."""
        self._advance({"steps": count}, progress)

    def advance(
        self, until: float | str | None = None, *, until_redshift: float | None = None, progress: Progress = True
    ) -> None:
        """Runs, forward or back, exactly to a time like 10 or "100 Myr", or to a redshift."""
        self._advance({"until": until, "until_redshift": until_redshift}, progress)

    def _advance(self, end: dict[str, Any], progress: Progress) -> None:
        if all(value is None or isinstance(value, bool) for value in end.values()):
            raise TypeError(f"give {' or '.join(end)}")
        self._bodies = None
        with reporter(progress) as report:
            self._session.advance([b"run", *words_for(end), b"Bodies"], report)
        self._judge(stacklevel=4)

    def _judge(self, stacklevel: int) -> None:
        if self.steps - self._judged_at < _STEPS_BETWEEN_VERDICTS and len(self) > _QUICKLY_JUDGED:
            return
        self._judged_at = self.steps
        for warning in self._session.judge()[1]:
            kind = re.sub(r"[-+.e\d]", "", warning)
            if kind not in self._warned:
                self._warned.add(kind)
                warnings.warn(warning, AccuracyWarning, stacklevel=stacklevel)

    def diagnostics(self) -> Diagnostics:
        """Energies and momenta. It costs a pass of the solver."""
        sums = self._session.diagnostics()
        return Diagnostics._make([*sums[:6], np.array(sums[6:9]), np.array(sums[9:])])

    def forces(self) -> tuple[Floats, Floats]:
        """Each body's acceleration and potential."""
        acceleration, potential = self._session.forces()
        return np.asarray(acceleration), np.asarray(potential)

    def linear_power(self, k: ArrayLike) -> Floats:
        """What linear theory gives now at these wave numbers, for a scene that made its own universe."""
        return np.asarray(self._session.linear_power(np.ravel(k).tolist())).reshape(np.shape(k))

    def save(self, path: PathName) -> None:
        """As .hdf5, from which a run resumes exactly, or as .tipsy or .csv."""
        self._session.save(os.fsencode(path))

    def picture(self, size: tuple[int, int] = (960, 540), **flags: Any) -> NDArray[Any]:
        """The present state as height x width x 3 sRGB bytes; x 4 if transparent.

        The keywords are the picture's flags of `virial record`, like colour="speed". `set` takes the scene's keys of
        camera and look, as in set={"camera.tilt": 90}.
        """
        words = words_for({"size": size, "frames": 1, "output": "frames/", **flags})
        with _drawing:
            width, height, pixels = self._session.picture([b"record", *words, b"Bodies"])
        image = np.asarray(pixels).view(np.uint16 if str(flags.get("depth")) == "16" else np.uint8)
        return np.ascontiguousarray(image.reshape(height, width, 4)[..., : 4 if flags.get("transparent") else 3])

    def record(self, path: PathName, *, progress: Progress = True, **flags: Any) -> None:
        """Films the run from now on, and so advances it. The keywords are the flags of `virial record`."""
        self._bodies = None
        with _drawing, reporter(progress) as report:
            self._session.record([b"record", *words_for({"output": path, **flags}), b"Bodies"], report)
        self._judge(stacklevel=3)

    def show(self, **flags: Any) -> None:
        """Opens the window on a copy of the present state, until it is closed. It takes size and paused."""
        if threading.current_thread() is not threading.main_thread():
            raise core.Error("the window must be opened from the main thread")
        with _drawing:
            self._session.show([*words_for(flags), b"Python"])

    def _repr_png_(self) -> bytes | None:
        with tempfile.TemporaryDirectory() as folder:
            try:
                self.record(folder + "/", frames=1, size=(720, 405), progress=False)
            except RuntimeError as failure:
                print(f"no picture: {failure}", file=sys.stderr)
                return None
            return next(Path(folder).glob("*.png")).read_bytes()
