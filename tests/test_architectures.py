"""Every kind of part exports, and runs on the other backend."""

import os
import subprocess

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from support import MODELS, MinimalCell, array, python, sentences, small_model
from test_mobile import MOBILE, OLDEST_PYTHON

from keras_nmt import export, layers, models
from keras_nmt.demo.phrasebook import phrasebook
from keras_nmt.runtime.loading import open_engine
from keras_nmt.text import Vocabulary

SENTENCES = [pair.source for pair in phrasebook(12)]
#: A SavedModel keeps the graph as it is, so these would show nothing that the others do not.
ONLY_OTHER_CELLS = ("deep-transition", "bahdanau-tanh", "stacked-without-context")


def custom_cell(vocabulary):
    decoder = layers.DeepTransitionDecoder(8, 3, layers.MultiHeadAttention(8, 2), cell=MinimalCell)
    model = models.Seq2Seq(None, 8, layers.RecurrentStack(8), decoder, vocabulary=vocabulary)
    model.build()
    return model


def ensemble(vocabulary):
    model = models.Ensemble([small_model(vocabulary=vocabulary, seed=seed) for seed in (0, 1)])
    model.build()
    return model


@pytest.mark.parametrize("kind", [*MODELS[1:], custom_cell, ensemble])
def test_exports_agree_with_keras(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("keras_nmt.export.quantization._SMALLEST", 128)  # These matrices are tiny.
    vocabulary = Vocabulary.learn(SENTENCES)
    model = kind(vocabulary) if callable(kind) else small_model(kind, vocabulary, units=16)
    for weight in model.weights:
        if weight.path.endswith("state/gain"):  # A random recurrence is chaotic at full strength.
            weight.assign(array(weight) / 4)
    # It writes the file only if the float graph gives Keras's text, and int8 nearly its scores.
    lite = export.to_tflite(model, tmp_path / "a.tflite", 2, "int8", SENTENCES)
    stored = schema.ModelT.InitFromPackedBuf(lite.path.read_bytes(), 0)
    assert schema.BuiltinOperator.CUSTOM not in {code.builtinCode for code in stored.operatorCodes}
    types = {tensor.type for graph in stored.subgraphs for tensor in graph.tensors}
    assert schema.TensorType.INT8 in types
    if kind not in ONLY_OTHER_CELLS:
        saved = export.to_saved_model(model, tmp_path / "saved", 2, SENTENCES)
        assert saved.agreement == 1 and saved.score_gap < 1e-4

    if kind in MODELS[-4:] and OLDEST_PYTHON.exists():  # These have the newest operators.
        command = [OLDEST_PYTHON, MOBILE / "translate.py", lite.path]
        done = subprocess.run(command, input="\n".join(SENTENCES).encode(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        expected = [each.text for each in open_engine(lite.path).translate(SENTENCES)]
        assert (
            sum(map(str.__eq__, done.stdout.decode().split("\n"), expected)) >= 6
        )  # Near ties abound.


def test_models_cross_between_backends(tmp_path):
    batch = {"source": sentences([5, 2]), "target": sentences([3, 4])}
    np.savez(tmp_path / "batch.npz", **batch)
    expected = {}
    for name in ("deep-transition", "bideep-lstm", "relative-transformer"):
        model = small_model(name)
        model.save(tmp_path / f"{name}.keras")
        expected[name] = array(model(batch))
    script = """
import pathlib, sys
sys.modules["tensorflow"] = None
import keras, numpy as np, keras_nmt.models
for path in list(pathlib.Path().glob("*.keras")):
    model = keras.saving.load_model(path)
    np.save(path.stem, model(dict(np.load("batch.npz"))))
    model.save(f"jax-{path}")
"""
    on_jax = {"KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}  # As in conftest.py.
    done = python("-c", script, cwd=tmp_path, env=os.environ | on_jax)
    assert done.returncode == 0, done.stderr
    for name, logits in expected.items():
        np.testing.assert_allclose(np.load(tmp_path / f"{name}.npy"), logits, atol=1e-4)
        np.testing.assert_array_equal(
            array(models.load(tmp_path / f"jax-{name}.keras")(batch)), logits
        )
