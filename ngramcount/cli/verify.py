"""`ngramcount verify`"""

import json
from pathlib import Path

import click

from ngramcount.cli import options
from ngramcount.cli.messages import say
from ngramcount.errors import NgramError
lazy from ngramcount.store.verify import find_damage


@options.new_command
@options.store
@options.as_json
def command(store: Path, as_json: bool) -> None:
    """Check every file against the manifest."""
    damage = find_damage(store)
    if as_json:
        click.echo(json.dumps({"intact": not damage, "damage": damage}))
    if damage:
        files = "".join(f"\n{store / path} {problem}" for path, problem in damage.items())
        raise NgramError(f"the store is damaged; restore these, or ingest into a new one:{files}")
    if not as_json:
        say(f"{store} is intact")
