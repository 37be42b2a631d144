"""Where jobs run: on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import active_children

from ocrmypdf_textsr.tools.files import UsageError, cause_of


@dataclass(frozen=True)
class Workers:
    executor: Executor
    cores: Callable[[], int]
    """Asked again and again, since a cluster grows and shrinks."""
    queued: int
    """Jobs in flight for each core."""


@contextmanager
def local(cores: int) -> Iterator[Workers]:
    """Each thread only watches over a job's process."""
    with ThreadPoolExecutor(cores) as executor:
        try:
            yield Workers(executor, lambda: cores, 1)
        finally:
            for child in active_children():
                child.kill()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("--scheduler needs: pip install '.[cluster]', in a clone") from error
    try:
        client = Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {address}: {cause_of(error)}") from error
    with client:
        yield Workers(
            client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values())), 2
        )
