"""Sets up `.venv` in the checkout, with nothing but Python itself."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def set_up(extra: str | None = None) -> None:
    """Install the checkout, unless these same requirements are installed already."""
    if sys.version_info < (3, 15):  # noqa: UP036 (this runs before anything checks the version)
        sys.exit("ngramcount needs Python 3.15 or later")
    requirements = (ROOT / "pyproject.toml").read_bytes()
    receipt = VENV / f"installed-{extra or 'plain'}"
    if receipt.exists() and receipt.read_bytes() == requirements:
        return
    print(f"Installing into {VENV} ...", flush=True)
    if not PROGRAMS.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    # Byte-compiling every module of every library would take longer than the rest together.
    install = ["install", "--quiet", "--disable-pip-version-check", "--no-compile", "--editable"]
    run("python", "-m", "pip", *install, f".[{extra}]" if extra else ".")
    receipt.write_bytes(requirements)


def run(program: str, *arguments: str) -> None:
    """Run one of the environment's programs from the checkout, and stop if it fails."""
    # Python then compiles just the modules that are used, the first time.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT, env=environment):
        sys.exit(status)
