"""The `ngramcount` command: finds a subcommand, runs it, and turns errors into messages."""

import gc
import importlib
import os
import sys
from typing import NoReturn

import click

from ngramcount.cli.messages import say
from ngramcount.errors import DISK_FULL, NgramError, UsageError

COMMANDS = (
    "ingest", "info", "prob", "count", "search", "trend", "sql",
    "predict", "score", "evaluate", "check", "curve",
    "export", "merge", "index", "compact", "verify", "completion",
)  # fmt: skip

_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"ngramcount.cli.{cmd_name}").command
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ngramcount")
def ngramcount() -> None:
    """Count n-grams exactly, ask for any conditional probability, and predict words."""


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0 done, 1 the data or the store is at fault, 2 wrong usage."""
    try:
        status = ngramcount.main(
            arguments, "ngramcount", standalone_mode=False, windows_expand_args=False
        )
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort, KeyboardInterrupt:
        say("interrupted")
        return _INTERRUPTED
    except NgramError as error:
        say(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        say("error: out of memory; try a smaller --memory, or fewer --jobs")
        return 1
    except Exception as error:
        return _report_foreign(error)
    return status if isinstance(status, int) else 0


def _report_foreign(error: Exception) -> int:
    """Errors of the system and of DuckDB. Anything else is a bug, and keeps its traceback."""
    if isinstance(error, BrokenPipeError):
        return 0
    if isinstance(error, OSError):
        is_full = error.errno in DISK_FULL
        way_out = "; make room and run the same command again" if is_full else ""
        where = f"{error.filename}: " if error.filename else ""
        say(f"error: {where}{os.strerror(error.errno) if error.errno else error}{way_out}")
        return 1
    duckdb = sys.modules.get("duckdb")
    if duckdb and isinstance(error, duckdb.Error):
        say("error: " + str(error).partition("\n\n")[0])
        return 1
    if "interrupted" in str(error).lower():  # DuckDB's way of passing on Ctrl-C
        say("interrupted")
        return _INTERRUPTED
    raise error


def main() -> NoReturn:
    # Bulk work makes millions of tuples and next to no cycles.
    gc.set_threshold(200_000, 20, 100)
    # Starting these threads takes longer than our few matrix products would gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run()
    # Spares the exit from collecting every object of every library.
    gc.freeze()
    sys.exit(status)
