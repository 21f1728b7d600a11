"""The training folder: which run it holds, and who may write to it."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock

from keras_nmt.errors import InputError
from keras_nmt.files import PathLike, remove_leftovers, staged
from keras_nmt.formats import FORMAT_VERSION, MODEL_FILE, check_format
from keras_nmt.training.settings import Settings


def fingerprint(pairs: Iterable[tuple[str, str]]) -> str:
    digest, count = hashlib.sha256(), 0
    for source, target in pairs:
        digest.update(f"{source}\n{target}\n".encode())
        count += 1
    return f"{count} pairs, sha256 {digest.hexdigest()[:16]}"


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.model = self.path / MODEL_FILE
        self.checkpoints = self.path / "checkpoints"
        self._record = self.path / "run.json"
        self._lock = filelock.FileLock(self.path / ".lock", blocking=False)

    def claim(self, identity: dict[str, Any], choices: dict[str, Any]) -> dict[str, Any]:
        """Locks the folder for the run `identity`, and returns that run's record.

        `choices` depend on the hardware; a run keeps those that it started with.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"another process is training in {self.path}") from None
        remove_leftovers(self.path)
        identity = json.loads(json.dumps(identity))
        if not (self.model.exists() or any(self.checkpoints.glob("checkpoint-*"))):
            self._write({"format_version": FORMAT_VERSION, "run": identity, **choices})
        record = self._read()
        stored = asdict(Settings()) | record["run"]  # A setting may be newer than the run.
        differences = [
            f"{key} was {stored[key]}, now {value}"
            for key, value in identity.items()
            if stored[key] != value
        ]
        if differences:
            raise InputError(
                f"{self.path} already holds another run ({'; '.join(differences)}); "
                "choose another folder"
            )
        return record

    def finish(self) -> None:
        self._write(self._read() | {"finished": True})
        shutil.rmtree(self.checkpoints)

    def release(self) -> None:
        self._lock.release()

    def _read(self) -> dict[str, Any]:
        if not self._record.exists():
            raise InputError(f"{self.path} already holds a trained model; choose another folder")
        try:
            record: dict[str, Any] = json.loads(self._record.read_bytes())
            check_format(record["format_version"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot read {self._record}: {error}") from None
        return record

    def _write(self, record: dict[str, Any]) -> None:
        with staged(self._record) as draft:
            draft.write_text(json.dumps(record, indent=2))
