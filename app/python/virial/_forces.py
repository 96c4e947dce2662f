"""Forces without a run."""

import contextlib
import functools
import sys
from typing import Any

from ._bodies import Bodies
from ._flags import words_for
from ._load import core
from ._simulation import Simulation

_DLPACK_HOST = 1


@functools.cache
def _device_forces() -> core.DeviceForces:
    return core.DeviceForces()


def release_memory() -> None:
    """Frees what `forces` keeps on a device between calls, once its results are no longer in use."""
    _device_forces.cache_clear()


def _on_device_of(array: Any) -> contextlib.AbstractContextManager[Any]:
    """PyTorch and CuPy export only arrays of their current device."""
    library = type(array).__module__.partition(".")[0]
    if library == "torch" and array.is_cuda:
        context: contextlib.AbstractContextManager[Any] = sys.modules[library].cuda.device(array.device)
        return context
    return array.device if library == "cupy" else contextlib.nullcontext()


def _through_dlpack(mass: Any, position: Any, flags: dict[str, Any]) -> tuple[Any, Any]:
    if not hasattr(mass, "__dlpack__"):
        raise TypeError("mass must be an array on the same device as position")
    words = [b"info", *words_for(flags), b"Bodies"]
    if hasattr(position, "__array_namespace__"):
        library = position.__array_namespace__()
    else:
        library = sys.modules[type(position).__module__.partition(".")[0]]
    with _on_device_of(position):
        acceleration, potential = _device_forces().compute(words, mass.__dlpack__(), position.__dlpack__())
        return library.from_dlpack(acceleration), library.from_dlpack(potential)


def forces(
    mass: Any, position: Any, *, softening: Any = 0.0, gravity: float | None = None, **flags: Any
) -> tuple[Any, Any]:
    """Each body's acceleration, of shape (N, 3), and its potential, of shape (N,).

    Arrays on the host give NumPy's float64, and `softening` may then be one for each body. CuPy's, JAX's and PyTorch's
    arrays on a CUDA device stay there, and give arrays of that library and of the dtype of `position`. The other
    keywords are as Simulation's: device, solver, accuracy and precision. G is 1, unless the arrays have units.
    """
    if hasattr(position, "__dlpack_device__") and position.__dlpack_device__()[0] != _DLPACK_HOST:
        return _through_dlpack(mass, position, {"softening": softening, "gravity": gravity, **flags})
    own = getattr(softening, "ndim", 0) > 0 or isinstance(softening, (list, tuple))
    bodies = Bodies(mass, position, softening=softening if own else None)
    settings = {"integrator": "leapfrog", "softening": "own" if own else softening, "gravity": gravity, **flags}
    return Simulation(bodies, **settings).forces()
