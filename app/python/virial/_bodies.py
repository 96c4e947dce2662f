"""Bodies on the host, and their analysis."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._load import core
from ._pickling import temporary_snapshot
from ._quantities import in_common_units, numbers_in

Floats = NDArray[np.float64]


class Centre(NamedTuple):
    """Where the densest place is, and how it moves."""

    position: Floats
    velocity: Floats


class Profile(NamedTuple):
    """A value for each spherical shell round the centre."""

    radius: Floats
    members: Floats
    mass_inside: Floats
    density: Floats
    radial_dispersion: Floats
    dispersion: Floats
    axis_distance: Floats
    rotation: Floats
    circular_speed: Floats


class Elements(NamedTuple):
    """Each body's osculating orbit, with angles in degrees. A body that goes round nothing has NaN and its own id."""

    primary: NDArray[np.uint64]
    semi_major_axis: Floats
    eccentricity: Floats
    inclination: Floats
    node: Floats
    periapsis: Floats
    mean_anomaly: Floats
    pericentre: Floats
    pericentre_time: Floats


class Cluster(NamedTuple):
    """The state of a cluster of single stars."""

    core_radius: float
    hard_binaries: int
    escapers: int


class Spectrum(NamedTuple):
    """The power of the density in shells of wave number, and how many waves each holds."""

    k: Floats
    power: Floats
    waves: Floats


class Haloes(NamedTuple):
    """A row for each friends-of-friends group, the heaviest first. `central` is the index of its most central body."""

    central: NDArray[np.int64]
    members: NDArray[np.int64]
    mass: Floats
    position: Floats
    velocity: Floats
    m200: Floats
    r200: Floats
    concentration: Floats


_OWN_COLUMNS = (
    "id",
    "type",
    "component",
    "mass",
    "position",
    "velocity",
    "softening",
    "radius",
    "internal_energy",
    "density",
    "temperature",
    "birth_time",
)


