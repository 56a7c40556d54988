"""What a source has in common with a moved, packed or unpacked copy of itself."""

import os

from ngramcount.language.tokens import TEXT_FORMATS
from ngramcount.sources.content import split_packing
from ngramcount.store.ledger import Entry

# A name, where that matters, and the size and CRC-32 of the content.
Identity = tuple[str, int, int]


def is_text(entry: Entry) -> bool:
    return entry.format in TEXT_FORMATS


def identity(entry: Entry) -> Identity:
    """Files with nothing in them differ by name, since a set is whole only with all of them."""
    by_name = is_text(entry) or not entry.unpacked_bytes
    name = split_packing(entry.relative_path)[0] if is_text(entry) else entry.relative_path
    return name if by_name else "", entry.unpacked_bytes, entry.crc32


def identities(entry: Entry) -> tuple[Identity, ...]:
    """Its own, and for a document the one it would have in a zip file that holds its folder."""
    own = name, size, crc = identity(entry)
    above = entry.path.replace(os.sep, "/").split("/")[: -1 - entry.relative_path.count("/")]
    return (own, (f"{above[-1]}/{name}", size, crc)) if is_text(entry) and above else (own,)


def places(entry: Entry) -> dict[Identity, str]:
    """Where a document would lie if it were unpacked on the spot, each with its own packing."""
    path = entry.path.replace(os.sep, "/")
    archive = path.removesuffix(f"/{entry.relative_path}")
    found = [split_packing(path)]
    if archive.lower().endswith(".zip"):
        # Some programs make a folder of the zip file's name, and some do not.
        folders = archive.removesuffix(archive[-4:]), archive.rpartition("/")[0]
        member = split_packing(entry.relative_path)[0]
        found += [(f"{folder}/{member}", ".zip") for folder in folders]
    return {(stem, entry.unpacked_bytes, entry.crc32): packing for stem, packing in found}
