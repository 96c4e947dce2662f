"""Loads the compiled part, and says how to install the system libraries that it lacks."""

# All of them, as the loader names only the first that is missing. The -dev packages have no version in their names.
_PACKAGES = (
    "libcfitsio-dev libdeflate-dev libegl-dev libfmt-dev libfontconfig-dev libglew-dev libglfw3-dev libhdf5-dev "
    "libhwy-dev libpng-dev libstb-dev libtbb-dev libtomlplusplus-dev libturbojpeg0-dev"
)

try:
    from . import _core as core
except ImportError as _failure:
    _library, _, _cause = str(_failure).partition(": ")
    if not _cause.startswith("cannot open shared object"):
        raise
    raise ImportError(
        f"Virial needs the system library {_library}. Install all that it needs with: sudo apt install {_PACKAGES}"
    ) from None

__all__ = ["core"]
