"""Lets a reader keep the files of its state, while writers go on and delete all others.

Each committed state has a pin: a list of its files, named after its manifest. Readers hold it open.
"""

import contextlib
import hashlib
import sys
from pathlib import Path
from typing import BinaryIO

from ngramcount.store.manifest import Manifest, manifest_bytes

if sys.platform != "win32":
    import fcntl

PINS = "pins"
_PIN_NAME = "[0-9a-f]" * 16 + ".txt"


def write_pin(root: Path, manifest: Manifest, saved: bytes) -> None:
    (root / PINS).mkdir(exist_ok=True)
    _pin_path(root, saved).write_text("".join(f"{file.path}\n" for file in manifest.files()))


def pin_current_state(root: Path) -> tuple[bytes, BinaryIO | None]:
    """The manifest, and the open file that keeps its state. There is none if pins were deleted."""
    saved = manifest_bytes(root)
    while True:
        pin = None
        with contextlib.suppress(OSError):
            pin = _pin_path(root, saved).open("rb")
            if sys.platform != "win32":
                fcntl.flock(pin, fcntl.LOCK_SH)
        # A state that is still the current one cannot have been swept before it was pinned.
        if (latest := manifest_bytes(root)) == saved:
            return saved, pin
        saved = latest
        if pin:
            pin.close()


def pinned_files(root: Path, current: bytes) -> set[str]:
    """The files of earlier states that are still being read. The other states' pins are deleted."""
    earlier = set((root / PINS).glob(_PIN_NAME)) - {_pin_path(root, current)}
    held = (pin for pin in earlier if not _delete_unless_held(pin))
    return {path for pin in held for path in pin.read_text().splitlines()}


def _delete_unless_held(pin: Path) -> bool:
    try:
        if sys.platform != "win32":
            with pin.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        pin.unlink()  # Windows refuses while any reader has it open
    except BlockingIOError, PermissionError:
        return False
    return True


def _pin_path(root: Path, saved: bytes) -> Path:
    return root / PINS / f"{hashlib.sha256(saved).hexdigest()[:16]}.txt"
