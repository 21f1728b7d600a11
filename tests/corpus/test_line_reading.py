import bz2
import gzip
import io
import lzma
import os
import random

import pytest

from keras_nmt.corpus.lines import LONGEST_LINE, line_batches, read_lines
from keras_nmt.errors import InputError


class Trickle:
    """A pipe that delivers a few bytes at a time."""

    def __init__(self, content, rng):
        self.stream, self.rng = io.BytesIO(content), rng

    def read(self, size):
        return self.stream.read(self.rng.randint(1, 7))


def before_the_error(source, match, encoding=None):
    lines = []
    with pytest.raises(InputError, match=match):
        for batch in line_batches(source, encoding):
            lines += batch
    return lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32-be", "gb18030"])
def test_lines_survive_any_cut_of_the_stream(encoding):
    rng = random.Random(0)
    for _ in range(200):
        lines = [
            "".join(rng.choices("a ü語😀\r\u2028\x85\f\0\u0a0a", k=rng.randrange(6))).rstrip("\r")
            for _ in range(rng.randint(1, 6))
        ]
        end = rng.choice(["\n", "\r\n"])
        text = rng.choice(["", "\ufeff"]) + end.join(lines)
        text += end if not lines[-1] or rng.random() < 0.5 else ""
        batches = line_batches(Trickle(text.encode(encoding), rng), encoding)
        assert [line for batch in batches for line in batch] == lines


def test_the_lines_before_a_bad_byte_come_first():
    rng = random.Random(0)
    for count in range(30):
        content = "größer\n".encode() * count + b"gr\xc3" + rng.choice([b"", b"\nmore\n"])
        for stream in (Trickle(content, rng), io.BytesIO(content)):
            assert before_the_error(stream, f"line {count + 1}: not valid") == ["größer"] * count


def test_a_long_line_is_refused_before_it_is_read():
    stream = io.BytesIO(b"short\n" + b"a" * 20 * LONGEST_LINE)
    assert before_the_error(stream, "line 2: longer than") == ["short"]
    assert stream.tell() < 3 * LONGEST_LINE
    longest = b"a" * LONGEST_LINE
    stream = io.BytesIO(longest + b"\r\n" + longest + b"a\nmore\n")
    assert before_the_error(stream, "line 2: longer than") == [longest.decode()]


def test_a_pipe_is_not_waited_for():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as stream, os.fdopen(writing, "wb", 0) as writer:
        writer.write(b"one\ntwo\nthr")
        assert next(line_batches(stream)) == ["one", "two"]


@pytest.mark.parametrize("suffix, module", [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    path, packed = tmp_path / f"a.{suffix}", module.compress(b"line\n" * 25_000)
    path.write_bytes(packed)
    assert [len(batch) for batch in line_batches(path)] == [10_000, 10_000, 5000]
    for damaged in (packed[:-9], b"plain text\n"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=path.name):
            list(read_lines(path))


def test_wrong_encodings():
    before_the_error(io.BytesIO(b"a\n"), "no text encoding", "zip")
    before_the_error(io.BytesIO(b"ab\ncd\n"), "line 1: not valid utf-16", "utf-16")