def packed(name: str, given: ArrayLike | None, shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    if given is None:
        return None
    values = numbers_in(name, given)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {values.dtype}")
    if values.shape != shape and (values.shape != () or len(shape) > 1):
        raise core.UsageError(f"{name} has the shape {values.shape}, not {shape}")
    with np.errstate(invalid="ignore", over="ignore"):
        result = np.require(np.broadcast_to(values, shape), dtype, ["C", "A"])
    if dtype is not np.float64 and np.any(result != values):
        raise core.UsageError(f"{name} must hold whole numbers from 0 to {np.iinfo(dtype).max}")
    return result


class Bodies:
    """N bodies at one instant. Its arrays are read-only; make new Bodies to change them.

    `position` and `velocity` have the shape (N, 3). The others have (N,), or are one number for all. Any real dtype
    and any strides will do. `type` counts as Gadget does: 0 gas, 1 halo, 2 disc, 3 bulge, 4 star and 5 black hole.
    `names` are by index. Arrays with the units of astropy, unyt or Pint keep their numbers, and G follows from
    the units.
    """

    def __init__(
        self,
        mass: ArrayLike,
        position: ArrayLike,
        velocity: ArrayLike | None = None,
        *,
        type: ArrayLike | None = None,
        id: ArrayLike | None = None,
        softening: ArrayLike | None = None,
        internal_energy: ArrayLike | None = None,
        radius: ArrayLike | None = None,
        names: Mapping[int, str] | None = None,
    ) -> None:
        if mass is None or position is None:
            raise TypeError("bodies need a mass and a position")
        count = len(np.atleast_2d(numbers_in("position", position)))
        columns, sizes = in_common_units(
            {
                "mass": mass,
                "position": position,
                "velocity": velocity,
                "softening": softening,
                "internal_energy": internal_energy,
                "radius": radius,
            }
        )
        self._held = core.Bodies(
            count,
            packed("mass", mass, (count,)),
            packed("position", position, (count, 3)),
            packed("velocity", velocity, (count, 3)),
            packed("type", type, (count,), np.uint8),
            packed("id", id, (count,), np.uint64),
            packed("softening", columns["softening"], (count,)),
            packed("internal_energy", columns["internal_energy"], (count,)),
            packed("radius", columns["radius"], (count,)),
            dict(names or {}),
            sizes,
        )

    @classmethod
    def _of(cls, held: core.Bodies) -> Bodies:
        bodies = cls.__new__(cls)
        bodies._held = held
        return bodies

    def __len__(self) -> int:
        return len(self.mass)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Any of `columns`."""
        try:
            return np.asarray(getattr(self, name) if name in _OWN_COLUMNS else self._held.column(name))
        except KeyError:
            raise KeyError(f"{name!r} is none of {', '.join(self.columns)}") from None

    def __getattr__(self, name: str) -> NDArray[Any]:
        try:
            if not name.startswith("_"):
                return np.asarray(self._held.column(name))
        except KeyError:
            pass
        raise AttributeError(f"these bodies have no column {name!r}")

    def __getstate__(self) -> tuple[bytes, bool]:
        with temporary_snapshot() as path:
            has_run = self._held.save(os.fsencode(path))
            return path.read_bytes(), has_run

    def __setstate__(self, state: tuple[bytes, bool]) -> None:
        with temporary_snapshot(state[0]) as path:
            self._held = core.Bodies.load(os.fsencode(path), state[1])

    def __repr__(self) -> str:
        return f"<virial.Bodies: {len(self)}, of mass {self.mass.sum():g}>"

    @property
    def mass(self) -> Floats:
        """(N,)"""
        return np.asarray(self._held.mass())

    @property
    def position(self) -> Floats:
        """(N, 3)"""
        return np.asarray(self._held.position())

    @property
    def velocity(self) -> Floats:
        """(N, 3)"""
        return np.asarray(self._held.velocity())

    @property
    def id(self) -> NDArray[np.uint64]:
        """Unique, and kept through a run."""
        return np.asarray(self._held.id())

    @property
    def type(self) -> NDArray[np.uint8]:
        """Gadget's numbers."""
        return np.asarray(self._held.type())

    @property
    def component(self) -> NDArray[np.int32]:
        """Which of the scene's components each came from, counting from 1."""
        return np.asarray(self._held.component())

    @property
    def softening(self) -> Floats:
        """Each body's own, or else the run's."""
        return np.asarray(self._held.softening())

    @property
    def internal_energy(self) -> Floats:
        """For a unit of mass. NaN for what is not gas."""
        return np.asarray(self._held.internal_energy())

    @property
    def density(self) -> Floats:
        """Of the gas, as a run has found it. NaN for the rest."""
        return np.asarray(self._held.density())

    @property
    def temperature(self) -> Floats:
        """Of the gas, in kelvin. NaN for the rest."""
        return np.asarray(self._held.temperature())

    @property
    def birth_time(self) -> Floats:
        """When gas became each star. NaN for the rest."""
        return np.asarray(self._held.birth_time())

    @property
    def radius(self) -> Floats:
        """For merging and drawing; 0 for a point."""
        return np.asarray(self._held.radius())

    @property
    def columns(self) -> list[str]:
        """The names that `bodies[name]` takes, with those of the physics and of the file."""
        return [*_OWN_COLUMNS, *(name.decode(errors="replace") for name in self._held.column_names())]

    @property
    def names(self) -> dict[int, str]:
        """By index."""
        return {index: name.decode(errors="replace") for index, name in self._held.names().items()}

    def index(self, name: str) -> int:
        """Of the body that has this name, or this id as in "id 7"."""
        return self._held.index(name)

    def part(self, which: int | str) -> Bodies:
        """The bodies of a component, of a type, or of both: 2, "halo" or "2 halo"."""
        return Bodies._of(self._held.part(str(which)))

    def centre(self) -> Centre:
        """The densest place, which tails and escapers do not move."""
        return Centre(*np.asarray(self._held.centre()))

    def lagrangian_radii(self, shares: Sequence[float] = (0.1, 0.5, 0.9)) -> Floats:
        """The radii round the centre that hold these shares of the mass."""
        return np.asarray(self._held.lagrangian_radii(np.ravel(shares).tolist()))

    def profile(self, shells: int | Sequence[float] = 20, *, gravity: float | None = None) -> Profile:
        """In so many shells of equal count, or between the given edges. G is the run's, or else 1."""
        count, edges = (shells, []) if isinstance(shells, (int, np.integer)) else (0, np.ravel(shells).tolist())
        table, speeds = self._held.profile(max(int(count), 0), edges, gravity)
        return Profile._make([*np.asarray(table).T, np.asarray(speeds)])

    def bound_mass(self, *, gravity: float | None = None, softening: float | None = None) -> float:
        """What these bodies hold by their own gravity. G and the softening are the run's, or else 1 and 0."""
        return self._held.bound_mass(gravity, softening)

    def cluster(self, *, gravity: float | None = None) -> Cluster:
        """The core radius, and how many hard binaries and escaping stars there are. G is the run's, or else 1."""
        return Cluster(*self._held.cluster(gravity))

    def disc(self, *, gravity: float | None = None) -> NDArray[np.bool_]:
        """Which bodies are in the disc round the largest planet, as after an impact. G is the run's, or else 1."""
        return np.asarray(self._held.disc(gravity)).astype(bool)

    def elements(self, *, gravity: float | None = None) -> Elements:
        """About what each body goes round: a star, a planet or a pair of stars. G is the run's, or else 1."""
        primaries, rows = self._held.elements(gravity)
        return Elements(np.asarray(primaries), *np.asarray(rows).reshape(-1, 8).T)

    def bar_strength(self) -> float:
        """The greatest relative amplitude of the m = 2 wave, A2. Above 0.2 is a bar."""
        return self._held.bar_strength()

    def power_spectrum(self, *, box: float | None = None) -> Spectrum:
        """Of a periodic box, whose side is the run's unless it is given."""
        return Spectrum(*np.asarray(self._held.power_spectrum(box)).T)

    def haloes(self) -> Haloes:
        """Of a periodic box, as `virial run --haloes` finds them."""
        rows = np.asarray(self._held.haloes()).reshape(-1, 12)
        central, members = rows[:, :2].astype(np.int64).T
        return Haloes(central, members, rows[:, 2], rows[:, 3:6], rows[:, 6:9], rows[:, 9], rows[:, 10], rows[:, 11])
