"""A whole training run: from sentence pairs to a folder with the best model."""

import dataclasses
import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path

from keras_nmt import models
from keras_nmt.backend import ON_JAX
from keras_nmt.backend.cluster import Cluster, explaining_failures
from keras_nmt.corpus import Corpus, Pairs, hold_out
from keras_nmt.errors import InputError
from keras_nmt.files import PathLike
from keras_nmt.presets import merged
from keras_nmt.runtime.loading import kind_of
from keras_nmt.training import hardware
from keras_nmt.training.budget import Sizing, sizing
from keras_nmt.training.building import seeded
from keras_nmt.training.defaults import chosen_settings
from keras_nmt.training.direction import direction
from keras_nmt.training.fitting import Run, fit
from keras_nmt.training.folder import RunFolder
from keras_nmt.training.own_model import architecture_of, check_own_model
from keras_nmt.training.record import RunRecord, fingerprint
from keras_nmt.training.settings import Settings

_log = logging.getLogger(__name__)


def train(
    pairs: Pairs,
    out: PathLike,
    valid: Sequence[tuple[str, str]] | None = None,
    settings: Settings | None = None,
    model: models.Seq2Seq | None = None,
) -> Path:
    """Learns a vocabulary and a model, and returns the path of the best `model.keras`.

    Called again with the same arguments, it resumes the run, or leaves a finished one as it is.

    Args:
        pairs: A list of sentence pairs, or what `corpus.prepare` returns.
        out: The training folder.
        valid: Validation pairs; by default held out of `pairs`.
        settings: How to train.
        model: Your own model with its vocabulary, in place of a preset. The run trains a copy,
            which starts from its weights and is frozen in the same parts.
    """
    started, settings = time.monotonic(), settings or Settings()
    if model is not None:
        check_own_model(model, settings)
    check_start(out, settings)
    if settings.init_from is not None and isinstance(pairs, Corpus):
        direction(settings.init_from, (pairs.source_language, pairs.target_language))
    cluster, folder = Cluster.choose(), RunFolder(out)
    if settings.accumulation > 1 and cluster.devices > 1 and not ON_JAX:
        raise InputError("accumulation does not work on several devices; raise batch_tokens")
    with seeded(settings.seed):  # For a `model` that has no weights yet.
        own_architecture = None if model is None else architecture_of(model)
    is_new = model is None and settings.init_from is None
    if is_new and settings.rehearsal:
        raise InputError("rehearsal keeps what a trained model knows, so it needs `init_from`")
    if settings.init_from is not None and not cluster.chief_value(folder.is_finished):
        with seeded(settings.seed):
            model = _translation_model(settings.init_from)
    chosen = chosen_settings(settings, pairs, model)
    sized = sizing(settings, pairs) if is_new else Sizing({}, None)
    if is_new and settings.vocabulary_size is None:
        chosen["vocabulary_size"] = sized.vocabulary_size
    wanted = RunRecord(
        data=fingerprint(pairs),
        validation_data=fingerprint(valid) if valid else None,
        settings=dataclasses.asdict(settings) | chosen,
        model=own_architecture,
        buckets=hardware.default_buckets(),
        batch_tokens=hardware.most_batch_tokens(),
        architecture=sized.architecture,
    )
    try:
        stored = cluster.chief_value(lambda: folder.claim(wanted, list(chosen)).to_stored())
        record = RunRecord.from_stored(stored)
        if record.data != wanted.data:
            raise InputError("this worker's data differ from the chief's")
        if record.finished:
            _log.info(f"the run in {out} is finished")
            return folder.model
        kept = {name: record.settings[name] for name in chosen}
        if is_new:
            kept["architecture"] = merged(record.architecture, settings.architecture)
        run = Run(dataclasses.replace(settings, **kept), record, folder, cluster, started)
        if valid is None:
            pairs, valid = hold_out(pairs)
        with explaining_failures(), seeded(settings.seed):
            fit(run, pairs, valid, model)
            if cluster.is_chief:
                folder.finish()
            cluster.chief_value(lambda: None)  # Nobody leaves while another still needs it.
    finally:
        folder.release()
    return folder.model


def check_start(out: PathLike, settings: Settings) -> None:
    """Refuses what `train` would, as far as that shows without the corpus. Writes nothing."""
    folder = RunFolder(out)
    if not os.environ.get("TF_CONFIG"):  # Of several workers, only the chief uses its folder.
        folder.check()
    start = settings.init_from
    if start is not None and not folder.is_finished() and kind_of(start) != "keras":
        raise InputError(
            f"fine-tuning needs the Keras model (model.keras or its training folder), not {start}"
        )
    if start is not None:
        direction(start, (settings.source_language, settings.target_language))


def _translation_model(path: str) -> models.Seq2Seq:
    model = models.load(path)
    if not isinstance(model, models.Seq2Seq) or None in (model.source_vocabulary, model.vocabulary):
        raise InputError(f"{path} is not a single translation model with a vocabulary")
    return model
