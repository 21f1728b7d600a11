import keras
import numpy as np
import pytest
from support import array, perturbed, sentences

from keras_nmt import InputError, layers, models
from keras_nmt.search import Sampling, Scorer, Search

BODIES = {
    "log-linear": lambda: layers.NGramWindow(3, depth=0),
    "feed-forward": lambda: layers.NGramWindow(4, 8),
    "tanh": lambda: layers.RecurrentStack(6, cell="tanh"),
    "deep-gru": lambda: layers.RecurrentStack(8, transitions=3),
    "stacked-lstm": lambda: layers.RecurrentStack(8, depth=2, cell="lstm"),
}


@pytest.fixture(params=BODIES)
def model(request):
    keras.utils.set_random_seed(0)
    model = models.LanguageModel(12, 6, BODIES[request.param](), tie_output=request.param != "tanh")
    model.build()
    return perturbed(model)


def test_carried_state_equals_one_long_sequence(model):
    text = sentences([11, 11])
    whole = array(model({"target": text}))
    for _ in range(2):  # The second pass must not see the first.
        parts = [
            array(model({"target": text[:, at : at + 2], "continues": np.full(2, at > 0)}))
            for at in range(0, 12, 2)
        ]
        np.testing.assert_allclose(np.concatenate(parts, axis=1), whole, atol=1e-5)


def test_samples_score_as_search_says_and_the_model_reloads(model, tmp_path):
    found = Search(model, max_length=8, sampling=Sampling())(5, seed=0)
    model.save(tmp_path / "model.keras")
    log_probs = Scorer(models.load(tmp_path))({"target": found.ids[:, 0]})
    np.testing.assert_allclose(log_probs.sum(axis=1), found.log_probs[:, 0], atol=1e-4)


def test_evaluate_carries_state_and_gives_perplexity():
    model, text = models.LanguageModel(12, 6, BODIES["stacked-lstm"]()), sentences([11])
    model.compile(metrics=[models.Perplexity()])
    batches = {"target": text.reshape(4, 3), "continues": np.arange(4) > 0}
    perplexity = model.evaluate(batches, batch_size=1, verbose=0, return_dict=True)["perplexity"]
    assert perplexity == pytest.approx(np.exp(-Scorer(model)({"target": text}).mean()), rel=1e-4)


def test_a_context_vector_decides_what_is_said():
    keras.utils.set_random_seed(0)
    model = models.LanguageModel(12, 8, layers.RecurrentStack(16), context_dim=3)
    data = {"target": sentences([4, 2, 3]), "context": np.eye(3, dtype="float32")}
    model.compile(keras.optimizers.Adam(0.05))
    model.fit(data, epochs=40, verbose=0)
    found = Search(model, beam=2, max_length=5)(data["context"])
    np.testing.assert_array_equal(found.ids[:, 0], data["target"])


def test_a_second_pass_over_running_text_is_refused():
    model = models.LanguageModel(12, 6, layers.RecurrentStack(6))
    model.compile(loss=models.TokenCrossEntropy(consistency=1.0))
    with pytest.raises(InputError, match="running text"):
        model.train_on_batch({"target": sentences([3]), "continues": np.array([False])})
