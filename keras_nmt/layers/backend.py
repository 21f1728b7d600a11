"""The recurrence helper: the only module that knows which backend runs."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import keras

Tensor = Any
Nest = Any  # Tensors in tuples, lists and dicts.
Shape = Sequence[int | None]

if keras.config.backend() == "tensorflow":
    import tensorflow as tf

    from keras_nmt.layers.lean_gradients import make_lean
elif keras.config.backend() == "jax":
    import jax
else:
    raise ImportError(f"keras_nmt runs on TensorFlow and JAX, not {keras.config.backend()}")

#: Whether compiled code is tied to its input shapes, so that callers should use few of them.
COMPILES_PER_SHAPE = keras.config.backend() == "jax"
_TRACING = threading.RLock()
_ON_JAX = keras.config.backend() == "jax"


def scan(
    step: Callable[[Nest, Nest], tuple[Nest, Nest]], state: Nest, inputs: Nest
) -> tuple[Nest, Nest]:
    """Runs `state, output = step(state, input)` along the first axis, as `jax.lax.scan` does.

    `keras.ops.scan` will not do: on TensorFlow its outputs must have the shape of the state.
    """
    if _ON_JAX:
        return jax.lax.scan(step, state, inputs)
    length = keras.ops.shape(tf.nest.flatten(inputs)[0])[0]
    first = tf.nest.map_structure(lambda x: tf.zeros(tf.shape(x)[1:], x.dtype), inputs)
    # The output's types must be known before the loop. In a graph, this step is pruned.
    example = step(state, first)[1]

    def buffer(dtype: Any, shape: Any) -> Any:
        return tf.TensorArray(dtype, length, element_shape=shape, clear_after_read=False)

    def body(time: Tensor, carried: Nest, outputs: Nest) -> Nest:
        new, output = step(carried, tf.nest.map_structure(lambda x: x.read(time), slices))
        if tf.is_symbolic_tensor(time):
            make_lean(time.graph)
        outputs = tf.nest.map_structure(lambda x, y: x.write(time, y), outputs, output)
        return time + 1, _shaped_like(new, carried), outputs

    slices = tf.nest.map_structure(lambda x: buffer(x.dtype, x.shape[1:]).unstack(x), inputs)
    outputs = tf.nest.map_structure(lambda x: buffer(x.dtype, x.shape), example)
    _, state, outputs = tf.while_loop(
        lambda time, *_: time < length,
        body,
        (0, state, outputs),
        maximum_iterations=length,  # XLA needs it for the gradient.
    )
    return state, tf.nest.map_structure(lambda x: x.stack(), outputs)


def loop(condition: Callable[[Nest], Tensor], step: Callable[[Nest], Nest], state: Nest) -> Nest:
    """Repeats `state = step(state)` while `condition(state)`. Shapes must not change."""
    if _ON_JAX:
        return jax.lax.while_loop(condition, step, state)
    return tf.while_loop(condition, lambda old: [_shaped_like(step(old), old)], [state])[0]


def gather(values: Tensor, indices: Tensor, batch_dims: int = 0) -> Tensor:
    """Rows of `values`; with `batch_dims=1`, of each of its rows. Indices must be in range.

    `keras.ops.take` spends three more operators on negative indices at every step of a search.
    """
    if not _ON_JAX:
        return tf.gather(values, indices, axis=batch_dims, batch_dims=batch_dims)
    if batch_dims:
        return jax.vmap(gather)(values, indices)
    return jax.numpy.take(values, indices, axis=0)


def gumbel(shape: Sequence[Tensor], seed: Tensor) -> Tensor:
    """Gumbel noise decided by two int32 values. Keras's generators keep state, which loops bar."""
    if _ON_JAX:
        return jax.random.gumbel(jax.random.fold_in(jax.random.key(seed[0]), seed[1]), shape)
    return -tf.math.log(-tf.math.log(tf.random.stateless_uniform(shape, seed, 1e-20, 1.0)))


def replica_count() -> int:
    """How many devices share each batch under `tf.distribute`. JAX shards whole arrays instead."""
    return 1 if _ON_JAX else int(tf.distribute.get_strategy().num_replicas_in_sync)


def sum_over_replicas(values: Nest) -> Nest:
    if replica_count() == 1 or tf.distribute.in_cross_replica_context():
        return values
    return tf.distribute.get_replica_context().all_reduce("SUM", values)


def compile_function(
    function: Callable[..., Nest], variables: Sequence[Any]
) -> Callable[..., Nest]:
    """Compiles a function of arrays that reads `variables`. It returns NumPy arrays."""
    if _ON_JAX:

        @jax.jit
        def stateless(values: Nest, *arrays: Tensor) -> Nest:
            with keras.StatelessScope(list(zip(variables, values, strict=True))):
                return function(*arrays)

        return lambda *arrays: jax.device_get(stateless([v.value for v in variables], *arrays))

    graph = tf.function(function, autograph=False)
    traced: dict[Any, Any] = {}

    def run(*arrays: Tensor) -> Nest:
        tensors = tf.nest.map_structure(tf.convert_to_tensor, arrays)
        specs = tf.nest.map_structure(_any_batch, tensors)
        key = tuple(tf.nest.flatten(specs))
        with _TRACING:
            if key not in traced:
                traced[key] = graph.get_concrete_function(*specs)
        return tf.nest.map_structure(lambda x: x.numpy(), traced[key](*tensors))

    return run


def trace_once(
    step: Callable[[Nest], Nest], otherwise: Callable[[Any], Nest]
) -> Callable[[Any], Nest]:
    """A function for `fit` that takes `step` on a tf.data iterator's next batch.

    Keras traces for the first batch's shape, and again as shapes vary. Each trace costs seconds and
    rounds differently, so a resumed run would part from an unbroken one.
    """
    traced: dict[str, Any] = {}

    def run(batches: Any) -> Nest:
        spec = batches.element_spec if isinstance(batches, tf.data.Iterator) else None
        if not all(isinstance(each, tf.TensorSpec) for each in tf.nest.flatten(spec)):
            return otherwise(batches)
        if (key := repr(spec)) not in traced:
            traced[key] = tf.function(step, input_signature=[spec], autograph=False)
        return traced[key](next(batches))

    return run


def _any_batch(tensor: Tensor) -> Any:
    """Ids vary along every axis; features keep their width."""
    width = tensor.shape[-1:] if tensor.dtype.is_floating else []
    return tf.TensorSpec([None] * (tensor.shape.rank - len(width)) + list(width), tensor.dtype)


def _shaped_like(new: Nest, old: Nest) -> Nest:
    """Restores static shapes, which TensorFlow loses in reshapes and demands of a loop."""

    def restore(tensor: Tensor, model: Tensor) -> Tensor:
        tensor.set_shape(model.shape)
        return tensor

    return tf.nest.map_structure(restore, new, old)
