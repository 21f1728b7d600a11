"""The settings that make training fast on the machine at hand, and what to say of it."""

import ctypes
import logging
import os
import platform
import shutil
import subprocess

from keras_nmt.backend import COMPILES_PER_SHAPE, ON_JAX
from keras_nmt.backend.devices import BACKEND_NAME, gpus, suggest_threads
from keras_nmt.runtime.cores import core_count

_log = logging.getLogger(__name__)

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MMAP_BYTES, _TRIM_BYTES = 1 << 25, 1 << 30
_AMPERE = 8  # Its major compute capability.
_BUCKETS = 8
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1100, 8192
#: Of both sides' text, for the default preset. A core's is measured, and a GPU's is a guess.
_CORE_BYTES_PER_MINUTE, _GPU_BYTES_PER_MINUTE = 0.7e6, 100e6
_DRIVER_SECONDS = 10
_CUDA_INSTALL = 'pip install "jax[cuda13]"' if ON_JAX else 'pip install ".[gpu]"'


def tune_process() -> None:
    """Sets the whole process's allocator and threads for training on the CPU.

    Call it before TensorFlow first computes; later, its threads and allocator stay. A number of
    threads that is already set, in TensorFlow or in the environment, is kept.
    """
    # Aligned tensors fragment malloc's heap, until it takes a tenth of a long run's time.
    os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
    if platform.libc_ver()[0] == "glibc":
        # Otherwise every update hands its large tensors back to the kernel and faults them in anew.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _MMAP_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _TRIM_BYTES)
    # A recurrence's operators are small: running two at once beats splitting each in two.
    suggest_threads(max(1, core_count() // 2))


def default_buckets() -> int | None:
    """XLA compiles once for each shape. JAX always uses it, and TensorFlow for a single GPU."""
    return _BUCKETS if COMPILES_PER_SHAPE or len(gpus()) == 1 else None


def default_precision() -> str:
    """bfloat16 where every GPU has it, from Ampere on. It needs no loss scaling."""
    oldest = min((each.generation for each in gpus()), default=0)
    return "mixed_bfloat16" if oldest >= _AMPERE else "float32"


def most_batch_tokens() -> int:
    return _GPU_BATCH_TOKENS * len(gpus()) or _CPU_BATCH_TOKENS


def bytes_per_minute() -> float:
    """Roughly how much text a run gets through. It times nothing, so a run can be repeated."""
    return _GPU_BYTES_PER_MINUTE * len(gpus()) or _CORE_BYTES_PER_MINUTE * core_count()


def report(devices: int, precision: str) -> None:
    """Logs where a run trains, and what keeps it from being faster."""
    usable = gpus()
    name = usable[0].name if usable else f"the CPU ({core_count()} cores)"
    where = name if devices == 1 else f"{devices} devices, {name},"
    _log.info(f"training on {where} with {BACKEND_NAME}, in {precision}")
    if len(usable) > 1 and not ON_JAX:
        _log.warning("on several GPUs TensorFlow trains without XLA; KERAS_BACKEND=jax keeps it")
    installed = [] if usable else _installed_gpus()
    if installed:
        _log.warning(
            f"this machine has a GPU ({installed[0]}) that {BACKEND_NAME} cannot use: it is "
            f"hidden, as by CUDA_VISIBLE_DEVICES, or CUDA's libraries are missing ({_CUDA_INSTALL})"
        )


def _installed_gpus() -> list[str]:
    """The names that NVIDIA's driver gives, which need none of CUDA's libraries."""
    program = shutil.which("nvidia-smi")
    if program is None:
        return []
    command = [program, "--query-gpu=name", "--format=csv,noheader"]
    try:
        return subprocess.check_output(command, text=True, timeout=_DRIVER_SECONDS).splitlines()
    except (OSError, subprocess.SubprocessError):
        return []
