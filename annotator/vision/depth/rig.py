"""A colour and a depth camera, and where a depth picture's surface lies under the colour picture."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats

Depth = NDArray[np.uint16]

RAY_SPACING_PX = 8
PATCH_REACH = 2
# Cells that are a little wider than a depth pixel leave no cracks between them.
CELL_PIXELS = 1.3
# A surface that is steeper than 70° to the camera cannot be told from an edge.
STEEPEST = 2.75
NOISE_MM = 4
# Further than this from the face's median, a point has slipped onto the wall behind.
FACE_DEPTH_MM = 150


def ray_grid(size: tuple[int, int], ray_at: Callable[[int, int], tuple[float, float]]) -> Floats:
    """x/z and y/z of every eighth pixel's line of sight, which holds any lens model."""
    xs, ys = (range(0, side + RAY_SPACING_PX, RAY_SPACING_PX) for side in size)
    return np.array([[ray_at(x, y) for x in xs] for y in ys])


def rays_at(grid: Floats, pixels: Floats) -> Floats:
    """pixels: (..., 2) inside the picture."""
    cell, share = np.divmod(pixels / RAY_SPACING_PX, 1)
    x, y, right, down = cell[..., 0].astype(int), cell[..., 1].astype(int), share[..., :1], share[..., 1:]
    above, below = (grid[row, x] * (1 - right) + grid[row, x + 1] * right for row in (y, y + 1))
    return above * (1 - down) + below * down


def _all_pixels(width: int, height: int) -> Floats:
    return np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(np.float64)


@dataclass(frozen=True)
class Rig:
    colour_size: tuple[int, int]
    colour_rays: Floats
    depth_rays: Floats
    rotation: Floats
    """From the depth camera to the colour camera, as is the translation."""
    translation_mm: Floats
    unit_mm: float


class Surface:
    """One depth picture, in the colour camera's coordinates: x to the right, y down and z away, in mm."""

    def __init__(self, rig: Rig, depth: Depth) -> None:
        self._rig = rig
        rays = rays_at(rig.depth_rays, _all_pixels(*depth.shape[::-1]))
        z = np.where(depth > 0, depth * rig.unit_mm, np.nan)[..., None]
        self._cloud = np.dstack([rays * z, z]) @ rig.rotation.T + rig.translation_mm
        self._seen_along = self._cloud[..., :2] / self._cloud[..., 2:]
        self._pixel_angle = float(np.median(np.diff(rays[len(rays) // 2, :, 0])))

    def _along(self, ray: Floats) -> float:
        """How far the surface is on a line of sight; NaN at a hole or an edge."""
        reach, across = PATCH_REACH * self._pixel_angle, self._seen_along[..., 0]
        near = np.argwhere(abs(across - ray[0]) <= reach)
        offsets = np.linalg.norm(self._seen_along[*near.T] - ray, axis=1)
        if not len(near) or offsets.min() > self._pixel_angle:
            return np.nan
        row, column = near[np.argmin(offsets)] - PATCH_REACH
        side = 2 * PATCH_REACH + 1
        patch = self._cloud[max(row, 0) : row + side, max(column, 0) : column + side].reshape(-1, 3)
        # The two cameras see past an edge differently, so whatever else lies on this line counts too.
        z = np.append(patch[:, 2], self._cloud[*near[offsets <= reach].T, 2])
        if len(patch) < side**2 or not np.ptp(z) <= NOISE_MM + STEEPEST * 2 * reach * z.min():
            return np.nan
        u, v = ((patch[:, :2] / patch[:, 2:] - ray) / self._pixel_angle).T
        terms = np.column_stack([np.ones_like(u), u, v, u * u + v * v])
        return float(np.linalg.lstsq(terms, patch[:, 2])[0][0])

    def points_mm(self, pixels: Floats) -> Floats:
        """(points, 3) for one face's (points, 2) in the colour picture. What cannot be measured is NaN."""
        inside = ((pixels >= 0) & (pixels <= np.array(self._rig.colour_size) - 1)).all(axis=1)
        rays = rays_at(self._rig.colour_rays, pixels[inside])
        z = np.array([self._along(ray) for ray in rays])
        if np.isfinite(z).any():
            z[abs(z - np.nanmedian(z)) > FACE_DEPTH_MM] = np.nan
        points = np.full((len(pixels), 3), np.nan)
        points[inside] = np.column_stack([rays * z[:, None], z])
        return points

    def aligned(self) -> Depth:
        """As the colour camera would have seen it, in the recording's own units. 0 is missing."""
        wanted = rays_at(self._rig.colour_rays, _all_pixels(*self._rig.colour_size))
        corner, cell = wanted.min(axis=(0, 1)), CELL_PIXELS * self._pixel_angle
        lookup = np.rint((wanted - corner) / cell).astype(int)
        width, height = lookup.max(axis=(0, 1)) + 1
        known = np.isfinite(self._cloud[..., 2])
        places, z = (self._seen_along[known] - corner) / cell, self._cloud[known, 2] / self._rig.unit_mm
        nearest = np.full((height, width), np.inf)
        x, y = np.rint(places).astype(int).T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        np.minimum.at(nearest, (y[inside], x[inside]), z[inside])
        grid = np.where(nearest < 2**16, np.rint(nearest), 0).astype(np.uint16)
        return grid[lookup[..., 1], lookup[..., 0]]


def shaded(depth: Depth, box: tuple[float, float, float, float], unit_mm: float) -> NDArray[np.uint8]:
    """BGR for looking at: bright is near, over the depth of the face in the box, and black is missing."""
    left, top, right, bottom = (max(0, round(edge)) for edge in box)
    face = depth[top:bottom, left:right]
    middle = float(np.median(face[face > 0])) if face.any() else 0.0
    level = np.clip(128 - (depth - middle) * unit_mm * 255 / FACE_DEPTH_MM, 0, 255).astype(np.uint8)
    return np.where(depth[..., None] > 0, cv2.applyColorMap(level, cv2.COLORMAP_VIRIDIS), 0).astype(np.uint8)
