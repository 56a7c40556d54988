"""Run every benchmark, which takes over an hour on two cores, and rank the gaps to the aims."""

from itertools import chain
from pathlib import Path

import click

from benchmarks import accuracy, corners, google_ingest, queries, scale, text_ingest
from benchmarks.measure import repeats_option, report, work_option
from benchmarks.text_files import corpus_option
from benchmarks.tune import sets_option


@click.command(help=__doc__)
@work_option
@corpus_option
@queries.held_out_option
@sets_option
@text_ingest.kenlm_option
@accuracy.lecture_option
@repeats_option
def main(
    work: Path,
    corpus: Path,
    held_out: Path,
    sets: Path,
    kenlm: Path,
    lecture: Path | None,
    repeats: int,
) -> None:
    report(
        chain(
            google_ingest.compare(work, repeats),
            text_ingest.compare(work, corpus, kenlm, repeats),
            queries.compare(work, corpus, held_out),
            accuracy.compare(work, corpus, held_out, sets, kenlm, lecture),
            scale.compare(work),
            corners.compare(work, corpus),
        )
    )


main()
