"""Show a model's languages, architecture, size, beam, origin and licence.

examples:
  keras-nmt info en-de
  keras-nmt info en-de.tflite --json
"""

import argparse
import json
from dataclasses import asdict

from keras_nmt.runtime.loading import kind_of, open_engine, stored_bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model's folder or file, or an export")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    facts = {"kind": kind_of(options.model), "bytes": stored_bytes(options.model)}
    facts |= asdict(open_engine(options.model).description)
    if options.json:
        print(json.dumps(facts))
        return
    for name, value in facts.items():
        # A file from elsewhere must not drive the terminal.
        printable = "".join(filter(str.isprintable, _shown(value)))
        print(f"{name.replace('_', ' '):16} {printable}")


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else str(value or "not stated")
