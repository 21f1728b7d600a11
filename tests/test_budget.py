"""A new model follows its corpus and its run's length."""

import json

import pytest
from support import QUICK

from keras_nmt import models, training
from keras_nmt.demo.phrasebook import phrasebook
from keras_nmt.presets import PRESETS, merged
from keras_nmt.training import Settings, hardware
from keras_nmt.training.budget import Sizing, sizing

MEGABYTE = [("a" * 500_000, "b" * 500_000)]
EUROPARL, MULTI30K = MEGABYTE * 104, MEGABYTE * 4
UNCHANGED = Sizing({}, None)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(hardware, "core_count", lambda: 2)
    monkeypatch.setattr(hardware, "gpus", list)


def sized_model(settings, pairs):
    changes = merged(sizing(settings, pairs).architecture, settings.architecture)
    return models.from_preset(settings.preset, 9, changes)


def test_a_run_that_repeats_its_corpus_keeps_the_preset():
    for length in ({}, {"epochs": 2}, {"minutes": 5}, {"minutes": 15}):
        assert sizing(Settings(**length), MULTI30K) == UNCHANGED
    assert sizing(Settings(minutes=600), EUROPARL) == UNCHANGED


def test_ten_minutes_on_a_large_corpus():
    settings = Settings(minutes=10)
    model = sized_model(settings, EUROPARL)
    assert (model.embedding_dim, model.encoder.units, model.decoder.units) == (168, 224, 224)
    assert (model.dropout, sizing(settings, EUROPARL).vocabulary_size) == (0, 4000)


def test_more_time_brings_more_width_and_pieces_up_to_the_preset_s():
    runs = [(Settings(minutes=minutes), MEGABYTE * 700) for minutes in (1, 5, 30, 600)]
    assert [sized_model(*run).decoder.units for run in runs] == [128, 160, 256, 256]
    assert [sizing(*run).vocabulary_size for run in runs] == [4000, 4000, 6500, None]


def test_one_epoch_loses_only_its_dropout():
    assert sizing(Settings(epochs=1), EUROPARL) == Sizing({"model": {"dropout": 0}}, None)


def test_what_the_user_or_the_preset_names_stays():
    own = {"model": {"dropout": 0.3}, "encoder": {"units": 300}}
    model = sized_model(Settings(architecture=own, minutes=1), EUROPARL)
    assert (model.dropout, model.encoder.units, model.decoder.units) == (0.3, 300, 256)
    assert sized_model(Settings("large", minutes=1), EUROPARL).decoder.units == 512


@pytest.mark.parametrize("preset", PRESETS)
def test_no_preset_drops_anything_in_a_short_run(preset):
    model = sized_model(Settings(preset, minutes=30), EUROPARL)
    assert model.dropout == model.encoder.dropout == model.decoder.dropout == 0


def test_a_run_resumed_on_a_faster_machine_keeps_its_model(tmp_path, monkeypatch):
    pairs, settings = phrasebook(40), Settings(architecture=QUICK, minutes=1e-9)
    begun = Sizing({"model": {"dropout": 0.0}}, 450)
    monkeypatch.setattr("keras_nmt.training.run.sizing", lambda *_: begun)
    best = training.train(pairs, tmp_path, pairs[:2], settings)
    assert models.load(best).dropout == 0

    record = json.loads((tmp_path / "run.json").read_text())
    assert record["run"]["vocabulary_size"] == 450
    (tmp_path / "run.json").write_text(json.dumps(record | {"finished": False}))
    monkeypatch.setattr("keras_nmt.training.run.sizing", lambda *_: UNCHANGED)
    assert models.load(training.train(pairs, tmp_path, pairs[:2], settings)).dropout == 0
    assert json.loads((tmp_path / "run.json").read_text()) == record
