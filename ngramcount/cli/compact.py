"""`ngramcount compact`"""

from pathlib import Path
from typing import Any

from ngramcount.cli import options
lazy from ngramcount.api.writing import compact


@options.new_command
@options.store
@options.resources
def command(store: Path, **given: Any) -> None:
    """Merge the runs that additions left.

    Ingest keeps the runs few by itself. After this, each n-gram is one row on disk.
    """
    compact(store, **given)
