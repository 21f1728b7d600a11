"""Reading and cleaning parallel text. Needs neither Keras nor TensorFlow."""

from keras_nmt.corpus.cleaning import Corpus, prepare
from keras_nmt.corpus.holding_out import hold_out
from keras_nmt.corpus.lines import read_lines
from keras_nmt.corpus.pairs import Pair, Pairs
from keras_nmt.corpus.reader import read_pairs

__all__ = ["Corpus", "Pair", "Pairs", "hold_out", "prepare", "read_lines", "read_pairs"]
