"""The eyebrow detector's input, from facegold's own track."""

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.features import SCHEME_NUMBERS, BrowFeatures, features_of_points
from annotator.vision.track import Track


def features_of_track(track: Track, times_s: NDArray[np.float64]) -> BrowFeatures:
    points = np.dstack([track.points[:, SCHEME_NUMBERS], track.depth[:, SCHEME_NUMBERS]])
    return features_of_points("mesh", times_s, points, track.furrows)
