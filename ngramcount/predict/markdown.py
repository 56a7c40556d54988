"""Blanks out everything in Markdown that is not prose, leaving each word where it stands."""

import re
from collections.abc import Iterator, Sequence

lazy from markdown_it import MarkdownIt

# Stands where code was, as a word that no store knows.
_UNKNOWN = "\N{OBJECT REPLACEMENT CHARACTER}"
_INLINE_CODE = re.compile(
    r"(?<![`\\])(`+)(?!`)[\s\S]{1,2000}?(?<!`)\1(?!`)|\b[a-z]{2,9}://[^\s<>()]+|<(code|kbd)>.{0,2000}?</\2>"
)
_MARKUP = re.compile(
    r"\]\([^()\n]*\)|\]\[[^\]\n]*\]|<!--[\s\S]{0,2000}?-->|</?[A-Za-z][^<>\n]*>|!?\[|\]"
    r"|\*+|~~|(?<!\w)_+|_+(?!\w)|^[ \t>]*(?:#+|[-+]|\d+[.)])?(?=\s)|^>+|\|",
    re.M,
)
_FRONT_MATTER = re.compile(r"\A---\n[\s\S]*?\n(?:---|\.\.\.)\n")


def is_markdown(file_name: str, head: Sequence[str]) -> bool:
    named = file_name.lower().endswith((".md", ".markdown", ".mdx", ".rmd", ".qmd"))
    return named or any(re.search(r"^(```|~~~)|(?<!\S)`[^`']+`(?!\w)", line) for line in head)


def prose_blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each heading, paragraph, list item and table row: the lines before it, and its own."""
    text = _FRONT_MATTER.sub(lambda match: _blank(match[0]), text)
    lines = text.split("\n")
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    spans = {
        tuple(token.map) for token in parser.parse(text) if token.type == "inline" and token.map
    }
    for start, end in sorted(spans):
        block = "\n".join(lines[start:end])
        block = _INLINE_CODE.sub(_as_unknown_word, block)
        yield start, _MARKUP.sub(lambda match: _blank(match[0]), block).split("\n")


def _as_unknown_word(match: re.Match[str]) -> str:
    return _UNKNOWN + _blank(match[0][1:])


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
