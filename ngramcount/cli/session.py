"""The output layer: a store whose answers go to the terminal, a pipe or a file."""

import errno
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ngramcount.api.predictions import Predictions
from ngramcount.api.queries import CountQueries
from ngramcount.cli.messages import say
from ngramcount.cli.table import table_lines
from ngramcount.errors import UsageError
from ngramcount.query.answer import Answer
from ngramcount.query.output import Form, checked_form, save, text_chunks

_TERMINAL_ROWS = 40

# Lines for a person to read, from an answer.
Display = Callable[[Answer], Iterable[str]]


class Output:
    """Takes the output options out of a command's options."""

    def __init__(self, options: dict[str, Any], store: Path | None = None) -> None:
        self.display: Display = table_lines
        self.flatten: Callable[[Answer], Answer] = lambda answer: answer  # for TSV and CSV
        self.path: Path | None = options.pop("output", None)
        flagged: dict[Form, bool] = {
            "json": options.pop("as_json", False),
            "csv": options.pop("as_csv", False),
        }
        if all(flagged.values()):
            raise UsageError("choose one of --json and --csv")
        self.form: Form | None = next((form for form, is_set in flagged.items() if is_set), None)
        if self.path:
            self.form = checked_form(self.path, store, self.form)

    @property
    def is_for_reading(self) -> bool:
        return self.form is None and sys.stdout.isatty()

    def rows_shown(self, top: int | None) -> int | None:
        return top or (_TERMINAL_ROWS if self.is_for_reading else None)

    def write(self, answer: Answer) -> int:
        """Returns the exit status."""
        if self.form in (None, "tsv", "csv") and not self.is_for_reading:
            answer = self.flatten(answer)
        try:
            if self.path and self.form:
                save(answer, self.path, self.form)
            else:
                self._print(answer)
        finally:
            _explain(answer)
        for note in answer.notes:
            say(f"note: {note}")
        return int(answer.is_failure)

    def _print(self, answer: Answer) -> None:
        if self.is_for_reading:
            chunks: Iterable[bytes] = (f"{line}\n".encode() for line in self.display(answer))
        else:
            chunks = text_chunks(answer.chunks, self.form or "tsv")
        try:
            for chunk in chunks:
                _explain(answer)
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            if error.errno != errno.EPIPE and (os.name, error.errno) != ("nt", errno.EINVAL):
                raise
            # The reader has all that it wants, as `head` does. Python flushes once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Session(CountQueries[int], Predictions[int]):
    def __init__(self, store: Path, options: dict[str, Any]) -> None:
        self.output = Output(options, store)
        super().__init__(store, options.pop("memory", None))

    def _deliver(self, answer: Answer) -> int:
        return self.output.write(answer)


def _explain(answer: Answer) -> None:
    for step in answer.explanation:
        say(step)
    answer.explanation.clear()
