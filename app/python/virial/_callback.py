"""A force of the user's own."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from ._bodies import packed
from ._load import core


@dataclasses.dataclass
class Callback:
    function: Callable[..., Any]
    velocities: bool
    from_dlpack: Callable[[Any], Any] | None

    def __call__(self, time: float, position: Any, velocity: Any) -> Any:
        arrays = [(self.from_dlpack or np.asarray)(array) for array in (position, velocity) if array is not None]
        if self.from_dlpack is not None:
            return self.function(time, *arrays).__dlpack__()
        return self.on_host(time, *arrays)

    def on_host(self, time: float, *arrays: Any) -> Any:
        if (acceleration := packed("a force's acceleration", self.function(time, *arrays), arrays[0].shape)) is None:
            raise core.UsageError("a force must return the accelerations")
        return acceleration
