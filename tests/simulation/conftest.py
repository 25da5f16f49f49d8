import math
from collections import Counter
from functools import partial

import pytest

from snakesladders.simulation import _simd
from snakesladders.simulation.kernels import KernelSimulator
from snakesladders.simulation.reference import play_side_by_side


def _reference_kernel(simulator):
    return partial(play_side_by_side, simulator.game, simulator.dice)


@pytest.fixture(scope="session")
def played_by():
    """A function that makes a call with every run played by the kernel that it names."""

    def call(kernel, run, *arguments, **options):
        with pytest.MonkeyPatch.context() as patch:
            if kernel == "numpy":
                patch.setattr(KernelSimulator, "_play", property(_reference_kernel))
            patch.setattr(_simd, "_scalar_rolls", Counter())
            patch.setattr(_simd, "_first_shapes", set())
            patch.setattr(_simd, "_SHAPES_AT_ONCE", 0)
            patch.setattr(_simd, "_ROLLS_TO_REPAY", 0 if kernel == "vector" else math.inf)
            if kernel != "scalar":
                patch.setattr(KernelSimulator, "_play_in_scalars", lambda *_: pytest.fail("scalar"))
            return run(*arguments, **options)

    return call
