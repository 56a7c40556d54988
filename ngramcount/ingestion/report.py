"""What an ingest tells its caller."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ngramcount.errors import NgramError, SourceError
from ngramcount.ingestion.scan import Counted
from ngramcount.store.ledger import SKIPPED
from ngramcount.store.views import LINE_COUNTS

_ERRORS_SHOWN = 20


@dataclass
class Report:
    """Input lines (records, for tables) by their fate: `read` is the sum of the other four."""

    read: int = 0
    kept: int = 0
    tagged: int = 0
    filtered: int = 0
    rejected: int = 0
    no_text: int = 0  # of the rejected records
    no_year: int = 0
    sources: int = 0  # counted by this command
    already_counted: int = 0
    skipped_as_tagged: int = 0
    headers: int = 0  # sources that began with a header or a row count
    totals_years: int = 0
    unpacked_bytes: int = 0
    orders: Counter[int] = field(default_factory=Counter)  # sources by the orders that they held
    rejects_files: list[Path] = field(default_factory=list)
    errors: list[SourceError] = field(default_factory=list)

    def add(self, counted: Counted, root: Path) -> None:
        entry = counted.entry
        sums = (*LINE_COUNTS, "unpacked_bytes")
        for name, number in ({name: getattr(entry, name) for name in sums} | counted.notes).items():
            setattr(self, name, getattr(self, name) + number)
        self.skipped_as_tagged += entry.format == SKIPPED
        self.sources += entry.format != SKIPPED
        self.totals_years += len(entry.totals) if entry.format == "totals" else 0
        self.orders.update(entry.orders)
        if entry.rejects_file:
            self.rejects_files.append(root / entry.rejects_file)


class IncompleteIngest(NgramError):
    """Some sources added nothing. The others are committed, as `report` tells."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        errors = self.report.errors
        lines = [str(error) for error in errors[:_ERRORS_SHOWN]]
        if len(errors) > _ERRORS_SHOWN:
            lines.append(f"and {len(errors) - _ERRORS_SHOWN:,} more sources; see `ngramcount info`")
        return "\n".join(lines)
