"""What translation and language models share: the loss, the vocabulary, the search contract."""

import base64
from typing import Any, Self

import keras
from keras import ops
from keras.src.backend.common.masking import set_keras_mask

from keras_nmt.errors import InputError, check_count
from keras_nmt.formats import FORMAT_VERSION, check_format
from keras_nmt.layers.backend import COMPILES_PER_SHAPE, Nest, Tensor, replica_count, trace_once
from keras_nmt.layers.base import Configured
from keras_nmt.models.loss import TokenCrossEntropy, token_count
from keras_nmt.models.optimizer import check_distributable
from keras_nmt.models.token_table import TokenTable
from keras_nmt.text.vocabulary import PAD, Vocabulary


class TokenModel(Configured, keras.Model):
    """A Keras model that gives `[batch, time, vocabulary_size]` logits for `inputs["target"]`.

    The labels are in the inputs, so `fit` needs no `y`, and `compile` needs no loss. Search,
    ensembles and exports use three more methods: `prepare`, `initial_state` and `step`.
    """

    def __init__(
        self, vocabulary_size: int | None, vocabulary: Vocabulary | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if vocabulary is not None:
            if not isinstance(vocabulary, Vocabulary):
                raise InputError(f"vocabulary must be a Vocabulary, not {type(vocabulary)}")
            if vocabulary_size not in (None, len(vocabulary)):
                raise InputError(
                    f"vocabulary_size is {vocabulary_size}, but vocabulary has {len(vocabulary)}"
                )
            vocabulary_size = len(vocabulary)
        self.vocabulary = vocabulary
        self.vocabulary_size = check_count("vocabulary_size", vocabulary_size, 2)  # type: ignore[arg-type]

    def prepare(self, source: Tensor, padded: bool = True) -> Nest:
        """What is computed once per sentence. `padded=False` promises there is no padding."""
        raise NotImplementedError

    def initial_state(self, memory: Nest) -> Nest:
        """Tensors of shape `[batch, ...]`."""
        raise NotImplementedError

    def step(self, previous: Tensor, state: Nest, memory: Nest) -> tuple[Tensor, Nest]:
        """The logits after the ids `previous` (0 at the start), and the next state.

        `previous` and `state` may have several adjacent rows for each sentence of `memory`.
        """
        raise NotImplementedError

    def make_table(self, name: str, size: int, width: int, predicts: bool) -> TokenTable:
        table = TokenTable(size, width, predicts, name=name, dtype=self.dtype_policy)
        table.build()
        return table

    def table(self, use: str) -> TokenTable:
        """The table for "source", "target" or "output"; the target's, unless it has its own."""
        table: TokenTable = self.tables.get(use, self.tables["target"])
        return table

    def compute_output_shape(self, input_shape: Nest) -> Nest:
        return (*input_shape["target"], self.vocabulary_size)

    def compile(self, optimizer: Any = "adam", loss: Any = None, **kwargs: Any) -> None:
        if not hasattr(self, "token_loss"):  # Not before: constructing a model makes no variable.
            object.__setattr__(self, "token_loss", keras.metrics.Mean(name="loss"))
        super().compile(optimizer, TokenCrossEntropy() if loss is None else loss, **kwargs)
        if replica_count() > 1:
            check_distributable(self)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras skips this for any model that has its own `compile`."""
        self.compile(**keras.saving.deserialize_keras_object(config))
        if self.built and self.optimizer is not None:
            self.optimizer.build(self.trainable_variables)

    def compute_loss(
        self,
        x: Nest = None,
        y: Tensor = None,
        y_pred: Tensor = None,
        sample_weight: Tensor = None,
        training: bool = True,
    ) -> Tensor:
        set_keras_mask(y_pred, self.compute_mask(x))
        loss = super().compute_loss(x, x["target"], y_pred, sample_weight, training)
        if training and isinstance(self.loss, TokenCrossEntropy) and self.loss.consistency:
            if "continues" in x:
                raise InputError("consistency needs separate sentences, not running text")
            again = self(x, training=True)
            loss = (loss + super().compute_loss(x, x["target"], again, sample_weight)) / 2
            loss += self.loss.disagreement(x["target"], y_pred, again, sample_weight)
        self.token_loss.update_state(loss * replica_count(), token_count(x["target"]))
        return loss

    def compute_metrics(
        self, x: Nest, y: Tensor, y_pred: Tensor, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        set_keras_mask(y_pred, self.compute_mask(x))  # JAX loses it on the way here.
        logs = dict(super().compute_metrics(x, x["target"], y_pred, sample_weight))
        if replica_count() > 1 and self.distribute_strategy.extended._in_multi_worker_mode():
            return {name: ops.reshape(x, (1,)) for name, x in logs.items()}  # Keras needs an axis.
        return logs

    def _make_function(self, step_function: Any, *args: Any, **kwargs: Any) -> Any:
        function = super()._make_function(step_function, *args, **kwargs)
        special = self.jit_compile or self.run_eagerly or self.steps_per_execution != 1
        if COMPILES_PER_SHAPE or special or self._distribute_strategy is not None:
            return function
        return trace_once(step_function, function)

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Nest = None) -> None:
        """Under `tf.distribute` Keras would average the replicas' first batches, which are ids."""
        if iterator is not None and getattr(self, "_distribute_strategy", None) is not None:
            local = self.distribute_strategy.experimental_local_results
            iterator, data_batch = None, local(next(next(iter(iterator))[2]))[0]
        super()._maybe_symbolic_build(iterator=iterator, data_batch=data_batch)

    def compute_mask(self, inputs: Nest, mask: Nest = None) -> Tensor:
        """Keras's own losses and metrics leave padding out by this."""
        return ops.not_equal(inputs["target"], PAD)

    @property
    def metrics(self) -> list[keras.metrics.Metric]:
        # Keras weights each batch's loss by its sentences; ours is a mean over tokens.
        others = [metric for metric in super().metrics if metric.name != "loss"]
        return [self.token_loss, *others] if hasattr(self, "token_loss") else others

    def get_build_config(self) -> dict[str, Any] | None:
        return {"input_shape": None} if self.built else None

    def build_from_config(self, config: dict[str, Any]) -> None:
        self.build(None)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        if self.vocabulary is not None:
            config["vocabulary"] = base64.b64encode(self.vocabulary.proto).decode()
        return config | {"format_version": FORMAT_VERSION}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = dict(config)
        check_format(config.pop("format_version", None))
        if config.get("vocabulary") is not None:
            config["vocabulary"] = Vocabulary(base64.b64decode(config["vocabulary"]))
        return super().from_config(config)


def shift_right(ids: Tensor) -> Tensor:
    """The token before each token, with 0 before the first."""
    return ops.pad(ids, ((0, 0), (1, 0)))[:, :-1]
