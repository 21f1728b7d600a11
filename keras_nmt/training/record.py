"""`run.json`: what tells one training run from another, and what a run keeps when it resumes."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Self

from keras_nmt.formats import RUN, Record
from keras_nmt.presets import Sections
from keras_nmt.text.languages import standard
from keras_nmt.training.settings import Settings

_DATA, _VALIDATION_DATA, _MODEL = "the data", "the validation data", "the model"
_CHECKSUM_DIGITS = 16


@dataclass(frozen=True)
class RunRecord:
    data: str  # A `fingerprint`.
    validation_data: str | None
    #: The fields of `Settings`. They stay JSON, as another version's need not be valid here.
    settings: Record
    #: The `architecture_of` the user's own model.
    model: Record | None
    #: These two depend on the hardware; a run keeps those that it started with.
    buckets: int | None
    batch_tokens: int
    finished: bool = False
    #: How the run's model differs from today's preset. The settings come on top.
    architecture: Sections = field(default_factory=dict)

    @classmethod
    def from_stored(cls, stored: Record) -> Self:
        stored = RUN.upgraded(stored)
        run = dict(stored["run"])
        return cls(
            data=run.pop(_DATA),
            validation_data=run.pop(_VALIDATION_DATA),
            model=run.pop(_MODEL, None),
            settings=asdict(Settings()) | run,  # A setting may be newer than the run.
            buckets=stored["buckets"],
            batch_tokens=stored["batch_tokens"],
            finished=bool(stored.get("finished")),
            architecture=stored["architecture"],
        )

    def to_stored(self) -> Record:
        run = {_DATA: self.data, _VALIDATION_DATA: self.validation_data, **self.settings}
        if self.model is not None:
            run[_MODEL] = self.model
        choices = {"buckets": self.buckets, "batch_tokens": self.batch_tokens}
        state = {"finished": self.finished, "architecture": self.architecture}
        return RUN.stamped({"run": run, **choices, **state})

    @property
    def learns_vocabulary(self) -> bool:
        return self.model is None and self.settings["init_from"] is None

    def differences(self, wanted: "RunRecord") -> list[str]:
        """In words, what makes `wanted` another run than this one."""
        before, now = self._identity(), wanted._identity()
        return [
            f"{key} was {before[key]}, now {now[key]}"
            for key in now
            if key in before and _differ(key, before[key], now[key])
        ]

    def _identity(self) -> Record:
        """Only the keys that two records share are compared: a layer may gain an argument."""
        identity = {_DATA: self.data, _VALIDATION_DATA: self.validation_data, **self.settings}
        identity[_MODEL] = "made from the settings" if self.model is None else "your own"
        return identity | {f"{_MODEL}'s {key}": value for key, value in (self.model or {}).items()}


def is_run_record(stored: Record) -> bool:
    """Whether keras_nmt wrote this, in any version."""
    return "format_version" in stored and "sha256" in stored["run"][_DATA]


def fingerprint(pairs: Iterable[tuple[str, str]]) -> str:
    digest, count = hashlib.sha256(), 0
    for source, target in pairs:
        digest.update(f"{source}\n{target}\n".encode())
        count += 1
    return f"{count} pairs, sha256 {digest.hexdigest()[:_CHECKSUM_DIGITS]}"


def checksum(text: str) -> str:
    return f"sha256 {hashlib.sha256(text.encode()).hexdigest()[:_CHECKSUM_DIGITS]}"


def _differ(key: str, before: object, now: object) -> bool:
    if not key.endswith("_language"):
        return before != now
    # One that is not given may come from the starting model.
    return isinstance(before, str) and isinstance(now, str) and standard(before) != standard(now)
