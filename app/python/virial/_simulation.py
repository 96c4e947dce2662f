"""A run."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._bodies import Bodies, Floats, packed
from ._callback import Callback
from ._flags import words_for
from ._load import core
from ._pickling import temporary_snapshot
from ._progress import Progress, reporter
from ._quantities import unit_of
from ._settings import parse_settings, setting_as_text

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
    `virial info`: bodies, seed, date, system, device, threads, and all that `virial settings` lists. Amounts may have
    units, as in dt="0.5 Myr". `set` overrides keys of the scene, as in set={"orbit.pericentre": 20}.

    Each of `settings`, and `device`, is an attribute that can be set while it runs, as in `run.dt = "0.5 Myr"`.

    Long calls release the GIL. After Ctrl-C or any error, the state is that of the last whole step.
    """

    def __init__(self, source: PathName | Bodies, **flags: Any) -> None:
        held, name = (source._held, b"Bodies") if isinstance(source, Bodies) else (None, os.fsencode(source))
        self._session = core.Session([b"info", *words_for(flags), b"--", name], held)
        self._bodies: Bodies | None = None
        self._judged_at = self._earlier_steps = 0
        self._warned: set[str] = set()
        self._forces: list[Callback] = []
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
    def date(self) -> str | None:
        """In TDB, as "2029-04-13 21:46:00", if the source has an epoch."""
        return str(self._session.state()["date"]) or None

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return self._earlier_steps + int(self._session.state()["steps"])

    @property
    def settings(self) -> dict[str, Any]:
        """Those that can be changed while it runs, with their values now."""
        return parse_settings(self._session.settings())

    def __getattr__(self, name: str) -> Any:
        if name == "device":
            return self._session.state()["device"]
        if name.startswith("_") or name not in (settings := self.settings):
            raise AttributeError(f"a Simulation has no attribute {name!r}")
        return settings[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), "device", *self.settings]

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
            return
        self._bodies = None
        if name == "device":
            self._session.move_to(value)
        elif name in self.settings:
            self._session.set(setting_as_text(name, value))
        else:
            raise AttributeError(f"{name!r} cannot be set; these can: device, {', '.join(self.settings)}")

    def __getstate__(self) -> tuple[bytes, str, int, list[Callback]]:
        with temporary_snapshot() as path:
            self.save(path)
            return path.read_bytes(), self.device, self.steps, self._forces

    def __setstate__(self, state: tuple[bytes, str, int, list[Callback]]) -> None:
        snapshot, device, steps, forces = state
        with temporary_snapshot(snapshot) as path, warnings.catch_warnings():
            warnings.simplefilter("ignore", Note)
            Simulation.__init__(self, path, device=device if device in core.devices() else None)
        self._judged_at = self._earlier_steps = steps
        for force in forces:
            self.add_force(force.function, velocities=force.velocities, from_dlpack=force.from_dlpack)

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

    def add(self, bodies: Bodies) -> None:
        """They come last, as one more component with new ids. If they have units, they are converted to the run's."""
        if not isinstance(bodies, Bodies):
            raise TypeError("add takes Bodies")
        self._bodies = None
        self._session.add(bodies._held)

    def remove(self, which: ArrayLike) -> None:
        """The bodies of a mask, or with these indices. The others keep their order and their ids."""
        stays = np.ones(len(self), np.uint8)
        if (chosen := np.asarray(which)).size > 0:
            stays[chosen] = 0
        if not stays.all():
            self._bodies = None
            self._session.keep(stays)

    def edit(
        self,
        *,
        mass: ArrayLike | None = None,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        internal_energy: ArrayLike | None = None,
    ) -> None:
        """Gives all bodies new values, as plain numbers in the run's units."""
        if any(unit_of(values) is not None for values in (mass, position, velocity, internal_energy)):
            raise core.UsageError(f"edit takes plain numbers, in the run's units: {self.units}")
        count = len(self)
        self._bodies = None
        self._session.edit(
            packed("mass", mass, (count,)),
            packed("position", position, (count, 3)),
            packed("velocity", velocity, (count, 3)),
            packed("internal_energy", internal_energy, (count,)),
        )

    def add_force(
        self, function: Callable[..., Any], *, velocities: bool = False, from_dlpack: Callable[[Any], Any] | None = None
    ) -> None:
        """`function(time, position)` returns each body's acceleration, of shape (N, 3), in the run's units.

        With `velocities` it gets those as a third argument. Given a library's `from_dlpack`, the arrays are that
        library's and stay on the run's device; they are lent for the call alone. The force acts as half a kick at each
        end of a step, so the step must be short enough for it.
        """
        if not callable(function):
            raise TypeError("a force is a function of the time and the positions")
        force = Callback(function, velocities, from_dlpack)
        self._forces.append(force)
        try:
            self._session.add_force(force, velocities, from_dlpack is not None)
        except core.Error:
            self._forces.pop()
            raise

    def remove_forces(self) -> None:
        """All that add_force has added."""
        self._session.remove_forces()
        self._forces.clear()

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
        """Each body's acceleration and potential, without those of add_force."""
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
