"""Keeps a store to one Google corpus, as far as names show."""

from ngramcount.sources import google_sets
from ngramcount.sources.google_names import read_google_name
from ngramcount.sources.source import Source
from ngramcount.store.manifest import Manifest
from ngramcount.store.settings import Settings

_TWICE = "a store holds one Google release and corpus, or the same books would count twice, and"


class OneCorpus:
    def __init__(self, manifest: Manifest, settings: Settings) -> None:
        self.corpus = settings.corpus
        self._release = settings.release if settings.from_google else None
        self._set_sizes = {n: held.files_in_set for n, held in manifest.orders.items()}

    def conflict(self, source: Source) -> str | None:
        """Why the source cannot join those seen so far, if it cannot."""
        name = read_google_name(source.file_name)
        corpus = (name and name.corpus) or google_sets.corpus_of(source)
        if name and self._release and name.release != self._release:
            return f"{_TWICE} this is from the {name.release} release, not {self._release}"
        if corpus and self.corpus and corpus != self.corpus:
            return f"{_TWICE} this is from the corpus {corpus}, not {self.corpus}"
        if name and name.order and name.files_in_set:
            size = self._set_sizes[name.order] = (
                self._set_sizes.get(name.order) or name.files_in_set
            )
            if name.files_in_set != size:
                return f"{_TWICE} this is from a set of {name.files_in_set} files, not {size}"
        self.corpus = self.corpus or corpus
        return None
