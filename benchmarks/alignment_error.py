"""Alignment error rate (Och and Ney 2003) of an English-German model on RWTH Aachen's gold links.

python benchmarks/alignment_error.py RUN --pairs deen.src-tgt --gold deen.gold

Pairs are "German ||| English". Links count from 1: "i-j" is sure and "ipj" possible.
"""

import argparse
import re

from keras_nmt import Translator, corpus

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run")
parser.add_argument("--pairs", required=True)
parser.add_argument("--gold", required=True)
options = parser.parse_args()
pairs = [line.split(" ||| ")[::-1] for line in corpus.read_lines(options.pairs)]
gold = {
    (number, int(english) - 1, int(german) - 1): kind
    for number, line in enumerate(corpus.read_lines(options.gold))
    for german, kind, english in re.findall(r"(\d+)([-p])(\d+)", line)
}
sure = {link for link, kind in gold.items() if kind == "-"}
alignments = Translator(options.run).align(pairs)


def diagonal(alignment):
    slope = len(alignment.source) / len(alignment.target)
    return [(int((place + 0.5) * slope), place) for place in range(len(alignment.target))]


for name, links in {"attention": lambda each: each.links, "the diagonal": diagonal}.items():
    found = {(number, *link) for number, each in enumerate(alignments) for link in links(each)}
    right, recalled = len(found & gold.keys()), len(found & sure)
    print(
        f"{name}: AER {1 - (right + recalled) / (len(found) + len(sure)):.1%}, "
        f"precision {right / len(found):.1%}, recall {recalled / len(sure):.1%}"
    )
