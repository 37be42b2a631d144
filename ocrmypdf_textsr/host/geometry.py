"""Affine maps as 3x3 arrays acting on column vectors (x, y, 1)."""

import math

import numpy as np
from numpy.typing import NDArray

Affine = NDArray[np.float64]


def affine(a: float, b: float, c: float, d: float, e: float, f: float) -> Affine:
    """From the six numbers of a PDF matrix."""
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], float)


def pdf_matrix(matrix: Affine) -> list[float]:
    return [float(value) for value in matrix[:2].T.flat]


def scaling(x: float, y: float) -> Affine:
    return affine(x, 0, 0, y, 0, 0)


def shift(x: float, y: float) -> Affine:
    return affine(1, 0, 0, 1, x, y)


def turn(degrees: float) -> Affine:
    """Anticlockwise as seen, when y runs down."""
    cos, sin = (round(f(math.radians(degrees)), 12) for f in (math.cos, math.sin))
    return affine(cos, -sin, sin, cos, 0, 0)


def turn_onto(size: tuple[float, float], degrees: float, canvas: tuple[float, float]) -> Affine:
    """Turn an area about its centre, and put that on the centre of `canvas`."""
    return np.asarray(shift(*np.divide(canvas, 2)) @ turn(degrees) @ shift(*np.divide(size, -2)))


def inverse(matrix: Affine) -> Affine:
    return np.asarray(np.linalg.inv(matrix), float)


def pitch(matrix: Affine) -> NDArray[np.float64]:
    """How far a step across, and a step down, are carried."""
    return np.asarray(np.linalg.norm(matrix[:2, :2], axis=0), float)


def corners(matrix: Affine, box: tuple[float, float, float, float]) -> NDArray[np.float64]:
    """Where the corners of (left, top, right, bottom) go, one to a row, in order around it."""
    left, top, right, bottom = box
    points = np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])
    return np.asarray(points @ matrix.T, float)[:, :2]


def bounds(matrix: Affine, box: tuple[float, float, float, float]) -> NDArray[np.float64]:
    """The least and the greatest corner of the upright box around the moved `box`."""
    moved = corners(matrix, box)
    return np.array([moved.min(axis=0), moved.max(axis=0)])
