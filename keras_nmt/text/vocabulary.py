"""A SentencePiece unigram vocabulary: learned here, or from elsewhere."""

import io
import itertools
import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import sentencepiece

from keras_nmt.errors import InputError, check_count
from keras_nmt.text.characters import PLACEHOLDERS, WHITE_SPACE, normalize
from keras_nmt.text.sample import even_sample
from keras_nmt.text.special_ids import END, PAD, UNKNOWN
from keras_nmt.text.words import WORD

_RESERVED = 3 + len(PLACEHOLDERS) + 256
_BYTE_LOG_PROB = -20.0
_UNFIT = re.compile("[\0-\x1f\x85\u2028\u2029\ufffd]|<unk>")
_SAMPLE_BYTES = 20_000_000  # Enough to learn from, and it bounds time and memory.
_SMALLEST_AUTOMATIC, _LARGEST_AUTOMATIC, _SIZE_STEP = 500, 16_000, 250
#: Older vocabularies end in protobuf field 200: its key, its size, a list, the list's size, a mark.
_LIST_KEY, _LIST_MARK, _SIZE_BYTES = b"\xc2\x0c", b"words", 4


class Vocabulary:
    """Turns text into ids and back. Id 0 is padding, 1 ends a sentence and 2 is unknown.

    A vocabulary from `learn` loses no character: those without a piece become their UTF-8 bytes,
    digits are pieces of their own, and the only normalisation is that white space becomes one
    space. Any other keeps its own rules.

    Args:
        proto: A serialised SentencePiece unigram model. One that numbers its pieces otherwise is
            renumbered, so `.proto` may differ from it.
    """

    def __init__(self, proto: bytes) -> None:
        if not _was_learned_here(proto):
            # Imported late, as translating with our own models need not wait for protobuf.
            from keras_nmt.text.renumbering import renumbered

            proto = renumbered(proto).proto
        try:
            self._load(proto)
        except (RuntimeError, ValueError) as error:
            raise InputError("the vocabulary is damaged") from error

    @classmethod
    def as_stored(cls, proto: bytes) -> "Vocabulary":
        """The vocabulary of a stored model, whose ids stay as they are."""
        vocabulary = cls.__new__(cls)
        vocabulary._load(proto)
        return vocabulary

    def _load(self, proto: bytes) -> None:
        self.proto = _without_word_lists(proto)
        self.processor = sentencepiece.SentencePieceProcessor(model_proto=self.proto)

    @classmethod
    def learn(
        cls, text: Iterable[str] | Iterable[tuple[str, str]], size: int | None = None
    ) -> "Vocabulary":
        """Learns about `size` pieces: by default, as many as suit the amount of text.

        There are fewer where the text cannot fill them, and more where its alphabet needs them.
        """
        rows = ((row,) if isinstance(row, str) else row for row in text)
        kept, total_bytes = even_sample(rows, lambda row: len("".join(row).encode()), _SAMPLE_BYTES)
        sample = [side[:4096] for row in kept for side in map(normalize, row) if side]
        if not sample:
            raise InputError("there is no text to learn a vocabulary from")
        size = check_count("vocabulary_size", suitable_size(total_bytes) if size is None else size)
        alphabet = set(itertools.chain.from_iterable(sample))
        # However rare they are, names need these. A word with any other rare letter is a span.
        letters = "".join(sorted(alphabet.intersection(string.ascii_letters)))
        sentencepiece.set_min_log_level(2)
        normalizer = sentencepiece.SentencePieceNormalizer(
            norm_map=[(space, " ") for space in WHITE_SPACE if space != " "],
            add_dummy_prefix=True,
            escape_whitespaces=True,
            remove_extra_whitespaces=True,
        )
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*sample, *_whole_word_hints(sample, size)]),
            model_writer=proto,
            normalizer=normalizer,
            vocab_size=max(size, _RESERVED + 2 * len(alphabet)),
            hard_vocab_limit=False,
            character_coverage=0.99995,
            required_chars=letters,
            byte_fallback=True,
            split_digits=True,
            user_defined_symbols=list(PLACEHOLDERS),
            max_sentence_length=1 << 16,
            pad_id=PAD,
            eos_id=END,
            unk_id=UNKNOWN,
            bos_id=-1,
            num_threads=2,  # The pieces depend on it, so it is the same on every machine.
        )
        return cls(proto.getvalue())

    def __len__(self) -> int:
        return int(self.processor.get_piece_size())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.proto == other.proto

    def __hash__(self) -> int:
        return hash(self.proto)

    def has_ids_of(self, other: "Vocabulary | None") -> bool:
        """Whether each id is the same piece in both, however they split text."""
        return other is not None and self._names == other._names

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        """int32 `[batch, time]`: each sentence's ids, then `END`, then padding."""
        return pad([[*ids, END] for ids in self.pieces(sentences)])

    def pieces(self, sentences: Sequence[str]) -> list[list[int]]:
        """Each sentence's ids, without `END`."""
        if isinstance(sentences, str):
            raise InputError("expected a list of sentences, not one string")
        return [self.processor.encode(sentence) for sentence in sentences]

    def decode(self, ids: Iterable[Sequence[int] | np.ndarray]) -> list[str]:
        return [self.processor.decode(np.asarray(row, int).tolist()) for row in ids]

    def log_prob(self, word: str) -> float:
        """How likely the word's spelling is, from the frequencies of its pieces."""
        ids = self.processor.encode(word)
        total = sum(self.processor.get_score(index) or _BYTE_LOG_PROB for index in ids)
        if UNKNOWN in ids:  # One id stands for a whole run, which costs what its bytes would.
            runs = itertools.compress(
                self.processor.encode(word, out_type=str), np.equal(ids, UNKNOWN)
            )
            total += _BYTE_LOG_PROB * sum(len(run.encode()) - 1 for run in runs)
        return float(total)

    @cached_property
    def word_ids(self) -> list[int]:
        """The ids of the pieces that were learned from text, which alone have a score."""
        scored = np.flatnonzero(self.processor.get_score(list(range(len(self))))).tolist()
        return [index for index in scored if not self.processor.is_unused(index)]

    @cached_property
    def alphabet(self) -> frozenset[str]:
        """The characters that are neither unknown nor in need of byte pieces."""
        characters = set("".join(self._names[index] for index in self.word_ids))
        for index, name in enumerate(self._names):
            if len(name) == 1 and name not in PLACEHOLDERS and not self.processor.is_unused(index):
                characters.add(name)
        return frozenset(character.replace("\u2581", " ") for character in characters)

    @cached_property
    def has_placeholders(self) -> bool:
        """Whether it has the pieces that stand in for protected spans."""
        return UNKNOWN not in self.processor.piece_to_id(list(PLACEHOLDERS))

    @cached_property
    def has_capitals(self) -> bool:
        """False if it was learned from text in lower case."""
        return any(character.isupper() for character in self.alphabet)

    @cached_property
    def spellings(self) -> list[bytes]:
        """The bytes that each id stands for; empty for padding, end, unknown and control pieces."""
        spellings = [name.replace("\u2581", " ").encode() for name in self._names]
        for byte, index in enumerate(self.byte_ids):
            spellings[index] = bytes([byte])
        for index in self._silent_ids:
            spellings[index] = b""
        return spellings

    @cached_property
    def byte_ids(self) -> list[int]:
        """The id of each of the 256 bytes; empty if the vocabulary has no byte fallback."""
        ids = [self.processor.piece_to_id(f"<0x{byte:02X}>") for byte in range(256)]
        return ids if self.processor.is_byte(ids[0]) else []

    @cached_property
    def never_generated(self) -> list[int]:
        """Ids that no translation should hold: they spell nothing, junk or a control character."""
        ids = set(self._silent_ids) - {END}
        ids.update(
            index for byte, index in enumerate(self.byte_ids) if byte <= 0x20 or byte == 0x7F
        )
        ids.update(index for index, name in enumerate(self._names) if _UNFIT.search(name))
        return sorted(ids)

    @cached_property
    def _names(self) -> list[str]:
        return self.processor.id_to_piece(list(range(len(self))))

    @cached_property
    def _silent_ids(self) -> list[int]:
        return [
            PAD,
            END,
            UNKNOWN,
            *filter(self.processor.is_control, range(UNKNOWN + 1, len(self))),
        ]


