"""The progress bar, drawn by a second thread while the caller's is in the library."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from . import _core

_NO_BAR = nullcontext()


@contextmanager
def _bar(label: str) -> Iterator[None]:
    from tqdm.auto import tqdm

    progress = _core.thread_progress()
    finished = threading.Event()
    with tqdm(desc=label, total=1.0, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def draw() -> None:
            while not finished.wait(0.1):
                bar.n = progress.done
                bar.refresh()

        drawer = threading.Thread(target=draw)
        drawer.start()
        try:
            yield
        finally:
            finished.set()
            drawer.join()
        bar.n = 1.0


def progress_bar(label: str, shown: bool) -> AbstractContextManager[None]:
    """Follows the work that this thread does inside the block."""
    return _bar(label) if shown else _NO_BAR
