"""Trains presets for equal times, and compares their int8 files on the validation set.

python benchmarks/architectures.py --data train.en train.de --valid val.en val.de --out DIR

Runs that are already finished in DIR are only measured.
"""

import argparse
import csv
import time
from pathlib import Path

from keras_nmt import Translator, corpus, export, models, runtime, training

FAMILY = ["no-attention", "bahdanau", "default", "deep-transition", "stacked", "bideep"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", nargs=2, required=True)
parser.add_argument("--valid", nargs=2, required=True)
parser.add_argument("--out", type=Path, required=True)
parser.add_argument("--minutes", type=float, default=15)
parser.add_argument("--presets", nargs="+", default=FAMILY, choices=models.PRESETS)
options = parser.parse_args()
pairs, valid = corpus.prepare([options.data]), corpus.read_pairs(*options.valid)
sources, references = zip(*valid, strict=True)

rows, translators = {}, {}
for preset in options.presets:
    folder, file = options.out / preset, options.out / f"{preset}.tflite"
    training.train(pairs, folder, valid, training.Settings(preset, minutes=options.minutes))
    model = models.load(folder)
    if not file.exists():
        export.to_tflite(model, file, sentences=sources[:50])
    translators[preset] = Translator(file)
    bleu = runtime.quality(translators[preset].translate(sources), references, "none")["bleu"]
    with (folder / "history.csv").open() as history:
        updates = int(list(csv.DictReader(history))[-1]["step"])
    rows[preset] = f"{bleu:.1f} | {model.count_params() / 1e6:.1f}M | {updates:,}"

seconds = dict.fromkeys(rows, 0.0)
for start in range(0, len(sources), 25):  # In turns, so that all meet the same machine.
    for preset, translator in translators.items():
        began = time.perf_counter()
        for sentence in sources[start : start + 25]:
            translator.translate([sentence])
        seconds[preset] += time.perf_counter() - began
print("| preset | BLEU | parameters | updates | ms a sentence |")
for preset, row in rows.items():
    print(f"| `{preset}` | {row} | {1e3 * seconds[preset] / len(sources):.1f} |")
