"""The work of a run that has its folder: vocabularies, batches, callbacks and `fit`."""

import json
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from keras_nmt import models
from keras_nmt.backend.cluster import Cluster
from keras_nmt.backend.feeding import Dataset
from keras_nmt.corpus import Pairs
from keras_nmt.formats import SOURCE_PIECES
from keras_nmt.presets import Sections
from keras_nmt.training import hardware
from keras_nmt.training.batching import make_batches
from keras_nmt.training.building import compiled_copy, new_model
from keras_nmt.training.checkpoint import Checkpoint
from keras_nmt.training.defaults import default_epochs
from keras_nmt.training.encoded import EncodedCorpus, encode_corpus
from keras_nmt.training.finishing import finish_model
from keras_nmt.training.folder import RunFolder
from keras_nmt.training.pace import Pace
from keras_nmt.training.progress import ProgressBar
from keras_nmt.training.record import RunRecord
from keras_nmt.training.rehearsal import Rehearsal, rehearse
from keras_nmt.training.settings import Settings
from keras_nmt.training.validation import Validation
from keras_nmt.training.vocabularies import learn_vocabularies

_log = logging.getLogger(__name__)

_UPDATES_PER_EPOCH = 600  # A GPU wants large batches, but an epoch should still have so many.
_FEWEST_BATCH_TOKENS = 1100
_ENDLESS_EPOCHS = 10**9
_FEWEST_STEPS_TO_VALIDATE = 200


@dataclass(frozen=True)
class Run:
    settings: Settings  # With the defaults that the run chose.
    record: RunRecord
    folder: RunFolder
    cluster: Cluster
    started: float  # A `time.monotonic()` value.


def fit(
    run: Run, pairs: Pairs, valid: Sequence[tuple[str, str]], start: models.Seq2Seq | None
) -> None:
    """Trains a copy of `start`, or else a new model, and leaves the best in the folder."""
    settings = run.settings
    if start is None:
        if run.record.architecture:
            _log.info(f"the run adapts the preset: {_in_short(settings.architecture)}")
        source, target = learn_vocabularies(pairs, settings, run.folder, run.cluster)
        with run.cluster.scope():
            start = new_model(settings, target, source)
    assert start.vocabulary is not None
    corpus = encode_corpus(
        pairs, start.vocabulary, settings.copying or 0, settings.seed, start.source_vocabulary
    )
    rehearsal = rehearse(start, settings.rehearsal, settings.seed) if settings.rehearsal else None
    batches = _batches(run, corpus, rehearsal)
    with run.cluster.scope():
        model = compiled_copy(start, settings)
        hardware.report(run.cluster.devices, model.dtype_policy.name)
        _describe(corpus, len(valid), model)
        _fit_with_callbacks(run, model, batches, valid)
    if run.cluster.is_chief:
        # A thread is outside the caller's strategy, where loading would wait for other workers.
        with ThreadPoolExecutor(1) as thread:
            work = (run.folder.model, settings, corpus, valid, start.shortlist)
            thread.submit(finish_model, *work).result()


def _batches(run: Run, corpus: EncodedCorpus, rehearsal: Rehearsal | None) -> Dataset:
    per_update = corpus.lengths["target"].sum() // _UPDATES_PER_EPOCH
    tokens = np.clip(per_update, _FEWEST_BATCH_TOKENS, run.record.batch_tokens)
    return make_batches(
        corpus,
        batch_tokens=run.settings.batch_tokens or int(tokens),
        buckets=run.record.buckets,
        seed=run.settings.seed,
        subword_sampling=run.settings.subword_sampling,
        rehearsal=rehearsal,
    )


def _in_short(architecture: Sections) -> str:
    """As the settings' file would have it."""
    return ", ".join(
        f"{section}.{key} = {json.dumps(value)}"
        for section, values in architecture.items()
        for key, value in values.items()
    )


def _describe(corpus: EncodedCorpus, valid: int, model: models.Seq2Seq) -> None:
    if corpus.too_long:
        _log.info(f"left out {corpus.too_long:,} pairs of over {SOURCE_PIECES} pieces")
    source, target = corpus.vocabularies["source"], corpus.vocabularies["target"]
    pieces = f"{len(target):,}"
    if source != target:
        pieces = f"{len(source):,} source and {pieces} target"
    _log.info(
        f"{len(corpus):,} pairs, {valid:,} for validation, {pieces} pieces, "
        f"{model.parameters:,} parameters"
    )


def _fit_with_callbacks(
    run: Run, model: models.Seq2Seq, batches: Dataset, valid: Sequence[tuple[str, str]]
) -> None:
    settings, folder = run.settings, run.folder
    epochs = settings.epochs or default_epochs(settings, len(batches))
    pace = Pace(settings, batches.batcher, epochs, run.started)
    progress = ProgressBar(pace)
    validation = Validation(
        valid,
        folder.model,
        settings.best_by,
        settings.patience,
        history=folder.path,
        min_steps=_FEWEST_STEPS_TO_VALIDATE,
        at_start=settings.init_from is not None,
    )
    checkpoint = Checkpoint(folder.checkpoints, batches, keep=[pace, validation])
    try:
        model.fit(
            batches,
            epochs=_ENDLESS_EPOCHS if settings.minutes else epochs,
            shuffle=False,
            verbose=0,
            callbacks=[pace, progress, validation, checkpoint],
        )
    finally:  # After an error `fit` tells no callback, and the bar would run into the message.
        progress.on_train_end()
        validation.on_train_end()
    if settings.minutes and pace.state["step"] == 1:
        _log.warning("preparing used up the run's minutes, so it made only one update")
    first, best = validation.first, validation.best
    if not first["step"] and best["step"]:
        _log.info(f"validation BLEU went from {first['val_bleu']:.1f} to {best['val_bleu']:.1f}")
    elif not first["step"]:
        _log.warning(f"nothing beat the starting model (BLEU {first['val_bleu']:.1f}), which stays")
