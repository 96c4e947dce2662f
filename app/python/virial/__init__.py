"""Virial, a fast gravitational N-body simulator for GPUs and CPUs.

>>> run = virial.Simulation("plummer", bodies=5000)
>>> run.advance(until=2.0)
>>> run.bodies.lagrangian_radii()
"""

from ._bodies import Bodies, Centre, Cluster, Elements, Haloes, Profile, Spectrum
from ._forces import forces, release_memory
from ._load import core as _native
from ._simulation import AccuracyWarning, Diagnostics, Note, Simulation

Error = _native.Error
UsageError = _native.UsageError
__version__: str = _native.version

__all__ = [
    "AccuracyWarning",
    "Bodies",
    "Centre",
    "Cluster",
    "Diagnostics",
    "Elements",
    "Error",
    "Haloes",
    "Note",
    "Profile",
    "Simulation",
    "Spectrum",
    "UsageError",
    "devices",
    "forces",
    "release_memory",
    "scenes",
]


def devices() -> dict[str, str]:
    """The name of each device that can be used, by the word that `device=` takes."""
    return _native.devices()


def scenes() -> dict[str, str]:
    """The summary of each built-in scene, by its name."""
    return _native.scenes()
