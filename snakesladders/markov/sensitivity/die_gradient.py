"""The gradient of the mean turns in the weights of a die, by the adjoint method.

With ``v`` the expected moves from each state and ``m`` the mean turns, the derivative in the weight
of a face is ``sum v[x] (turns + m[next] - m[x])``, with the bracket averaged over the outcomes that
show that face. So one solve and one transposed solve serve every face.
"""

import numpy as np

from ..._util.array_types import Floats, Ints
from ...linalg.elimination import EPSILON
from ..chain import Chain
from ..positions.visits import moves_from
from .precise_means import PreciseMeans


def die_gradient(
    chain: Chain, start: int, faces: Ints, chances: Floats
) -> tuple[Floats, Floats, str]:
    """Each face's gradient, a bound on its error, and the method, for a game that must end.

    `faces` gives, for each move, an index into `chances`. A bound is relative to the gradient or
    to the mean, whichever is larger.
    """
    made, means = moves_from(chain, start), PreciseMeans.of(chain)
    states = np.flatnonzero(made.values)
    change, error = means.at(chain.targets[states]).minus(means.at(states[:, None]))
    change += chain.counts["turns"][states]
    given_face = chain.chances / chances[faces[states]]

    def by_face(values: Floats) -> Floats:
        flow = made.values[states, None] * given_face * values
        return np.asarray(np.bincount(faces[states].ravel(), flow.ravel(), len(chances)))

    gradient, size = by_face(change), by_face(abs(change))
    errors = by_face(error) + change.size * EPSILON * size
    if made.method == "iteration":  # Its bound is on the residual, which may lie in any state.
        largest = np.zeros(len(chain))
        largest[states] = abs(change).max(axis=1)
        errors += made.error_bound * np.nanmax(chain.total(largest).values)
    else:
        errors += made.error_bound * size
    return gradient, errors / np.maximum(abs(gradient), means.at(start).values), made.method
