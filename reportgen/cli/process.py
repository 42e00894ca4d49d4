"""Settings for a process that exists to run one command. The Python interface leaves its caller's process alone."""

import atexit
import gc
import os

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def tune_for_a_command() -> None:
    """Must come before NumPy is imported."""
    # Our matrices are small. Idle BLAS threads would spin on the core that other work needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and findings make very many objects that stay in use, so frequent searches for garbage find none.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 2, 2)
    # Nor is there any point in the searches that the interpreter makes as it exits.
    atexit.register(gc.freeze)
