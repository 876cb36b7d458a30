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

__all__ = ["Array", "np"]
