"""Writes an answer as TSV, CSV, JSON Lines or Parquet. DuckDB does the formatting."""

import contextlib
import json
import os
import re
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal
lazy from concurrent.futures import Future, ThreadPoolExecutor

lazy import pyarrow.parquet as pq
lazy from isal import igzip

from ngramcount.errors import UsageError
from ngramcount.language.spreadsheet import NEEDS_GUARD
from ngramcount.query.answer import Answer
from ngramcount.query.relation import Columns, Relation
from ngramcount.store.database import identifier, literal

# `lines` is one column of ready lines, with no header.
Form = Literal["tsv", "csv", "json", "parquet", "lines"]

_FORMS: dict[str, Form] = {
    **dict.fromkeys((".tsv", ".txt", ".tab"), "tsv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".csv": "csv",
    ".parquet": "parquet",
}
_BATCHES_AHEAD = 48
_NEEDS_QUOTES = r'[",;\t\r\n]|^ '
_PLAIN_TYPE = re.compile(r"\w*INT(EGER)?|DOUBLE|FLOAT|BOOLEAN|DECIMAL\([\d, ]*\)")


def is_plain_type(kind: str) -> bool:
    """Whether a SQL type holds a number or a truth value."""
    return bool(_PLAIN_TYPE.fullmatch(kind))


def form_of(path: Path) -> Form | None:
    return _FORMS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def checked_form(path: Path, store: Path | None, form: Form | None = None) -> Form:
    """The form in which to write this file, which must lie outside the store."""
    if store and path.resolve().is_relative_to(store.resolve()):
        raise UsageError(f"{path} is inside the store; write results somewhere else")
    if path.suffix.lower() in (".bz2", ".xz", ".zst", ".zip"):
        raise UsageError(f"results are compressed as .gz only, not {path.suffix}")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UsageError(f"write .csv for a spreadsheet, or .tsv or .parquet; not {path.suffix}")
    if form := form or form_of(path):
        if form == "parquet" and path.suffix.lower() == ".gz":
            raise UsageError("Parquet is compressed already; leave .gz off the name")
        return form
    raise UsageError(f"cannot tell a format from the name {path}; end it in {', '.join(_FORMS)}")


def text_chunks(chunks: Iterable[Relation], form: Form) -> Iterator[bytes]:
    """Whole lines. The header goes with the first rows, so a failed query prints nothing."""
    header: str | None = None
    for relation in chunks:
        if header is None and form in ("tsv", "csv"):
            names = _line(form, {literal(name): "VARCHAR" for name in relation.columns})
            header = relation.cursor.execute(f"SELECT {names}").fetchall()[0][0] + "\n"
        lines = relation.select(
            {"line": "VARCHAR"}, f"SELECT {_row_as_line(relation, form)} FROM answer"
        )
        for rows in lines.batches():
            yield ((header or "") + "\n".join([line for (line,) in rows]) + "\n").encode()
            header = ""
    if header:
        yield header.encode()


def save(answer: Answer, path: Path, form: Form) -> None:
    """The file appears whole or not at all."""
    with replacing(path) as draft:
        if form == "parquet":
            _write_parquet(answer.chunks, draft)
            return
        with contextlib.ExitStack() as files:
            file = files.enter_context(draft.open("wb"))
            write = file.write
            if path.suffix.lower() == ".gz":
                packed = igzip.IGzipFile("", "wb", fileobj=file, mtime=0)  # type: ignore[no-untyped-call]
                write = files.enter_context(packed).write
            for chunk in text_chunks(answer.chunks, form):
                write(chunk)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that then takes the path's place. A device or a pipe is written as it is."""
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent} to write {path.name} in")
    draft = path.with_name(f".{os.urandom(4).hex()}-{path.name[-40:]}")
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(chunks: Iterable[Relation], path: Path) -> None:
    if isinstance(chunks, list) and len(chunks) == 1:
        chunks[0].write_parquet(path)
        return
    # DuckDB works on the next chunk while a thread writes the last.
    with contextlib.ExitStack() as files, ThreadPoolExecutor(1) as thread:
        writer = None
        waiting: deque[Future[None]] = deque()
        for relation in chunks:
            batches = relation.arrow_batches()
            writer = writer or files.enter_context(
                pq.ParquetWriter(path, batches.schema, compression="zstd")
            )
            for batch in batches:
                waiting.append(thread.submit(writer.write_batch, batch))
                if len(waiting) > _BATCHES_AHEAD:
                    waiting.popleft().result()
        for written in waiting:
            written.result()


def _row_as_line(relation: Relation, form: Form) -> str:
    cells = {identifier(name): kind for name, kind in relation.columns.items()}
    if form == "lines":
        return next(iter(cells))
    if form != "json":
        return _line(form, cells)
    members = []
    for name, (cell, kind) in zip(relation.columns, cells.items(), strict=True):
        # JSON has no NaN or infinity.
        value = (
            f"CASE WHEN isfinite({cell}) THEN {cell} END" if kind in ("DOUBLE", "FLOAT") else cell
        )
        text = f"to_json({value})::VARCHAR"
        key = literal(json.dumps(name, ensure_ascii=False) + ": ")
        members.append(
            f"{key} || " + (text if name == relation.optional else f"coalesce({text}, 'null')")
        )
    return f"'{{' || concat_ws(', ', {', '.join(members)}) || '}}'"


def _line(form: Form, cells: Columns) -> str:
    texts = []
    for cell, kind in cells.items():
        text = f"{cell}::VARCHAR"
        if not is_plain_type(kind):
            text = _csv_cell(text) if form == "csv" else _tsv_cell(text)
        texts.append(f"coalesce({text}, '')")
    return f"concat_ws({literal(',' if form == 'csv' else chr(9))}, {', '.join(texts)})"


def _tsv_cell(text: str) -> str:
    """No quoting, so that tokens stay as they are. None holds a TAB or a newline."""
    return f"replace(replace({text}, chr(9), '\\t'), chr(10), '\\n')"


def _csv_cell(text: str) -> str:
    is_formula = f"regexp_matches({text}, {literal(NEEDS_GUARD)})"
    guarded = f"CASE WHEN {is_formula} THEN chr(39) || {text} ELSE {text} END"
    quoted = f"""'"' || replace({guarded}, '"', '""') || '"'"""
    needs_quotes = f"regexp_matches({text}, {literal(_NEEDS_QUOTES)})"
    return f"CASE WHEN {needs_quotes} THEN {quoted} ELSE {guarded} END"
