"""glibc keeps what a process has freed, so one review of a large account would cost 100 MB until Tagveil stops."""

import ctypes
import gc
import platform
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # options of mallopt(3)
_MOST_KEPT = 4 * 2**20


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def prepare_to_give_back() -> None:
    """Left to itself, glibc raises both limits to the largest block that it has seen, for every thread."""
    if glibc := _glibc():
        glibc.mallopt(_TRIM_THRESHOLD, _MOST_KEPT)
        glibc.mallopt(_MMAP_THRESHOLD, _MOST_KEPT)


def give_back() -> None:
    gc.collect()
    if glibc := _glibc():
        glibc.malloc_trim(0)
