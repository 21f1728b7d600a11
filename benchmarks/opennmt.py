"""OpenNMT-py's attention GRU, run in its own environment: its speed, and its translations.

`python` is that environment's interpreter. It runs this file too, for `_train_to_schedule`.
"""

import io
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import NamedTuple

#: Holds both sides' libraries to the same instructions. Set it before either is imported.
AVX2_ONLY = {
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",  # torch's matrix products, on Intel's processors only.
    "ATEN_CPU_CAPABILITY": "avx2",  # torch's own operators.
    "ONEDNN_MAX_CPU_ISA": "AVX2",  # oneDNN, in both. Eigen's instructions are fixed in the build.
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",  # JAX, and what TensorFlow compiles.
}
WARM_UP, GPU_WARM_UP = 10, 40
BEAM = 4

_ENVIRONMENT = {
    "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",
    # What we do for ourselves: keep large tensors' memory from one update to the next.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}
_GPU_WORKERS = 4
_ON_GPU = {
    "world_size": 1,
    "gpu_ranks": [0],
    "model_dtype": "fp16",
    "batch_size_multiple": 8,
    "num_workers": _GPU_WORKERS,
}
_POOL = 32768  # It sorts so many sentences at a time into batches.
_BATCH_TOLERANCE = 0.15
_VOCABULARY_SAMPLE = 200_000
_REPORT_EVERY = 100
_RISING, _FALLING = 0.05, 0.5  # The shares of a run, at its start and at its end.
_MOST_LENGTH_RATIO = 2.5  # Its default of 1.25 cuts good translations short.
_REPORT = re.compile(r"bsz: *\d+/ *(\d+)/ *\d+; *\d+/ *(\d+) tok/s")


class Speed(NamedTuple):
    tokens_per_second: float
    parameters: int


class Choices(NamedTuple):
    """What is worth choosing on a validation set."""

    width: int = 256
    rate: float = 0.002
    dropout: float = 0.0
    batch_tokens: int = 1100
    vocabulary_size: int = 4000
    #: Its default. Its "mlp", which is Bahdanau's, projects the whole source anew at every step.
    attention: str = "general"


class Trained(NamedTuple):
    translations: list[str]
    parameters: int
    updates: int
    epochs: float


def speed(
    python, sentences, vocabulary_size, parameters, batch_tokens, steps, gpu=False, attention="mlp"
):
    """Real target tokens per second after warm-up, with about so many `parameters`.

    `sentences` are pairs of id lists without end marks. `batch_tokens` and the rate count one end
    mark for each target, and no padding.
    """
    choices = Choices(
        width=_width(parameters, vocabulary_size, attention),
        dropout=0.1,
        batch_tokens=batch_tokens,
        vocabulary_size=vocabulary_size,
        attention=attention,
    )
    warm_up = GPU_WARM_UP if gpu else WARM_UP
    updates = warm_up * (1 + math.ceil(steps / warm_up))
    with tempfile.TemporaryDirectory() as folder:
        options = _prepare(folder, sentences, choices, gpu) | {"report_every": warm_up}
        log = _train(python, folder, options, updates=updates)
    reports = [(int(tokens), int(rate)) for tokens, rate in _REPORT.findall(log)][1:]
    got = mean(tokens for tokens, _ in reports)
    if abs(got / batch_tokens - 1) > _BATCH_TOLERANCE:
        print(f"OpenNMT-py got {got:,.0f} tokens an update, not {batch_tokens:,}", file=sys.stderr)
    return Speed(got / mean(tokens / rate for tokens, rate in reports), _parameters(log))


def train_and_translate(python, pairs, sources, choices, folder, minutes, updates=None, gpu=False):
    """Trains on `pairs` of raw text, for `updates` or else `minutes`, and translates `sources`.

    Only updates are on the clock, not learning the pieces. The logs stay in `folder`.
    """
    Path(folder).mkdir(parents=True)
    pieces = _learn_pieces(pairs, choices.vocabulary_size)
    sides = (pieces.encode(list(side)) for side in zip(*pairs, strict=True))
    sentences = list(zip(*sides, strict=True))
    options = _prepare(folder, sentences, choices._replace(vocabulary_size=len(pieces)), gpu)
    log = _train(python, folder, options, updates, minutes)
    done = json.loads(Path(folder, "done.json").read_text())
    model = f"model_step_{done['updates']}.pt"
    translations = pieces.decode(_translate(python, folder, model, pieces.encode(sources), gpu))
    return Trained(translations, _parameters(log), done["updates"], done["pairs"] / len(pairs))


def _width(parameters, vocabulary_size, attention):
    """The model is one table of embeddings, and so many square matrices."""
    squares = 17.5 if attention == "mlp" else 16.5
    root = math.sqrt(vocabulary_size**2 + 4 * squares * parameters)
    return 16 * round((root - vocabulary_size) / (2 * squares) / 16)


def _learn_pieces(pairs, size):
    import sentencepiece  # The peer's environment need not have it.

    text = [side for pair in pairs for side in pair]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(random.Random(1).sample(text, min(len(text), _VOCABULARY_SAMPLE))),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",  # Or else it could not write all that a reference has.
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def _prepare(folder, sentences, choices, gpu):
    """Writes the corpus, with ids for words, and returns the options that train on it."""
    sentences = [pair for pair in sentences if all(map(len, pair))]
    random.Random(1).shuffle(sentences)
    pool = sentences[:_POOL]
    if gpu and len(sentences) < _GPU_WORKERS * _POOL:
        # Workers take lines in turn. With less than a pool each, their batches would be ragged.
        sentences = [pair for pair in sentences for _ in range(_GPU_WORKERS)]
    _write_ids(Path(folder, "sources"), (source for source, _ in sentences))
    _write_ids(Path(folder, "targets"), (target for _, target in sentences))
    _write_ids(Path(folder, "vocabulary"), ([n, 1] for n in range(choices.vocabulary_size)))
    return {
        "data": {"corpus": {"path_src": "sources", "path_tgt": "targets"}},
        "src_vocab": "vocabulary",
        "src_vocab_size": choices.vocabulary_size,
        "share_vocab": True,
        "save_model": "model",
        "save_checkpoint_steps": 0,  # Only at the end.
        "seed": 1,
        "encoder_type": "brnn",
        "decoder_type": "rnn",
        "rnn_type": "GRU",
        "layers": 1,
        "global_attention": choices.attention,
        "hidden_size": choices.width,
        "word_vec_size": choices.width,
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "dropout": [choices.dropout],
        "label_smoothing": 0.1,
        "optim": "adam",
        "adam_beta2": 0.98,
        "learning_rate": choices.rate,
        "max_grad_norm": 1,
        "normalization": "tokens",
        "batch_type": "tokens",
        "batch_size": _batch_size(pool, choices.batch_tokens),
        "bucket_size": len(pool),
        "num_workers": 0,
        "report_every": _REPORT_EVERY,
    } | (_ON_GPU if gpu else {})


def _batch_size(pool, batch_tokens):
    """Its budget counts the longer side with padding, so we try its batching on the lengths."""
    lengths = sorted((len(source), len(target) + 2) for source, target in pool)
    wanted = sum(target - 1 for _, target in lengths) / batch_tokens
    budget = batch_tokens
    for _ in range(4):
        batches = rows = longest = 0
        for length in map(max, lengths):
            if (rows + 1) * max(longest, length) > budget:
                batches, rows, longest = batches + 1, 0, 0
            rows, longest = rows + 1, max(longest, length)
        budget *= (batches + rows * longest / budget) / wanted
    return round(budget)


def _train(python, folder, options, updates=None, minutes=None):
    # Without a limit of its own, it trains until `_train_to_schedule` gives it no more batches.
    Path(folder, "options.yaml").write_text(json.dumps(options | {"train_steps": 0}))
    length = json.dumps({"updates": updates, "minutes": minutes})
    return _run(python, ["-P", Path(__file__).resolve(), length], Path(folder, "train.log"))


def _translate(python, folder, model, sources, gpu):
    _write_ids(Path(folder, "input"), sources)
    arguments = (
        f"-m onmt.bin.translate -model {model} -src input -output output -beam_size {BEAM} "
        f"-ban_unk_token -max_length_ratio {_MOST_LENGTH_RATIO} -gpu {0 if gpu else -1} "
        f"-batch_size {256 if gpu else 32}"
    )
    _run(python, arguments.split(), Path(folder, "translate.log"))
    lines = Path(folder, "output").read_text().splitlines()
    return [[int(word) for word in line.split() if word.isdigit()] for line in lines]


def _run(python, arguments, log):
    """Runs in the folder of `log`, and returns what was printed."""
    python = Path(python).absolute() if os.sep in str(python) else python
    environment = _ENVIRONMENT | dict(os.environ)
    with log.open("w") as file:
        command = [python, *arguments]
        done = subprocess.run(command, cwd=log.parent, env=environment, stdout=file, stderr=file)
    if done.returncode:
        raise SystemExit(f"OpenNMT-py failed:\n{log.read_text()[-3000:]}")
    return log.read_text()


def _write_ids(path, rows):
    path.write_text("".join(" ".join(map(str, ids)) + "\n" for ids in rows))


def _parameters(log):
    return int(re.search(r"number of parameters: (\d+)", log)[1])


def _train_to_schedule(updates, minutes):
    """Its own training command, with what it lacks: a clock, and a rate that falls to zero."""
    from onmt.bin.train import main
    from onmt.trainer import Trainer

    all_batches = Trainer._accum_batches

    def scheduled_batches(trainer, iterator):
        done, began = {"updates": 0, "pairs": 0}, None
        peak = trainer.optim._learning_rate
        for batches, normalization in all_batches(trainer, iterator):
            began = began or time.monotonic()
            seconds = time.monotonic() - began
            progress = (done["updates"] + 0.5) / updates if updates else seconds / (60 * minutes)
            if progress >= 1:
                break
            share = min(progress / _RISING, 1, (1 - progress) / _FALLING)
            trainer.optim._learning_rate = peak * share
            yield batches, normalization
            done["updates"] += 1
            done["pairs"] += sum(len(batch["srclen"]) for batch in batches)
        Path("done.json").write_text(json.dumps(done))

    Trainer._accum_batches = scheduled_batches
    sys.argv[1:] = ["-config", "options.yaml"]
    main()


if __name__ == "__main__":
    _train_to_schedule(**json.loads(sys.argv[1]))
