"""Creates a store's immutable files: named so that they can be recognised, summed and synced."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from isal.isal_zlib import crc32

from ngramcount.errors import NgramError
from ngramcount.store.manifest import File

_OWN_FOLDER = re.compile(r"[1-9](grams|windows)|index|sources|rejected")
_OWN_FILE = re.compile(r"[0-9a-f]{16}\.(parquet|txt)")


def unique_name() -> str:
    return os.urandom(8).hex()


def new_rejects_file(root: Path) -> str:
    """A path below the store for lines that are set aside."""
    (root / "rejected").mkdir(exist_ok=True)
    return f"rejected/{unique_name()}.txt"


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 20):
            crc = crc32(chunk, crc)
    return crc


def finish_file(root: Path, path: str) -> File:
    """Make a written file durable, and describe it."""
    with (root / path).open("r+b") as file:
        os.fsync(file.fileno())
    return File(path, (root / path).stat().st_size, checksum(root / path))


def check_unaltered(root: Path, file: File) -> None:
    """Before a file's rows are copied, since the copy's checksums would hide any damage."""
    if checksum(root / file.path) != file.crc32:
        raise NgramError(f"{root / file.path} is altered; `ngramcount verify` lists all the damage")


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_own_name(name: str) -> bool:
    return bool(_OWN_FILE.fullmatch(name))


def own_files(root: Path) -> Iterator[str]:
    """Every file below the store that a writer made, committed or not."""
    for folder in root.iterdir():
        if _OWN_FOLDER.fullmatch(folder.name) and folder.is_dir():
            for path in folder.rglob("*"):
                if is_own_name(path.name):
                    yield path.relative_to(root).as_posix()
