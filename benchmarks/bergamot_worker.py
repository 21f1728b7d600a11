"""Translates standard input with Bergamot, in an environment of its own.

BERGAMOT_PYTHON benchmarks/bergamot_worker.py MODEL SOURCE_VOCABULARY TARGET_VOCABULARY SHORTLIST
    [SETTINGS_AS_JSON]
"""

import importlib.util
import json
import sys
import sysconfig
import tempfile
from pathlib import Path

#: Firefox's, but for the word alignments, which take time and which no comparison reads.
SETTINGS = {
    "beam-size": 1,
    "max-length-break": 128,
    "max-length-factor": 3.0,
    "mini-batch-words": 1024,
    "workspace": 128,
    "skip-cost": True,
    "gemm-precision": "int8shiftAlphaAll",
    "ssplit-mode": "sentence",
}


def load_engine():
    """Only the compiled part, as importing the package goes to the network."""
    folder = Path(sysconfig.get_path("platlib"), "bergamot")
    spec = importlib.util.spec_from_file_location("_bergamot", next(folder.glob("_bergamot*.so")))
    engine = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(engine)
    return engine


def absolute(path):
    return str(Path(path).absolute())


class Bergamot:
    def __init__(self, model, source_vocabulary, target_vocabulary, shortlist, settings, workers=1):
        # It would look for a relative path beside its configuration.
        files = {
            "models": [absolute(model)],
            "vocabs": [absolute(source_vocabulary), absolute(target_vocabulary)],
            "shortlist": [absolute(shortlist), False],
        }
        self.engine = load_engine()
        self.service = self.engine.Service(self.engine.ServiceConfig(numWorkers=workers))
        with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
            json.dump(files | SETTINGS | settings, file)
            file.flush()
            self.model = self.service.modelFromConfigPath(file.name)

    def translate(self, lines):
        texts, options = self.engine.VectorString(lines), self.engine.ResponseOptions()
        responses = self.service.translate(self.model, texts, options)
        return [responses[index].target.text for index in range(len(lines))]


if __name__ == "__main__":
    bergamot = Bergamot(*sys.argv[1:5], json.loads(sys.argv[5]) if sys.argv[5:] else {})
    # One at a time, as the sentences of a batch pool their shortlists.
    for line in sys.stdin.read().splitlines():
        print(*bergamot.translate([line]), flush=True)
