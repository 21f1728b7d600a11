"""Which pairs make each batch of an epoch. It is all NumPy, and the same on every backend."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keras_nmt.backend.feeding import Batch
from keras_nmt.errors import InputError, check_count
from keras_nmt.formats import SOURCE_PIECES
from keras_nmt.text.vocabulary import END, PAD, UNKNOWN, Vocabulary, pad
from keras_nmt.training.encoded import SIDES, EncodedCorpus
from keras_nmt.training.rehearsal import Rehearsal

MAXI_BATCH = 4000  # Mini-batches sorted together: so many that sources are of one length too.


class Shape(NamedTuple):
    rows: int
    width: int


class PlannedBatch(NamedTuple):
    pairs: np.ndarray  # Rows of the corpus.
    shape: Shape | None  # What both sides are padded to; None for no more than they need.


class Place(NamedTuple):
    epoch: int
    batch: int


class Batcher:
    """Deals a corpus into `steps` batches, in an order that depends only on the seed and the epoch.

    An epoch holds all the corpus's pairs, and a new draw of its extra ones. As many are drawn from
    each of the `groups` every time, so that every epoch has the same number of batches.
    """

    steps: int
    #: SentencePiece's alpha for drawing each sentence's pieces anew, or 0.
    subword_sampling = 0.0
    rehearsal: Rehearsal | None = None

    def __init__(
        self, corpus: EncodedCorpus, groups: np.ndarray, batch_tokens: int, seed: int
    ) -> None:
        self.corpus = corpus
        self.groups = groups
        self.batch_tokens = batch_tokens
        self.seed = seed
        #: Where every pass begins, if not at a new epoch's start. The batches before come last.
        self.place: Place | None = None
        self._extra = np.arange(len(corpus), len(groups), dtype=np.int32)
        self._typical = self._with_extra(self._extra)
        #: The target tokens of a typical epoch.
        self.tokens = int(corpus.lengths["target"][self._typical].sum())
        self._planned: tuple[int, list[PlannedBatch]] = (-1, [])

    def batch(self, number_of_pass: int, index: int) -> Batch:
        """`number_of_pass` is any number that differs from pass to pass."""
        planned = self.planned(number_of_pass, index)
        batch = {side: self._side(side, planned) for side in SIDES}
        if self.rehearsal is not None:
            random = np.random.default_rng([self.seed, *self._place(number_of_pass, index)])
            batch |= self.rehearsal.draw(min(self.batch_tokens, self.tokens), random)
        return batch

    def planned(self, number_of_pass: int, index: int) -> PlannedBatch:
        place = self._place(number_of_pass, index)
        epoch, plan = self._planned
        if epoch != place.epoch:
            plan = self._plan(np.random.default_rng([self.seed, place.epoch]))
            self._planned = place.epoch, plan
        return plan[place.batch]

    def _place(self, number_of_pass: int, index: int) -> Place:
        first = self.place or Place(number_of_pass, 0)
        return Place(first.epoch, (first.batch + index) % self.steps)

    def _plan(self, random: np.random.Generator) -> list[PlannedBatch]:
        raise NotImplementedError

    def _shuffled_pairs(self, random: np.random.Generator) -> np.ndarray:
        return random.permutation(self._with_extra(random.permutation(self._extra)))

    def _with_extra(self, extra: np.ndarray) -> np.ndarray:
        drawn = np.linspace(0, len(extra), self.corpus.extra_per_epoch, endpoint=False, dtype=int)
        real = np.arange(len(self.corpus), dtype=np.int32)
        return np.concatenate([real, self._by_group(extra)[drawn]])

    def _by_group(self, pairs: np.ndarray) -> np.ndarray:
        return pairs[np.argsort(self.groups[pairs], kind="stable")]

    def _side(self, side: str, planned: PlannedBatch) -> np.ndarray:
        ids = self.corpus.ids[side].padded(planned.pairs)
        if self.subword_sampling:
            longest = SOURCE_PIECES if planned.shape is None else planned.shape.width
            ids = _resampled(ids, self.corpus.vocabularies[side], self.subword_sampling, longest)
        if planned.shape is None:
            return ids
        filled = np.full(planned.shape, PAD, np.int32)
        filled[: ids.shape[0], : ids.shape[1]] = ids
        return filled


class SortedBatcher(Batcher):
    """Shuffles, cuts into maxi-batches, sorts each, cuts it into mini-batches, shuffles those.

    Every maxi-batch is cut into a number of equal parts that is fixed beforehand, rather than
    wherever a budget fills up. That is what gives every epoch the same length.
    """

    def __init__(self, corpus: EncodedCorpus, batch_tokens: int, seed: int) -> None:
        super().__init__(corpus, np.zeros(len(corpus.ids["target"]), np.int8), batch_tokens, seed)
        wanted = int(np.clip(self.tokens / batch_tokens + 0.5, 1, len(self._typical)))
        self._maxi_batches = -(-wanted // MAXI_BATCH)
        self._cuts = wanted // self._maxi_batches
        self.steps = self._maxi_batches * self._cuts

    def _plan(self, random: np.random.Generator) -> list[PlannedBatch]:
        plan: list[PlannedBatch] = []
        for maxi_batch in np.array_split(self._shuffled_pairs(random), self._maxi_batches):
            parts = self._cut(maxi_batch)
            plan += (PlannedBatch(parts[at], None) for at in random.permutation(self._cuts))
        return plan

    def _cut(self, pairs: np.ndarray) -> list[np.ndarray]:
        source, target = (self.corpus.lengths[side][pairs] for side in SIDES)
        # Sources rise and fall in turn, so a batch that spans two target lengths stays even.
        order = np.lexsort((np.where(target % 2, -source, source), target))
        ends = np.cumsum(target[order], dtype=np.int64)
        parts = np.arange(self._cuts)
        starts = np.searchsorted(ends, ends[-1] * parts // self._cuts, "right")
        # A sentence longer than a part must not leave a batch empty.
        slack = np.minimum(starts - parts, len(pairs) - self._cuts)
        starts = parts + np.maximum.accumulate(slack)
        return np.split(pairs[order], starts[1:])


class BucketBatcher(Batcher):
    """Pads both sides of a batch to one of a few lengths, each with a fixed number of rows."""

    def __init__(
        self, corpus: EncodedCorpus, batch_tokens: int, seed: int, buckets: int | Sequence[int]
    ) -> None:
        longer = np.maximum(corpus.lengths["source"], corpus.lengths["target"])
        if isinstance(buckets, int):
            widths = cheapest_widths(longer, check_count("buckets", buckets))
        else:
            widths = sorted({check_count("buckets", width) for width in buckets})
        if not widths or longer.max() > widths[-1]:
            raise InputError(f"buckets must reach the longest sentence, of {longer.max()} pieces")
        groups = np.searchsorted(widths, longer).astype(np.int16)
        super().__init__(corpus, groups, batch_tokens, seed)
        self._slots: list[tuple[slice, Shape]] = []  # Slices of an epoch's pairs, by group.
        start = 0
        for group, width in enumerate(widths):
            targets = corpus.lengths["target"][self._typical[self.groups[self._typical] == group]]
            if len(targets):
                shape = Shape(int(np.clip(batch_tokens / targets.mean(), 1, len(targets))), width)
                end = start + len(targets)
                for first in range(start, end, shape.rows):
                    self._slots.append((slice(first, min(first + shape.rows, end)), shape))
                start = end
        self.steps = len(self._slots)

    def _plan(self, random: np.random.Generator) -> list[PlannedBatch]:
        pairs = self._by_group(self._shuffled_pairs(random))
        slots = (self._slots[at] for at in random.permutation(self.steps))
        return [PlannedBatch(pairs[part], shape) for part, shape in slots]


def cheapest_widths(lengths: np.ndarray, count: int) -> list[int]:
    """The `count` widths that pad `lengths` least."""
    widths, sizes = np.unique(lengths, return_counts=True)
    within = np.concatenate([[0], np.cumsum(sizes)])
    # cost[i, j]: the padded size of the lengths from widths[i] to widths[j], in one bucket.
    cost = np.triu((within[1:] - within[:-1, None]) * widths).astype(float)
    cost[cost == 0] = np.inf
    best, starts = cost[0], []
    for _ in range(min(count, len(widths)) - 1):
        options = np.concatenate([[np.inf], best[:-1]])[:, None] + cost
        best = options.min(axis=0)
        starts.append(options.argmin(axis=0))
    chosen = [len(widths) - 1]
    for start in reversed(starts):
        chosen.append(start[chosen[-1]] - 1)
    return [int(widths[index]) for index in reversed(chosen)]


def _resampled(ids: np.ndarray, vocabulary: Vocabulary, alpha: float, longest: int) -> np.ndarray:
    """The same sentences in pieces drawn at random, where they then fit in `longest`."""
    rows = []
    for row in ids:
        pieces = row[row > END].tolist()
        # What an unknown piece stood for is lost, so its sentence cannot be spelled again.
        if UNKNOWN not in pieces:
            text = vocabulary.processor.decode(pieces)
            drawn = vocabulary.processor.encode(
                text, enable_sampling=True, alpha=alpha, nbest_size=-1
            )
            pieces = drawn if len(drawn) < longest else pieces
        rows.append([*pieces, END])
    return pad(rows)
