"""The translation model that a preset and a nested description give."""

from collections.abc import Collection, Mapping
from typing import Any

from keras_nmt import layers
from keras_nmt.errors import InputError, check_choice
from keras_nmt.models.seq2seq import Seq2Seq
from keras_nmt.presets import BASE, PRESETS, SECTIONS, Sections
from keras_nmt.text.vocabulary import Vocabulary

_ENCODERS = {"bidirectional": layers.BidirectionalEncoder, "forward": layers.RecurrentStack}
_ATTENTIONS = {
    "additive": layers.BahdanauAttention,
    "dot": layers.DotAttention,
    "bilinear": layers.BilinearAttention,
    "none": None,
}


def from_preset(
    name: str, vocabulary: Vocabulary | int, changes: Sections | None = None, **options: Any
) -> Seq2Seq:
    """The translation model `name`, one of `PRESETS`, not yet built.

    Args:
        name: The preset.
        vocabulary: A `Vocabulary`, or just a number of ids.
        changes: Constructor arguments by section: "model", "encoder", "attention", "decoder".
            `kind` chooses the encoder's and the attention's class.
        **options: Passed to `Seq2Seq`.
    """
    preset, changes = PRESETS[check_choice("preset", name, PRESETS)], changes or {}
    check_keys("section", changes, SECTIONS)
    parts = {key: {**BASE[key], **preset.get(key, {}), **changes.get(key, {})} for key in SECTIONS}

    def make(section: str, cls: Any, **given: Any) -> Any:
        known = set(cls.argument_names()) - given.keys() if cls else set()
        check_keys(f"key in [{section}]", parts[section], known)
        try:
            return cls and cls(**parts[section], **given)
        except InputError as error:
            raise InputError(f"[{section}] {error}") from None

    def kind(section: str, classes: Mapping[str, Any]) -> Any:
        return classes[check_choice(f"[{section}] kind", parts[section].pop("kind"), classes)]

    attention = kind("attention", _ATTENTIONS)
    if attention and "units" in attention.argument_names():
        parts["attention"].setdefault("units", parts["decoder"]["units"])
    known = isinstance(vocabulary, Vocabulary)
    model: Seq2Seq = make(
        "model",
        Seq2Seq,
        encoder=make("encoder", kind("encoder", _ENCODERS)),
        decoder=make(
            "decoder", layers.DeepTransitionDecoder, attention=make("attention", attention)
        ),
        vocabulary=vocabulary if known else None,
        vocabulary_size=None if known else vocabulary,
        **{"source_language": None, "target_language": None, **options},
    )
    return model


def check_keys(what: str, given: Collection[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"unknown {what}: {key} (known: {', '.join(sorted(known)) or 'none'})")