def suitable_size(text_bytes: float) -> int:
    """How many pieces suit so much text: twice the root of its size."""
    rounded = _SIZE_STEP * round(2 * text_bytes**0.5 / _SIZE_STEP)
    return int(np.clip(rounded, _SMALLEST_AUTOMATIC, _LARGEST_AUTOMATIC))


def pad(rows: Sequence[Sequence[int]], multiple: int = 1) -> np.ndarray:
    """int32 `[rows, width]`, padded on the right to a multiple of `multiple` columns."""
    longest = max(1, max(map(len, rows), default=1))
    padded = np.zeros((len(rows), -(-longest // multiple) * multiple), np.int32)
    for row, ids in zip(padded, rows, strict=True):
        row[: len(ids)] = ids
    return padded


def _whole_word_hints(sample: list[str], size: int) -> list[str]:
    """A second spelling of each common word, with a full stop.

    SentencePiece takes its candidates from what distinct words share, so without this a word that
    begins no other never becomes a piece, however common it is.
    """
    counts = Counter(itertools.chain.from_iterable(map(str.split, sample)))
    words = (WORD.match(word) for word, count in counts.most_common(2 * size) if count > 2)
    return [f"{word[0]} {word[0]}." for word in words if word]


def _was_learned_here(proto: bytes) -> bool:
    """Whether it has the ids and the normaliser that `learn` gives."""
    if not isinstance(proto, bytes) or PLACEHOLDERS[0].encode() not in proto:
        return False
    try:
        processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
    except (RuntimeError, ValueError):
        return False
    ids = [processor.pad_id(), processor.eos_id(), processor.unk_id()]
    ids += processor.piece_to_id(list(PLACEHOLDERS))
    # The normaliser comes last, so a file that was cut short lacks it.
    return ids == list(range(len(ids))) and processor.normalize("a\tb") == "\u2581a\u2581b"


def _without_word_lists(proto: bytes) -> bytes:
    """Older vocabularies hold checksums of their corpus's words, which could confirm a secret."""
    while proto.endswith(_LIST_MARK):
        list_end = len(proto) - len(_LIST_MARK) - _SIZE_BYTES
        list_size = int.from_bytes(proto[list_end : list_end + _SIZE_BYTES])
        field_start = list_end - list_size - _SIZE_BYTES - len(_LIST_KEY)
        if field_start < 0 or not proto.startswith(_LIST_KEY, field_start):
            break
        proto = proto[:field_start]
    return proto
