"""Fitting a new model to a run that is short for its corpus. docs/benchmarks.md has the figures.

Such a run sees most pairs once, so it cannot overfit. In a very short one, more updates do more
good than more weights would.
"""

from typing import NamedTuple

from keras_nmt.corpus import Pairs
from keras_nmt.presets import BASE, PRESETS, Sections, merged
from keras_nmt.text.vocabulary import suitable_size
from keras_nmt.training import hardware
from keras_nmt.training.settings import Settings

_MOST_PASSES = 1.5  # Over the corpus, for a run to count as short.
_WIDTH_KEYS = {"model": "embedding_dim", "encoder": "units", "decoder": "units"}
_FULL_WIDTH, _LEAST_WIDTH, _WIDTH_STEP = BASE["decoder"]["units"], 128, 32
_EMBEDDING_SHARE = BASE["model"]["embedding_dim"] / _FULL_WIDTH
_FULL_WIDTH_BYTES = 32e6  # The text that a run must get through for the full width to pay.
#: The best number of weights grows as the root of the work, and the width as the root of that.
_WIDTH_EXPONENT = 0.25
_FEWEST_PIECES = 4000
_VOCABULARY_SHARE = 0.25  # A short run gets the pieces that suit this share of what it reads.


class Sizing(NamedTuple):
    architecture: Sections  # Changes to the preset. The user's own come on top.
    vocabulary_size: int | None  # None leaves it to the corpus's size.


def sizing(settings: Settings, pairs: Pairs) -> Sizing:
    if settings.minutes is None:
        is_short = settings.epochs is not None and settings.epochs <= _MOST_PASSES
        return Sizing(_without_dropout(settings.preset) if is_short else {}, None)
    corpus_bytes = sum(len(source.encode()) + len(target.encode()) for source, target in pairs)
    read_bytes = settings.minutes * hardware.bytes_per_minute()
    if read_bytes > _MOST_PASSES * corpus_bytes:
        return Sizing({}, None)
    architecture = merged(_without_dropout(settings.preset), _narrowed(settings, read_bytes))
    pieces = max(_FEWEST_PIECES, suitable_size(_VOCABULARY_SHARE * read_bytes))
    return Sizing(architecture, pieces if pieces < suitable_size(corpus_bytes) else None)


def _without_dropout(preset: str) -> Sections:
    sections = merged(BASE, PRESETS[preset])
    return {name: {"dropout": 0.0} for name, values in sections.items() if "dropout" in values}


def _narrowed(settings: Settings, read_bytes: float) -> Sections:
    """Nothing where the preset or the user names a width."""
    named = merged(PRESETS[settings.preset], settings.architecture)
    if any(key in named.get(section, {}) for section, key in _WIDTH_KEYS.items()):
        return {}
    best = _FULL_WIDTH * (read_bytes / _FULL_WIDTH_BYTES) ** _WIDTH_EXPONENT
    width = max(_LEAST_WIDTH, _WIDTH_STEP * round(best / _WIDTH_STEP))
    if width >= _FULL_WIDTH:
        return {}
    return {
        "model": {"embedding_dim": round(_EMBEDDING_SHARE * width)},
        "encoder": {"units": width},
        "decoder": {"units": width},
    }
