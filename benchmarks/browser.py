"""Time a .tflite file in headless Chromium, one sentence at a time, text in to text out.

    npm ci --prefix export/web
    python benchmarks/browser.py model.tflite sentences.txt

The tests drive the page with the same functions.
"""

import argparse
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from keras_nmt.corpus import read_lines
from keras_nmt.runtime.loading import open_engine
from keras_nmt.text.characters import normalize

WEB = Path(__file__).resolve().parent.parent / "export" / "web"
_WARM_UP = 20  # Sentences; the browser optimises WebAssembly once it has run for a while.

_TRANSLATE = """async (sentences) => {
    const { Model } = await import("./model.js");
    const content = await (await fetch("model.tflite")).arrayBuffer();
    let began = performance.now();
    const model = await Model.open(content);
    const load = performance.now() - began;
    const rows = [];
    for (const sentence of sentences) {
        began = performance.now();
        const found = await model.translate(sentence);
        rows.push({ ...found, milliseconds: performance.now() - began });
    }
    model.close();
    return [load, rows];
}"""


def chromium() -> str | None:
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def missing() -> list[str]:
    """What must be installed before the page can be driven."""
    needs = {
        "Chromium (on PATH, or named by CHROMIUM)": chromium(),
        "Node.js": shutil.which("node"),
        "npm ci --prefix export/web": (WEB / "node_modules").is_dir(),
        'pip install ".[dev]"': importlib.util.find_spec("playwright"),
    }
    return [name for name, found in needs.items() if not found]


@contextmanager
def served(model: Path | None = None) -> Iterator[str]:
    """Builds and serves the page as `npm start` does, and yields its address."""
    with tempfile.TemporaryDirectory() as out:
        command = ["node", str(WEB / "build.js"), "--serve", "--port", "0", "--out", out]
        command += [str(model.resolve())] if model else []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                if not address:
                    raise RuntimeError("the page did not build")
                yield address
            finally:
                server.terminate()


@contextmanager
def launched() -> Iterator[Any]:
    """Yields Playwright's handle on a headless Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=chromium(), args=flags) as browser:
            yield browser


def settle(page: Any) -> None:
    """Waits until the page is neither loading nor translating."""
    page.wait_for_selector("[aria-busy=true]", state="detached", timeout=120_000)


def translate_each(page: Any, sentences: Sequence[str]) -> tuple[float, list[dict[str, Any]]]:
    """The milliseconds to load, and each sentence's outputs and milliseconds, without splitting."""
    load, rows = page.evaluate(_TRANSLATE, list(sentences))
    return load, rows


def measure(model: Path, sentences: list[str]) -> dict[str, Any]:
    warm_up = sentences[:_WARM_UP]
    engine = open_engine(model)
    with served(model) as address, launched() as browser:
        page = browser.new_page(service_workers="block")  # Its copying would disturb the timing.
        page.goto(address)
        settle(page)
        load, rows = translate_each(page, warm_up + sentences)
        version = browser.version
    first, rows = rows[0], rows[len(warm_up) :]
    times = [row["milliseconds"] for row in rows]

    engine.translate(warm_up)
    native, same = [], []
    for sentence, row in zip(sentences, rows, strict=True):
        began = time.perf_counter()
        (expected,) = engine.translate([sentence])
        native.append(1e3 * (time.perf_counter() - began))
        same.append(expected.text == row["text"])
    figures = {
        "load_ms": load,
        "first_sentence_ms": first["milliseconds"],
        "median_ms": np.median(times),
        "mean_ms": np.mean(times),
        "p95_ms": np.percentile(times, 95),
        "python_median_ms": np.median(native),
        "same_text_as_python": np.mean(same),
    }
    rounded = {name: round(float(value), 3) for name, value in figures.items()}
    return {"chromium": version, "sentences": len(rows), **rounded}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path, help="a .tflite file")
    parser.add_argument("sentences", type=Path, help="one sentence a line")
    parser.add_argument("--limit", type=int, metavar="N", help="use the first N sentences")
    options = parser.parse_args()
    if missing():
        sys.exit(f"needs: {'; '.join(missing())}")
    sentences = list(filter(None, map(normalize, read_lines(options.sentences))))[: options.limit]
    if not sentences:
        sys.exit(f"{options.sentences} has no sentence")
    print(json.dumps(measure(options.model, sentences), indent=2))


if __name__ == "__main__":
    main()
