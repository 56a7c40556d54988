"""What `ingest` prints when it ends."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from ngramcount.cli.messages import plural, say
from ngramcount.cli.table import aligned
from ngramcount.sizes import write_size
from ngramcount.store.views import LINE_COUNTS
lazy from ngramcount.ingestion.estimate import Estimate
lazy from ngramcount.ingestion.report import Report

_FILES_NAMED = 5


def write_report(report: Report, seconds: float, as_json: bool) -> None:
    numbers = {fate: getattr(report, fate) for fate in LINE_COUNTS}
    if as_json:
        reasons = {"no_text": report.no_text, "no_year": report.no_year}
        numbers |= reasons if any(reasons.values()) else {}
    _write_row(numbers, as_json)
    for note in _notes(report, seconds):
        say(note)


def write_estimate(estimate: Estimate, as_json: bool) -> None:
    if as_json or not sys.stdout.isatty():
        _write_row(estimate._asdict() | {"seconds": round(estimate.seconds, 1)}, as_json)
    say(
        f"Estimated from {write_size(estimate.sampled_bytes)}"
        f" of {write_size(estimate.source_bytes)} in {plural(estimate.sources, 'source')}:"
        f" {_duration(estimate.seconds)}, a store of {write_size(estimate.store_bytes)},"
        f" and {write_size(estimate.scratch_bytes)} of scratch space."
    )


def _write_row(numbers: dict[str, Any], as_json: bool) -> None:
    if as_json:
        lines = [json.dumps(numbers)]
    elif sys.stdout.isatty():
        lines = list(aligned(list(numbers), [list(numbers.values())]))
    else:
        lines = ["\t".join(numbers), "\t".join(map(str, numbers.values()))]
    print(*lines, sep="\n", flush=True)


def _notes(report: Report, seconds: float) -> Iterator[str]:
    if report.sources:
        sources, size = plural(report.sources, "source"), write_size(report.unpacked_bytes)
        yield f"Counted {sources}, {size} unpacked, in {_duration(seconds)}."
    if report.already_counted:
        yield f"Left out {plural(report.already_counted, 'source')} that the store has already."
    if report.skipped_as_tagged:
        yield f"Skipped {plural(report.skipped_as_tagged, 'file')} that can hold only tagged rows."
    if report.totals_years:
        yield f"Took the totals of {plural(report.totals_years, 'year')}."
    if report.headers:
        yield f"Passed over a header or a row count in {plural(report.headers, 'source')}."
    if len(report.orders) > 1:
        yield f"The sources held n-grams of orders {', '.join(map(str, sorted(report.orders)))}."
    for number, lack in ((report.no_text, "text"), (report.no_year, "year")):
        if number:
            yield f"Rejected {plural(number, 'record')} with no {lack}."
    for path in report.rejects_files[:_FILES_NAMED]:
        yield f"Set bad lines aside in {path}"
    if len(report.rejects_files) > _FILES_NAMED:
        yield "The `sources` view names the other files of bad lines."


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.1f} s"
