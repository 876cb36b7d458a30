"""A point's events as arrays, so that Python looks at each distinct form of event once, and not at each event."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:

    class _Numpy:
        """Loaded on first use, since most processes, and an audit of a configuration, never need it."""

        def __getattr__(self, name: str) -> Any:
            setattr(self, name, found := getattr(import_module("numpy"), name))
            return found

    np, Array = _Numpy(), Any

__all__ = ["Array", "mixed", "np"]


def mixed(numbers: Array) -> Array:
    """SplitMix64, a hash of each number. It overwrites them, to spare memory."""
    numbers += np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers ^= numbers >> np.uint64(shift)
        numbers *= np.uint64(factor)
    numbers ^= numbers >> np.uint64(31)
    return numbers
