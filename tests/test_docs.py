"""The manual's examples run, and it names every command and option."""

import contextlib
import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ngramcount as library
from ngramcount.cli.main import COMMANDS, ngramcount

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
needs_bash = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.M | re.S)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def on_a_terminal(command):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        ["bash", "-c", command], stdout=terminal, stderr=subprocess.PIPE, env=ENVIRONMENT
    ) as shell:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while more := os.read(screen, 1 << 16):
                shown += more
        os.close(screen)
        errors = shell.stderr.read().decode()
    assert "error" not in errors.lower(), errors
    return shown.decode().replace("\r\n", "\n")


@needs_bash
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_sessions_give_what_they_show(page, checkout):
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, expected = step.partition("\n")
        pattern = ".*".join(map(re.escape, expected.split("...")))
        shown = on_a_terminal(command)
        assert re.fullmatch(pattern, shown, re.S), f"$ {command}\n{shown}"


def test_python_sessions_give_what_they_show(checkout):
    session = "".join(blocks("python.md", "pycon"))
    results = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(session, {}, "", "", 0)
    )
    assert results.attempted and not results.failed


def test_the_polars_example(checkout):
    (checkout / "counts.tsv").write_text("a b c d e\t2\nf g c h i\t3\n")
    library.ingest("books", "counts.tsv")
    exec(*blocks("sql.md", "python"), names := {})
    assert names["centres"].rows() == [("c", 5)]


@needs_bash
def test_shell_examples_run(checkout, cli):
    """On small stand-ins for their files. Those that need Google's are only parsed."""
    (checkout / "speeches.jsonl").write_text(
        '{"body": "It took effect at once.", "date": "1901-02-03"}\n'
    )
    (checkout / "other.jsonl").write_text('{"body": "It may affect us.", "date": 1950}\n')
    (checkout / "report.sql").write_text("select count(*) from ngrams")
    for store, source in (("books", "speeches"), ("first", "speeches"), ("second", "other")):
        options = ("--text-column", "body", "--year-column", "date")
        assert cli("ingest", store, f"{source}.jsonl", *options).status == 0
    examples = [
        line
        for page in PAGES
        for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
        if line.startswith("ngramcount ")
    ]
    assert len(examples) > 10
    for example in examples:
        if re.search(r"google:|--scheduler|5gram/|reuters/", example):
            _, name, *arguments = shlex.split(example, comments=True)
            ngramcount.get_command(None, name).make_context(name, arguments)
        else:
            subprocess.run(["bash", "-c", example], check=True, env=ENVIRONMENT)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    sections = {part.partition("\n")[0]: part for part in PAGES["commands.md"].split("\n## ")}
    assert f"| `{name} " in sections["# Commands"]
    described = sections["Shared options"] + sections.get(name, "")
    for option in ngramcount.get_command(None, name).params:
        for flag in (flag for flag in option.opts if flag.startswith("--")):
            assert option.help and re.search(rf"`{flag}[ `]", described), flag


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        text = (folder / (target or page)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ]
