"""Arrays that carry more than numbers: the units of astropy, unyt or Pint, and masks."""

from typing import Any

import numpy as np

from ._load import core

_SI = {
    "position": "m",
    "velocity": "m/s",
    "mass": "kg",
    "softening": "m",
    "radius": "m",
    "internal_energy": "m**2/s**2",
}


def unit_of(values: Any) -> Any:
    """None for plain numbers."""
    unit = getattr(values, "unit", None) or getattr(values, "units", None)
    return None if str(unit) in ("", "dimensionless") else unit


def numbers_in(name: str, values: Any) -> Any:
    """Without the unit. What a mask hides is no value."""
    mask = getattr(values, "mask", False)
    if not callable(mask) and np.any(mask):
        raise core.UsageError(f"{name} has masked values; leave those bodies out, or fill them in")
    return np.asarray(getattr(values, "magnitude", values))


def _size_in_si(name: str, values: Any) -> float:
    unit = unit_of(values)
    try:
        return float(numbers_in(name, (1.0 * unit).to(_SI[name])))
    except Exception as failure:  # each library has its own
        raise core.UsageError(f"{name} is in {unit}, which cannot be converted to {_SI[name]}") from failure


def in_common_units(columns: dict[str, Any]) -> tuple[dict[str, Any], tuple[float, float, float] | None]:
    """The columns in the units of position, velocity and mass, and those units' sizes in SI if there are any."""
    sizes = {name: _size_in_si(name, values) for name, values in columns.items() if unit_of(values) is not None}
    if not sizes:
        return columns, None
    for name in ("mass", "position", "velocity"):
        if name not in sizes and columns[name] is not None:
            raise core.UsageError(f"{name} has no unit, though {next(iter(sizes))} has; give units for all or none")
    length, speed = sizes["position"], sizes.get("velocity", 1e3)
    converted = dict(columns)
    for name, size in (("softening", length), ("radius", length), ("internal_energy", speed**2)):
        if name in sizes:
            converted[name] = numbers_in(name, columns[name]) * (sizes[name] / size)
    return converted, (length, speed, sizes["mass"])
