"""Written-out gradients against finite differences, and losses against their definitions."""

import keras
import numpy as np
import pytest
from support import array, sentences, small_model

from keras_nmt import layers, models

BATCH = {"source": sentences([5, 2, 3]), "target": sentences([2, 4, 1], seed=1)}


def update(model, optimizer, batches, loss=None):
    before = [array(weight) for weight in model.trainable_weights]
    model.compile(optimizer, loss)
    for batch in batches:
        model.train_on_batch(*batch)
    return [old - array(new) for old, new in zip(before, model.trainable_weights, strict=True)]


def token_classifier():
    keras.utils.set_random_seed(0)
    return keras.Sequential([keras.Input((4,), dtype="int32"), keras.layers.Embedding(12, 12)])


def test_every_weight_has_the_gradient_that_finite_differences_give():
    model = small_model(dropout=0.0)
    start = model.get_weights()
    gradients = update(model, keras.optimizers.SGD(1.0), [(BATCH,)])
    model.set_weights(start)
    for weight, gradient in zip(model.trainable_weights, gradients, strict=True):
        # Half along the gradient and half at random, so that a missing part shows too.
        noise = np.random.default_rng(0).normal(size=gradient.shape)
        step = 1e-3 * sum(each / (np.linalg.norm(each) + 1e-12) for each in (gradient, noise))
        value, losses = array(weight), []
        for sign in (1, -1, 0):
            weight.assign(value + sign * step)
            losses.append(model.evaluate(BATCH, verbose=0) if sign else None)
        wanted = pytest.approx((losses[0] - losses[1]) / 2, rel=0.01, abs=1e-6)
        assert (gradient * step).sum() == wanted, weight.path


@pytest.mark.skipif(keras.config.backend() != "tensorflow", reason="JAX knows every shape")
def test_a_loops_gradient_asks_for_no_shapes_at_run_time():
    import tensorflow as tf

    encoder = layers.RecurrentStack(4)
    encoder.build((None, None, 3))

    @tf.function(input_signature=[tf.TensorSpec([None, None, 3])], autograph=False)
    def gradient(inputs):
        return tf.gradients(encoder(inputs, mask=inputs[..., 0] > 0, training=True), inputs)

    loops = gradient.get_concrete_function().graph.as_graph_def().library.function
    operators = {node.op for loop in loops for node in loop.node_def}
    assert "TanhGrad" in operators and not operators & {"BroadcastGradientArgs", "RsqrtGrad"}


def test_accumulating_two_batches_is_one_update_on_both():
    both = sentences([3, 3]), sentences([3, 3], seed=1)
    halves = [[ids[row : row + 1] for ids in both] for row in (0, 1)]
    found = []
    for batches, steps in (([both], None), (halves, 2)):
        optimizer = models.GuardedAdamW(
            1.0, epsilon=1.0, global_clipnorm=0.1, gradient_accumulation_steps=steps
        )
        found += update(token_classifier(), optimizer, batches, models.TokenCrossEntropy())
    assert np.abs(found[0]).max() > 1e-3
    np.testing.assert_allclose(*found, atol=1e-6)


def test_disagreement_is_the_mean_of_both_divergences_per_real_token():
    first, second = np.random.default_rng(0).normal(size=(2, 3, 5, 12)).astype("float32")
    p, q = (np.exp(x) / np.exp(x).sum(-1, keepdims=True) for x in (first, second))
    divergences = (p * np.log(p / q)).sum(-1) + (q * np.log(q / p)).sum(-1)
    found = models.TokenCrossEntropy(consistency=3).disagreement(BATCH["target"], first, second)
    assert array(found) == pytest.approx(3 * divergences[BATCH["target"] > 0].mean() / 2, rel=1e-5)


def test_consistency_compares_two_dropout_masks_in_training_only():
    model = small_model(dropout=0.5)
    model.compile(keras.optimizers.SGD(0.0), models.TokenCrossEntropy(consistency=1000))
    assert model.train_on_batch(BATCH) > 30 and model.evaluate(BATCH, verbose=0) < 4
