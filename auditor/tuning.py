"""What each of our processes sets before it loads its libraries."""

import gc
import os


def tune_process() -> None:
    # Imports, batches and jobs make many objects that live until they end, so looking for garbage there is wasted.
    gc.set_threshold(20_000)
    # Our matrices are small, so numpy's further threads would only spin between products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
