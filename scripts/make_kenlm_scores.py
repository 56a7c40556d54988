"""Records what KenLM makes of a small text, as the tests' oracle for Kneser-Ney.

Usage: python scripts/make_kenlm_scores.py PATH/TO/lmplz (docs/performance.md builds KenLM)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import kenlm

from ngramcount.language.sentences import sentences

ROOT = Path(__file__).resolve().parents[1]
ORDERS = (2, 3, 5)
EVERY = 20


def main(lmplz: str) -> None:
    with (ROOT / "data" / "held-out.txt").open(encoding="utf-8") as prose:
        lines = [" ".join(tokens) for tokens in sentences(prose)]
    training = "".join(f"{line}\n" for number, line in enumerate(lines) if number % EVERY)
    # Unseen sentences, and a few seen ones, which reach the longest n-grams.
    tested = [*lines[::EVERY], *lines[1:100:EVERY]]
    scores = {}
    for order in ORDERS:
        with tempfile.TemporaryDirectory() as folder:
            arpa = Path(folder) / "model.arpa"
            command = [lmplz, "-o", str(order), "-S", "100M", "--arpa", arpa]
            subprocess.run(command, input=training.encode(), check=True, capture_output=True)
            model = kenlm.Model(str(arpa))
        scores[order] = [round(sum(s[0] for s in model.full_scores(line)), 6) for line in tested]
    (ROOT / "tests" / "predict" / "kenlm_scores.json").write_text(json.dumps(scores) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
