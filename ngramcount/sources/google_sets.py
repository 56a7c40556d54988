"""`google:2020/eng/5`: a whole set of Google's files, and which of them need no download."""

import re
import zlib
from functools import lru_cache
from string import ascii_lowercase, digits
from typing import NamedTuple, cast

from ngramcount.errors import SourceError, UsageError
from ngramcount.language.tokens import BARE_TAGS, Release
from ngramcount.sources.google_names import RELEASE_DATES, read_google_name
from ngramcount.sources.remote import Download, Patience, is_url
from ngramcount.sources.source import Source, url_source
from ngramcount.sources.streams import Unreadable

PREFIX = "google:"
BASE_URL = "https://storage.googleapis.com/books/ngrams/books/"

# Sets of known size. The rest are listed from Google's index pages.
_FILES_2020 = {
    **{("eng", n): files for n, files in enumerate((24, 589, 6881, 6668, 19423), 1)},
    ("ger", 5): 2262,
    ("fre", 5): 3071,
    ("rus", 5): 633,
    ("heb", 5): 42,
    ("chi_sim", 5): 105,
}
_ENGLISH_FILES_2009 = (10, 100, 200, 400, 800)
_TAG_SHARDS = ("ADJ", "ADP", "ADV", "CONJ", "DET", "NOUN", "NUM", "PRON", "PRT", "VERB")
_LONGEST_PAGE = 32 << 20
_OPENING_BYTES = 4096


class GoogleSet(NamedTuple):
    release: Release
    corpus: str
    order: int

    @property
    def _stem(self) -> str:
        return f"googlebooks-{self.corpus}{'' if self.corpus == 'eng-1M' else '-all'}"

    @property
    def folder(self) -> str:
        return f"{RELEASE_DATES['2020']}/{self.corpus}/" if self.release == "2020" else ""

    @property
    def totals_name(self) -> str:
        if self.release == "2020":
            return "totalcounts-1"
        return f"{self._stem}-totalcounts-{RELEASE_DATES[self.release]}.txt"

    def file_name(self, shard: str, files: int) -> str:
        if self.release == "2020":
            return f"{self.order}-{shard:0>5}-of-{files:05}.gz"
        suffix = "csv.zip" if self.release == "2009" else "gz"
        return f"{self._stem}-{self.order}gram-{RELEASE_DATES[self.release]}-{shard}.{suffix}"


def read_set_name(name: str) -> GoogleSet:
    match = re.fullmatch(rf"{PREFIX}(2009|2012|2020)/([\w-]+?)(?:-all)?/([1-5])", name)
    if not match:
        raise UsageError(f"a Google set is google:RELEASE/CORPUS/ORDER, as in {PREFIX}2020/eng/5")
    return GoogleSet(cast(Release, match[1]), match[2], int(match[3]))


def set_sources(
    chosen: GoogleSet, base_url: str | None, files: str | None, patience: Patience
) -> list[Source]:
    """The set's files, or those that `files` picks, and its totals."""
    if base_url and not is_url(base_url):
        raise UsageError("--base-url starts with http:// or https://; name local files as sources")
    address, _, query = (base_url or BASE_URL).partition("?")

    def url(name: str) -> str:
        return f"{address.rstrip('/')}/{chosen.folder}{name}{query and '?'}{query}"

    shards = known_shards(chosen)
    if not shards:
        page = "datasetsv2.html"
        if chosen.release == "2020":
            page = f"{chosen.corpus}-{chosen.order}-ngrams_exports.html"
        shards = _listed_shards(chosen, url_source(url(page), patience))
    urls = [url(chosen.file_name(shard, len(shards))) for shard in shards]
    sources = []
    for index in _picked(shards, files) if files else range(len(shards)):
        between = chosen.release == "2020" and 0 < index < len(urls) - 1
        neighbours = (urls[index - 1], urls[index + 1]) if between else ()
        sources.append(url_source(urls[index], patience)._replace(neighbours=neighbours))
    return [*sources, url_source(url(chosen.totals_name), patience)]


def holds_only_tags(source: Source) -> bool:
    """Files are consecutive key ranges, so one between two that open with a tag has that tag."""
    if not source.neighbours or not source.patience:
        return False
    before, after = source.neighbours
    opening = _opening_token(before, source.patience)
    return opening in BARE_TAGS and opening == _opening_token(after, source.patience)


@lru_cache(maxsize=64)
def _opening_token(url: str, patience: Patience) -> str | None:
    try:
        with Download(url, patience._replace(retries=1), length=_OPENING_BYTES) as download:
            text = zlib.decompressobj(31).decompress(download.readall(), _OPENING_BYTES)
    except Unreadable, zlib.error:
        return None
    return re.split(rb"[ \t]", text, maxsplit=1)[0].decode(errors="replace")


def known_shards(chosen: GoogleSet) -> list[str]:
    if chosen.release == "2020":
        return [str(n) for n in range(_FILES_2020.get((chosen.corpus, chosen.order), 0))]
    if chosen.corpus not in ("eng", "eng-1M"):
        return []
    if chosen.release == "2009":
        return [str(n) for n in range(_ENGLISH_FILES_2009[chosen.order - 1])]
    if chosen.order == 1:
        return [*digits, *ascii_lowercase, "other", "pos", "punctuation"]
    pairs = [first + second for first in ascii_lowercase for second in "_" + ascii_lowercase]
    if chosen.order == 5:
        pairs.remove("qk")
    return [*digits, *(f"_{tag}_" for tag in _TAG_SHARDS), *pairs, "other", "punctuation"]


def _listed_shards(chosen: GoogleSet, page: Source) -> list[str]:
    try:
        with Download(page.location, page.patience or Patience(), length=_LONGEST_PAGE) as download:
            links = re.findall(r"[\w.-]+\.(?:gz|zip)", download.readall().decode(errors="replace"))
    except Unreadable as problem:
        raise SourceError(page.name, f"{problem.reason}, so the set cannot be listed") from None
    names = [
        name
        for name in map(read_google_name, links)
        if name
        and (name.release, name.order) == (chosen.release, chosen.order)
        and name.corpus in (None, chosen.corpus)
    ]
    if not names:
        raise SourceError(page.name, "this page lists no file of that corpus and order")
    if names[0].files_in_set:
        return [str(n) for n in range(names[0].files_in_set)]
    return list(dict.fromkeys(name.shard for name in names))


def _picked(shards: list[str], files: str) -> list[int]:
    """`files` is names and inclusive ranges, such as `0-99,500` or `aa-az,other`."""
    positions = {shard: index for index, shard in enumerate(shards)}
    picked: set[int] = set()
    for item in files.split(","):
        ends = [end.strip() for end in re.split(r"[-:]|\.\.", item, maxsplit=1)]
        names = [str(int(end)) if end.isdecimal() else end for end in ends]
        first, last = positions.get(names[0] or shards[0]), positions.get(names[-1] or shards[-1])
        if first is None or last is None or first > last or not item.strip():
            raise UsageError(
                f"--files {item} is not in this set, whose files run from {shards[0]} to"
                f" {shards[-1]}; name files and ranges, as in {shards[0]}-{shards[-1]}"
            )
        picked.update(range(first, last + 1))
    return sorted(picked)


def corpus_of(source: Source) -> str | None:
    """The corpus of a 2020 file, if it lies in Google's own folders."""
    match = re.search(rf"{RELEASE_DATES['2020']}[/\\]([\w-]+)[/\\][^/\\]+$", source.path)
    return match[1] if match else None
