"""An imported model goes through every command, and its facts go with it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from support import array
from test_mobile import MOBILE, OLDEST_PYTHON

from keras_nmt import InputError, Translator, export, models
from keras_nmt.cli.main import run
from keras_nmt.demo.phrasebook import phrasebook
from keras_nmt.search import Search
from keras_nmt.text import Vocabulary

FIXTURE = Path(__file__).parent / "pretrained" / "transformers-trained" / "opus-mt-separate"
SENTENCES = ["The museum opens at nine.", "Where is the station?"]
GERMAN = ["Das Museum öffnet um neun.", "Wo ist der Bahnhof?"]


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    """The one test that downloads: the real t5-small, imported and exported."""
    folder = tmp_path_factory.mktemp("t5")
    (folder / "check.en").write_text("\n".join(SENTENCES))
    languages = ["--source-lang", "en", "--target-lang", "de"]
    assert not run(["import", "google-t5/t5-small", *languages, "--out", str(folder)])
    options = ["--beam", "1", "--check", str(folder / "check.en")]
    assert not run(["export", str(folder), "--tflite", str(folder / "t5.tflite"), *options])
    return folder


def test_t5_small_translates_from_one_file(t5, cli):
    assert Translator(t5 / "t5.tflite").translate(SENTENCES) == GERMAN
    facts = json.loads(cli("info", t5 / "t5.tflite", "--json")[1])
    assert facts["origin"] == "google-t5/t5-small" and facts["licence"].lower() == "apache-2.0"
    assert (facts["source_language"], facts["target_language"], facts["beam"]) == ("en", "de", 1)
    assert 60e6 < facts["parameters"] < facts["bytes"] < 75e6
    if OLDEST_PYTHON.exists():
        command = [OLDEST_PYTHON, MOBILE / "translate.py", t5 / "t5.tflite"]
        done = subprocess.run(command, input="\n".join(SENTENCES).encode(), capture_output=True)
        assert done.stdout.decode().splitlines() == GERMAN


def test_t5_smalls_shortlist_has_german_and_not_the_other_languages(t5):
    model = models.load(t5)
    listed = array(model.shortlist(model.vocabulary.encode(["The Congress."])))[0]
    ids = model.vocabulary.processor.piece_to_id
    assert listed[ids(["▁Regierung", "▁Fahrrad", "▁schnell", "keit", "gress", "▁Congress"])].all()
    assert not listed[ids(["▁également", "▁Guvernul", "▁neighborhood"])].any()
    assert listed.mean() < 0.35


@pytest.mark.parametrize("runtime", ["folder", "int8_file", "saved_model"])
def test_info_and_the_translator_give_the_same_facts(cli, runtime, request):
    path = request.getfixturevalue(runtime)
    facts, translator = json.loads(cli("info", path, "--json")[1]), Translator(path)
    for name in ("source_language", "target_language", "parameters", "origin", "licence", "beam"):
        assert facts[name] == getattr(translator, name)
    assert facts["parameters"] == models.load(request.getfixturevalue("folder")).count_params()
    assert "BidirectionalEncoder(units=96" in translator.architecture
    printed = cli("info", path)[1]
    assert "licence          not stated\n" in printed and "protects text    yes\n" in printed


def test_every_command_takes_an_imported_model(cli, tmp_path):
    model, data = tmp_path / "model", ["--data", tmp_path / "pairs.tsv"]
    data[1].write_text("".join(f"{source}\t{target}\n" for source, target in phrasebook(30)))
    languages = ["--source-lang", "en", "--target-lang", "de"]
    for command in (
        ["import", FIXTURE, *languages, "--out", model],
        ["evaluate", model, *data],
        ["score", model, *data],
        ["train", *data, "--init-from", model, "--epochs", 1, "--out", tmp_path / "tuned"],
        ["export", tmp_path / "tuned", "--saved-model", tmp_path / "saved"],
        ["align", tmp_path / "saved", *data],
    ):
        status, _, errors = cli(*command)
        assert status == 0, errors
    assert Translator(tmp_path / "saved").origin == FIXTURE.name


def test_import_names_what_is_wrong_and_replaces_no_model(cli, folder, tmp_path):
    for source, out, cause in (
        (tmp_path, tmp_path / "out", "no model of a kind"),
        (tmp_path / "absent", tmp_path / "out", "no such file"),
        ("firefox", tmp_path / "out", "needs both"),
        (tmp_path, folder, "already holds a model"),
    ):
        status, _, errors = cli("import", source, "--out", out)
        assert status == 1 and cause in errors
    assert not list(tmp_path.iterdir())


def test_a_shortlist_holds_in_the_file_until_training_drops_it(tmp_path):
    sentences = [pair.source for pair in phrasebook(12)]
    vocabulary = Vocabulary.learn(sentences)
    size, ids = len(vocabulary), vocabulary.encode(sentences)
    lists = [vocabulary.word_ids[index % 7 :: 11][:3] for index in range(size)]
    shortlist = models.Shortlist.from_lists(lists, size)
    model = models.from_preset("tiny", vocabulary, beam=1, licence="MPL-2.0")
    model.build()
    model.shortlist = shortlist
    shapes = [weight.shape for weight in model.weights]
    models.save(model, tmp_path / "model.keras")
    model = models.load(tmp_path)
    assert [weight.shape for weight in model.weights] == shapes
    for source, target in zip(ids, Search(model)(ids).ids[:, 0], strict=True):
        assert set(target) <= {0, 1, *(each for index in source for each in lists[index])}
    export.to_tflite(model, tmp_path / "a.tflite", sentences=sentences)  # It checks the text.
    stored = schema.ModelT.InitFromPackedBuf((tmp_path / "a.tflite").read_bytes(), 0)
    carried = [graph.tensors[index] for graph in stored.subgraphs for index in graph.inputs]
    assert schema.TensorType.INT8 in {tensor.type for tensor in carried}  # The listed rows.
    exported = Translator(tmp_path / "a.tflite")
    if OLDEST_PYTHON.exists():
        command = [OLDEST_PYTHON, MOBILE / "translate.py", tmp_path / "a.tflite"]
        done = subprocess.run(command, input="\n".join(sentences), capture_output=True, text=True)
        expected = [each.text for each in exported.engine.translate(sentences)]
        assert sum(map(str.__eq__, done.stdout.split("\n"), expected)) >= 8  # Near ties abound.
    assert (exported.beam, exported.licence) == (1, "MPL-2.0")

    model.compile()
    model.fit({"source": ids, "target": ids}, verbose=0)
    models.save(model, tmp_path / "model.keras")
    assert models.load(tmp_path).shortlist is None


def test_a_model_that_rounding_damages_is_refused(folder, tmp_path):
    """A column that dwarfs the rest changes nothing in float, where the next layer undoes it."""
    model = models.load(folder)
    table, part = model.table("target"), model.deep_output.projections
    vectors = array(table.embeddings)
    vectors[:, 0] = 300 * np.abs(vectors).max()  # The same for all ids, so no probability moves.
    table.embeddings.assign(vectors)
    model.copier.gate.bias.assign([-100.0])  # It would multiply that column by itself.
    readers = [part[0], model.decoder.base[0].cells[0].input_projection]
    for tower in (model.encoder.first_tower, model.encoder.second_tower):
        readers.append(tower[0].cells[0].input_projection)
    for reader in readers:
        reader.kernel.assign(array(reader.kernel) * (np.arange(len(vectors[0])) > 0)[:, None])
    assert Translator(model).translate(["Where is the park?"])[0].startswith("Wo ist ")
    with pytest.raises(InputError, match="int8 changes this model too much"):
        export.to_tflite(model, tmp_path / "a.tflite")
    assert not list(tmp_path.iterdir())
