"""Starting up

Each run is a fresh process, with its bytecode cached. A server counts as started when it
prints its address.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

from .harness import Row, timed, versus


def python(cache: str, *words: str) -> list[str]:
    """A command that caches its bytecode in `cache`, whatever the environment says."""
    return [sys.executable, "-E", "-X", f"pycache_prefix={cache}", *words]


def import_time(cache: str, statement: str) -> float:
    run = partial(subprocess.run, python(cache, "-c", statement), check=True)
    run()
    return timed(run, budget=1)[0]


def server_time(cache: str, *command: str) -> float:
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        with subprocess.Popen(
            python(cache, "-m", *command, folder, "--no-browser", "--allow-root"),
            env=os.environ | {"JUPYTER_RUNTIME_DIR": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as server:
            try:
                said = b""
                while b"is running at" not in said:
                    line = server.stdout.readline() if server.stdout else b""
                    assert line, f"{command} stopped without serving:\n{said.decode()}"
                    said += line
                return time.perf_counter() - start
            finally:
                server.kill()


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as cache:
        for ours, theirs in [
            ("from hyptest import Problem", "import scipy.stats"),
            (
                "import hyptest.demos, hyptest.exercises",
                "import scipy.stats, matplotlib.pyplot, ipywidgets",
            ),
        ]:
            times = import_time(cache, ours), import_time(cache, theirs)
            yield versus(f"`{ours}`", times[0], f"`{theirs}`", times[1])
        start, lab = (
            median(server_time(cache, *command) for _ in range(3))
            for command in (["hyptest", "start"], ["jupyterlab"])
        )
        yield versus("`hyptest start`, in a new folder", start, "`jupyter lab`", lab)
