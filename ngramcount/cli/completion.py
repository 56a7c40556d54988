"""`ngramcount completion`"""

import click
lazy from click.shell_completion import shell_complete

from ngramcount.cli import options


@options.new_command
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
      eval "$(ngramcount completion bash)"
    """
    root = context.find_root().command
    shell_complete(root, {}, "ngramcount", "_NGRAMCOUNT_COMPLETE", f"{shell}_source")
