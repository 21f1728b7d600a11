import gzip
import json
import shutil
import signal
import subprocess
import sys

import keras
import pytest
from support import python

from keras_nmt import models
from keras_nmt.demo.phrasebook import phrasebook


@pytest.fixture
def files(tmp_path):
    pairs = phrasebook()[:200]
    (tmp_path / "a.en").write_text("".join(f"{pair.source}\n" for pair in pairs))
    text = "".join(f"{pair.target}\n" for pair in pairs)
    (tmp_path / "a.de.gz").write_bytes(gzip.compress(text.encode()))
    return tmp_path / "a.en", tmp_path / "a.de.gz"


def assert_one_line(result, *causes):
    status, out, errors = result
    assert status != 0
    assert (out, errors.count("\n")) == ("", 1), errors
    assert all(cause in errors for cause in causes), errors


def test_train_stops_when_its_minutes_are_up_and_is_quiet(files, tmp_path):
    # On any machine the time is up before the first batch ends.
    arguments = ["--data", *files, "--out", tmp_path / "run", "--preset", "tiny", "--minutes", 1e-9]
    done = python("-m", "keras_nmt", "train", *arguments, "--source-lang", "en", text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert all(text in done.stderr for text in ("190 pairs", "100%", "perplexity", "BLEU"))
    assert "made only one update" in done.stderr
    assert "oneDNN" not in done.stderr and "WARNING" not in done.stderr
    assert models.load(tmp_path / "run").source_language == "en"
    assert (tmp_path / "run" / "history.csv").read_text().splitlines()[-1].startswith("1,1,")


def test_evaluate_prints_json(cli, int8_file, files):
    status, out, _ = cli("evaluate", int8_file, "--data", *files, "--tokenize", "none", "--json")
    scores = json.loads(out)
    assert status == 0 and scores["bleu"] > 90 and scores["chrf"] > 90
    assert "tok:none" in scores["signature"]


def test_translate_gives_a_line_for_each_line(cli, folder, tmp_path):
    source = "\ufeffWhere is the park?\r\n\nWhere\u2028is\x85the\rhotel?\n" + "the bag " * 400
    (tmp_path / "in").write_bytes(source.encode())
    assert (
        cli("translate", folder, "--input", tmp_path / "in", "--output", tmp_path / "out")[0] == 0
    )
    lines = (tmp_path / "out").read_text().split("\n")
    assert lines[:3] == ["Wo ist der Park?", "", "Wo ist das Hotel?"]
    assert len(lines) == 5 and lines[3]


@pytest.mark.parametrize(
    "content, causes",
    [
        (None, ["bad.de", "No such file"]),
        (b"", ["bad.de", "empty"]),
        (b"eins\nzwei\n", ["200 lines", "bad.de has 2 lines"]),
        (b"eins\ngr\xf6\xdfer\n", ["bad.de, line 2", "UTF-8"]),
    ],
)
def test_a_bad_corpus_gets_one_line(cli, files, tmp_path, content, causes):
    if content is not None:
        (tmp_path / "bad.de").write_bytes(content)
    result = cli("train", "--data", files[0], tmp_path / "bad.de", "--out", tmp_path / "run")
    assert_one_line(result, *causes)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["model.keras", "model.tflite", "saved_model.pb"])
