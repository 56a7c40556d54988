"""How options and sources become a new store's settings, or must match an old one's."""

from ngramcount.errors import NgramError, UsageError
from ngramcount.ingestion.options import Options
from ngramcount.language.events import ALWAYS, Event, implies, variables
from ngramcount.language.places import YEAR, label
from ngramcount.language.tokens import TEXT_FORMATS, Format, Release
from ngramcount.sources.content import open_content
from ngramcount.sources.google_names import read_google_name
from ngramcount.sources.shape import Hints, Shape, recognise
from ngramcount.sources.source import Source
from ngramcount.sources.streams import Unreadable
from ngramcount.sources.urls import held_open
from ngramcount.store.settings import Settings

DEFAULT_ORDER = 5


def hints_for(options: Options, settings: Settings | None = None) -> Hints:
    return Hints(
        options.format, settings.format if settings else None, options.order,
        options.encoding, options.text_column, options.year_column,
    )  # fmt: skip


def settle(
    options: Options, sources: list[Source]
) -> tuple[Settings | None, dict[Source, Unreadable]]:
    """A new store's settings, from the first source that shows its format.

    Also returns why earlier sources did not. A URL that is opened here stays open in `sources`.
    """
    names = [
        name for source in sources if (name := read_google_name(source.file_name)) and name.order
    ]
    if names and options.format in (None, "google"):
        release = options.release if any(n.release == options.release for n in names) else None
        order = max(name.order or 0 for name in names)
        return new_settings(options, "google", release or names[0].release, order), {}
    if options.format in TEXT_FORMATS:
        return new_settings(options, options.format, None, None), {}
    problems = {}
    for index in sorted(range(len(sources)), key=lambda index: -sources[index].size):
        try:
            if not options.scheduler:
                sources[index] = held_open(sources[index])
            with open_content(sources[index], head_only=True) as content:
                shape: Shape = recognise(content, hints_for(options))
        except Unreadable as problem:
            problems[sources[index]] = problem
            continue
        if shape.format != "totals" and shape.format != "empty":
            form: Format = shape.format
            return new_settings(options, form, shape.layout, shape.order), problems
    return None, problems


def new_settings(
    options: Options, form: Format, release: Release | None, order: int | None
) -> Settings:
    """`release` and `order` are what the first source shows."""
    if release and options.release not in (None, release):
        raise UsageError(f"the files are from Google's {release} release, not {options.release}")
    if options.min_count and options.min_count > 1 and form != "google":
        raise UsageError(
            "--min-count is for Google's files only; for others use `merge --min-count`"
        )
    settings = Settings(
        format=form,
        release=release or options.release or ("2012" if form == "text" else None),
        lowercase=options.lowercase,
        keep_years=not options.no_years,
        min_count=_least_count(options),
    )
    where, containing, years = options.filters(settings.dialect)
    order = options.order or (DEFAULT_ORDER if settings.from_text else order)
    if where != ALWAYS and not order:
        raise UsageError("a store made with --where holds one order; name it with --order")
    check_places(where, order)
    keeps_order = settings.from_text or where != ALWAYS
    return settings._replace(
        order=order if keeps_order else None, where=where, containing=containing, years=years
    )


def check_places(where: Event, order: int | None) -> None:
    last_place = max(variables(where) - {YEAR}, default=-1)
    if order and last_place >= order:
        raise UsageError(f"--where names place {label(last_place)}, which {order}-grams lack")


def check_same_settings(options: Options, settings: Settings) -> None:
    """An option that is left out means the store's own setting."""
    if settings.pruned_below:
        raise NgramError(
            "this store was pruned with `merge --min-count`, so it takes no additions;"
            " add to the full store and merge again"
        )
    where, containing, years = options.filters(settings.dialect)
    counts_anyway = not settings.from_text and options.format in ("google", "counts")
    differs = {
        "--format": options.format not in (None, settings.format) and not counts_anyway,
        "--release": options.release not in (None, settings.release),
        "--order": settings.order is not None and options.order not in (None, settings.order),
        "--lowercase": options.lowercase and not settings.lowercase,
        "--no-years": options.no_years and settings.keep_years,
        "--years": years not in (None, settings.years),
        "--where": options.where is not None and not is_equivalent(where, settings.where),
        "--containing": options.containing is not None and containing != settings.containing,
        "--min-count": options.min_count is not None
        and _least_count(options) != settings.min_count,
    }
    if names := [name for name, is_different in differs.items() if is_different]:
        raise NgramError(
            f"{' and '.join(names)} would differ from how this store was made"
            f" ({settings.options()}); leave that out, or use a new store"
        )


def is_equivalent(event: Event, other: Event) -> bool:
    return event == other or (implies(event, other) and implies(other, event))


def _least_count(options: Options) -> int:
    return options.min_count if options.min_count and options.min_count > 1 else 0
