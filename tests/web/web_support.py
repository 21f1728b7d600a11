"""What the tests of the page do to it, and give it."""

import json

from browser import settle

from keras_nmt.formats import TFLITE
from keras_nmt.runtime.lite_engine import sealed
from keras_nmt.runtime.loading import open_engine

#: Stands in for the model, and shows exactly which sentences the page sent.
ECHO = """onmessage = ({ data: { id, method, argument } }) => postMessage({
    id,
    result: method === "open"
        ? { source_bytes: 1024, source_pieces: 256 }
        : { text: `«${argument}»`, truncated: argument !== argument.normalize("NFC") },
});"""


def translate(page, text):
    page.fill("#source", text)
    settle(page)
    return page.text_content("#target")


def pick(page, content, name="chosen.tflite"):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})


def choose(page, content, name="chosen.tflite"):
    pick(page, content, name)
    settle(page)


def described_as(path, **changes):
    """The file's content with another description, which must fit in the room of the old one."""
    old = open_engine(path).description.to_json(TFLITE)
    changed = json.loads(old) | {"architecture": None} | changes
    new = json.dumps(changed, separators=(",", ":")).encode().ljust(len(old))
    content = path.read_bytes()[:-8]
    assert old in content and len(new) == len(old)
    return sealed(content.replace(old, new))
