"""Loads the compiled part, and says how to install a system library that it lacks."""

_PACKAGES = {
    "libEGL": "libegl-dev",
    "libGLEW": "libglew-dev",
    "libOpenCL": "ocl-icd-opencl-dev",
    "libOpenGL": "libopengl0",
    "libglfw": "libglfw3-dev",
    "libhdf5_serial": "libhdf5-dev",
    "libpng16": "libpng-dev",
}

try:
    from . import _core as core
except ImportError as _failure:
    _library, _, _cause = str(_failure).partition(": ")
    if not _cause.startswith("cannot open shared object"):
        raise
    _stem = _library.partition(".")[0]
    raise ImportError(
        f"Virial needs the system library {_library}. Install it with: "
        f"sudo apt install {_PACKAGES.get(_stem, _stem + '-dev')}"
    ) from None

__all__ = ["core"]
