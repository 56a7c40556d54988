"""Decides whether a source is new, is in the store already, or would count something twice."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from ngramcount.errors import SourceError
from ngramcount.ingestion.cut_copies import CutCopies
from ngramcount.ingestion.identity import Identity, identities, identity, is_text, places
from ngramcount.ingestion.scan import Counted, kinship
from ngramcount.kernels.output import MAX_TOTAL
from ngramcount.sources.source import STANDARD_INPUT, Source
from ngramcount.store.ledger import SKIPPED, Entry


class Admission:
    def __init__(self, committed: Sequence[Entry], total: int, named: Container[str]) -> None:
        """`named` has the paths of this command's sources."""
        self._total = total
        self._totals = next((entry for entry in committed if entry.format == "totals"), None)
        self._by_path = {entry.path: entry for entry in committed if entry.path != STANDARD_INPUT}
        self._committed = {identity(entry): entry.path for entry in committed if entry.read}
        # How many entries of each identity a source under a new path can still turn out to be.
        # A document that is named by its old path stands for itself, so its twin is a new one.
        self._unclaimed = Counter(
            identity(entry)
            for entry in committed
            if not (is_text(entry) and entry.path in named and entry.path in self._by_path)
        )
        self._cut_copies = CutCopies(committed)
        documents = list(filter(is_text, committed))
        self._when_zipped = {known[-1]: known[0] for known in map(identities, documents)}
        self._packings = dict(each for entry in documents for each in places(entry).items())
        sizes = defaultdict(set)
        for entry in filter(lambda entry: entry.read, committed):
            size = entry.unpacked_bytes
            sizes[kinship(is_text(entry), entry.relative_path, size, entry.head_crc32)].add(size)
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
        known_as = identities(entry)
        own = known_as[0]
        if earlier := self.entry_at(source):
            if (earlier.unpacked_bytes, earlier.crc32) == (entry.unpacked_bytes, entry.crc32):
                return False
            if earlier.unpacked_bytes:
                raise SourceError(
                    source.name,
                    "it has changed since it was ingested, and its old counts cannot be taken"
                    " out; build a new store, or put only the new lines in a file of their own",
                )
        packings = places(entry) if is_text(entry) else {}
        if any(self._packings.get(place, mine) != mine for place, mine in packings.items()):
            return False
        for twin in (*known_as, self._when_zipped.get(own, own)):
            if self._unclaimed[twin]:
                self._unclaimed[twin] -= is_text(entry)
                return False
        for size, crc in counted.prefixes:
            path = self._committed.get((own[0], size, crc))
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
        self._unclaimed[own] += not is_text(entry)
        self._packings.update(packings)
        return True

    def withdraw(self, taken: Iterable[Counted]) -> None:
        """Forget sources that were judged new, but must be scanned again."""
        for counted in taken:
            self._total -= counted.total
            self._cut_copies.remove(counted.entry)
            if counted.entry is self._totals:
                self._totals = None
            self._unclaimed[identity(counted.entry)] -= not is_text(counted.entry)


def overlapping(ledgers: Iterable[Sequence[Entry]]) -> str | None:
    """A source that two of these ledgers both have."""
    seen: set[Identity | str] = set()
    cut_copies = CutCopies()
    for ledger in ledgers:
        filled = [entry for entry in ledger if entry.read]
        marks: dict[Identity | str, str] = {
            mark: entry.path for entry in filled for mark in identities(entry)
        }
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
