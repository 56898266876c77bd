"""A bundle that ends whichever worker takes it up."""

import multiprocessing
import os
import signal
from pathlib import Path

from vac.batch import Verifier


class DeadlyVerifier(Verifier):
    def __call__(self, path):
        if Path(path).name == "deadly":
            assert multiprocessing.parent_process(), "this would end the test's own process"
            os.kill(os.getpid(), signal.SIGKILL)
        if Path(path).name == "faulty":
            raise ZeroDivisionError
        return super().__call__(path)
