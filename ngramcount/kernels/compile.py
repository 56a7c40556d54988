"""The two decorators that compile this package, and the array types that they work on."""

import contextlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int32]
Numbers = NDArray[np.int64]

# In a kernel, `int` would leave a 32-bit number narrow.
wide = cast(Callable[[Any], int], np.int64)

# Without numba's runtime, passing an array costs no atomic reference count.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> str:
    """A folder named after all the code that kernels inline, where numba checks only one file."""
    here = Path(__file__).parent
    constants = [here.parent / "language" / name for name in ("places.py", "tokens.py")]
    code = sorted(here.glob("*.py")) + constants
    version = zlib.crc32(b"".join(path.read_bytes() for path in code))
    checked = "-checked" if numba.config.BOUNDSCHECK else ""
    return str(Path(numba.config.CACHE_DIR or here / "__pycache__") / f"{version:08x}{checked}")


_CACHE_FOLDER = _cache_folder()


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first loading all of the compiler and SciPy, which takes a fifth of a second."""
        with contextlib.suppress(OSError):
            return self._load_overload(signature, context)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    # numba turns to the user's cache if this folder is read-only, and raises if that is too.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _Cache(function)
    numba.config.CACHE_DIR = usual_folder
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