@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_model_gets_one_line(cli, folder, saved_model, files, tmp_path, name, damage):
    copy = shutil.copytree(saved_model if name.endswith("pb") else folder, tmp_path / "copy")
    victim = copy / name
    if (name, damage) == ("saved_model.pb", "flipped"):
        victim = next(copy.glob("variables/*.data*"))
    content = bytearray(victim.read_bytes())
    content[len(content) // 2] ^= 1
    victim.write_bytes(content[: len(content) // 2] if damage == "cut" else content)
    model = copy if name.endswith("pb") else victim
    status, out, errors = cli("translate", model, "--input", files[0])
    assert_one_line((status, out, errors[errors.index("keras-nmt:") :]), "damaged", str(model))


def test_a_failure_leaves_the_old_output_and_keeps_what_was_done(cli, int8_file, tmp_path):
    (tmp_path / "in").write_bytes(b"\n" * 3000 + b"\xff\n")
    (tmp_path / "out").write_text("old")
    result = cli("translate", int8_file, "--input", tmp_path / "in", "--output", tmp_path / "out")
    assert_one_line(result, "line 3001")
    assert (tmp_path / "out").read_text() == "old"
    assert (tmp_path / "out.partial").read_text() == "\n" * 3000
    assert len(list(tmp_path.iterdir())) == 3


def test_other_mistakes_get_one_line(cli, folder, int8_file, files, tmp_path):
    train = ["train", "--data", *files, "--out"]
    assert_one_line(cli(*train, tmp_path / "run", "--preset", "huge"), "preset", "huge")
    assert_one_line(cli(*train, tmp_path / "run", "--epochs", 0), "epochs")
    assert_one_line(cli(*train, folder), "already holds")
    assert_one_line(cli("translate", tmp_path / "nothing"), "no such file")
    assert_one_line(cli("export", int8_file, "--tflite", "x.tflite"), "needs the Keras model")
    assert_one_line(cli("export", folder), "--tflite")
    assert_one_line(cli("demo", "--out", tmp_path), "other files")
    assert_one_line(cli("translate"), "MODEL")


def test_help_loads_neither_tensorflow_nor_keras():
    imports = python("-X", "importtime", "-m", "keras_nmt", "--help", text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "keras_nmt.cli.main" in loaded and not loaded & {"tensorflow", "keras"}


def test_lines_before_a_bad_one_are_kept(cli, int8_file, tmp_path):
    (tmp_path / "in").write_bytes(b"Where is the park?\n" + b"a" * 1_000_001)
    status, out, errors = cli("translate", int8_file, "--input", tmp_path / "in")
    assert (status, out) == (1, "Wo ist der Park?\n") and "line 2" in errors


def test_a_pipe_is_answered_line_by_line_and_ends_quietly(int8_file):
    def start():
        command, pipe = [sys.executable, "-m", "keras_nmt", "translate", int8_file], subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
        for _ in range(2):
            process.stdin.write(b"Where is the park?\n")
            assert process.stdout.readline() == b"Wo ist der Park?\n"
        return process

    with start() as closed:
        closed.stdout.close()
        closed.stdin.write(b"Where is the hotel?\n")
        assert (closed.wait(60), closed.stderr.read()) == (141, b"")
    with start() as interrupted:
        interrupted.send_signal(signal.SIGINT)
        assert (interrupted.wait(60), interrupted.stderr.read()) == (
            130,
            b"keras-nmt: interrupted\n",
        )


@pytest.mark.parametrize("runtime", ["folder", "int8_file", "saved_model"])
def test_real_text_on_every_runtime(cli, runtime, request, tmp_path):
    (tmp_path / "terms.tsv").write_text("bag\tRucksack\n")
    lines = ["<p>Where is the park? WHERE IS THE HOTEL?</p>", " \f", "Where is my bag, a@b.org?"]
    (tmp_path / "in").write_text("\n".join(lines))
    options = ["--input", tmp_path / "in", "--glossary", tmp_path / "terms.tsv"]
    found = cli("translate", request.getfixturevalue(runtime), *options)[1].split("\n")
    assert found[:2] == ["<p>Wo ist der Park? WO IST DAS HOTEL?</p>", " \f"] and len(found) == 4
    assert found[2].count("Rucksack") == found[2].count("a@b.org") == 1


def test_a_model_file_runs_no_code(cli, tmp_path):
    trace = str(tmp_path / "ran")
    layer = keras.layers.Lambda(lambda x: (__import__("pathlib").Path(trace).touch(), x)[1])
    hostile = keras.Sequential([keras.Input((1,)), layer])
    hostile.save(tmp_path / "model.keras")
    (tmp_path / "ran").unlink()
    assert_one_line(cli("translate", tmp_path), "cannot load")
    assert not (tmp_path / "ran").exists()


def test_settings_leave_tensorflow_free_to_be_configured():
    script = """
import tensorflow as tf
from keras_nmt.training import Settings
Settings("bideep")
tf.config.threading.set_intra_op_parallelism_threads(3)
"""
    assert python("-c", script).returncode == 0
