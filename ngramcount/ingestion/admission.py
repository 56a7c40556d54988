"""Decides whether a source is new, is in the store already, or would count something twice."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from ngramcount.errors import SourceError
from ngramcount.ingestion.cut_copies import CutCopies
from ngramcount.ingestion.scan import Counted, kinship
from ngramcount.kernels.output import MAX_TOTAL
from ngramcount.language.tokens import TEXT_FORMATS
from ngramcount.sources.content import split_packing
from ngramcount.sources.source import STANDARD_INPUT, Source
from ngramcount.store.ledger import SKIPPED, Entry

_Identity = tuple[str, int, int]


class Admission:
    def __init__(self, committed: Sequence[Entry], total: int, named: Container[str]) -> None:
        """`named` has the paths of this command's sources."""
        self._total = total
        self._totals = next((entry for entry in committed if entry.format == "totals"), None)
        self._by_path = {entry.path: entry for entry in committed if entry.path != STANDARD_INPUT}
        self._committed = {_identity(entry): entry.path for entry in committed if entry.read}
        # How many entries of each identity a source under a new path can still turn out to be.
        # A document that is named by its old path stands for itself, so its twin is a new one.
        self._unclaimed = Counter(
            _identity(entry)
            for entry in committed
            if not (_is_text(entry) and entry.path in named and entry.path in self._by_path)
        )
        self._cut_copies = CutCopies(committed)
        self._packings = dict(map(_place, filter(_is_text, committed)))
        sizes = defaultdict(set)
        for entry in filter(lambda entry: entry.read, committed):
            size = entry.unpacked_bytes
            sizes[kinship(_is_text(entry), entry.relative_path, size, entry.head_crc32)].add(size)
        self.known_sizes = {key: sorted(found) for key, found in sizes.items()}

    def entry_at(self, source: Source) -> Entry | None:
        return self._by_path.get(source.path)

    def is_unchanged(self, source: Source) -> bool:
        """Whether the source is committed, judged without reading it."""
        entry = self.entry_at(source)
        return entry is not None and is_same_file(entry, source)

    def judge(self, source: Source, counted: Counted) -> bool:
        """True takes the source as new, False means that it is counted already. Else it raises."""
        entry = counted.entry
        identity = _identity(entry)
        if earlier := self.entry_at(source):
            if (earlier.unpacked_bytes, earlier.crc32) == (entry.unpacked_bytes, entry.crc32):
                return False
            if earlier.unpacked_bytes:
                raise SourceError(
                    source.name,
                    "it has changed since it was ingested, and its old counts cannot be taken"
                    " out; build a new store, or put only the new lines in a file of their own",
                )
        place, packing = _place(entry)
        if self._packings.get(place, packing) != packing:
            return False
        if self._unclaimed[identity]:
            self._unclaimed[identity] -= _is_text(entry)
            return False
        for size, crc in counted.prefixes:
            path = self._committed.get((identity[0], size, crc))
            if path and size < entry.unpacked_bytes:
                earlier_name = "an earlier standard input" if path == STANDARD_INPUT else path
                raise SourceError(
                    source.name,
                    f"it repeats the whole of {earlier_name}, which is in the store, and then"
                    f" goes on; build a new store, or ingest only what follows byte {size:,}",
                )
        if relative := self._cut_copies.relative_of(entry):
            raise SourceError(
                source.name,
                f"this or {relative.path}, which is counted, is the other cut short;"
                " build the store from the whole one alone",
            )
        if entry.format == "totals" and self._totals:
            raise SourceError(source.name, f"the store has its totals from {self._totals.path}")
        if self._total + counted.total > MAX_TOTAL:
            raise SourceError(source.name, "the store's counts would add up to more than 64 bits")
        self._total += counted.total
        self._cut_copies.add(entry)
        if entry.format == "totals":
            self._totals = entry
        # Equal documents in one command all count.
        self._unclaimed[identity] += not _is_text(entry)
        if _is_text(entry):
            self._packings[place] = packing
        return True

    def withdraw(self, taken: Iterable[Counted]) -> None:
        """Forget sources that were judged new, but must be scanned again."""
        for counted in taken:
            self._total -= counted.total
            self._cut_copies.remove(counted.entry)
            if counted.entry is self._totals:
                self._totals = None
            self._unclaimed[_identity(counted.entry)] -= not _is_text(counted.entry)


def overlapping(ledgers: Iterable[Sequence[Entry]]) -> str | None:
    """A source that two of these ledgers both have."""
    seen: set[_Identity | str] = set()
    cut_copies = CutCopies()
    for ledger in ledgers:
        filled = [entry for entry in ledger if entry.read]
        marks: dict[_Identity | str, str] = {_identity(entry): entry.path for entry in filled}
        marks.update((entry.path, entry.path) for entry in filled if entry.path != STANDARD_INPUT)
        if shared := seen & marks.keys():
            return min(marks[mark] for mark in shared)
        if cut := next(filter(cut_copies.relative_of, filled), None):
            return f"the start of {cut.path}"
        seen.update(marks)
        for entry in filled:
            cut_copies.add(entry)
    return None


def is_same_file(entry: Entry, source: Source) -> bool:
    if entry.format == SKIPPED:
        return True
    # A server need not tell the size.
    same_size = entry.bytes == source.size or (bool(source.patience) and not source.size)
    return bool(source.stamp) and entry.stamp == source.stamp and same_size


def _is_text(entry: Entry) -> bool:
    return entry.format in TEXT_FORMATS


def _identity(entry: Entry) -> _Identity:
    """Files with nothing in them differ by name, since a set is whole only with all of them."""
    by_name = _is_text(entry) or not entry.unpacked_bytes
    name = split_packing(entry.relative_path)[0] if _is_text(entry) else entry.relative_path
    return name if by_name else "", entry.unpacked_bytes, entry.crc32


def _place(entry: Entry) -> tuple[_Identity, str]:
    """What a document shares with a packed or unpacked copy beside it, and its own packing."""
    stem, packing = split_packing(entry.path)
    return (stem, entry.unpacked_bytes, entry.crc32), packing
