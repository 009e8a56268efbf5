"""Predicates on segments in the plane. Points are complex numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nx_embed.runtime.compilation import fast_kernel

type ComplexPoints = NDArray[np.complexfloating[Any, Any]]

# Of a product of two signed areas, for segments about 1 long. Touching is not crossing.
_CROSSING_TOLERANCE = 1e-9


def find_crossings(tail: Any, head: Any, other_tail: Any, other_head: Any) -> Any:
    """Return whether two segments cross at an interior point of both. Arrays are broadcast."""
    direction = head - tail
    other_direction = other_head - other_tail
    offset = other_tail - tail
    determinant = direction.real * other_direction.imag - direction.imag * other_direction.real
    area = direction.real * offset.imag - direction.imag * offset.real
    other_area = other_direction.real * offset.imag - other_direction.imag * offset.real
    return (area * (area + determinant) < -_CROSSING_TOLERANCE) & (
        other_area * (other_area + determinant) < -_CROSSING_TOLERANCE
    )


is_crossing = fast_kernel(find_crossings)  # the same test on scalars, for use in kernels


@fast_kernel
def project_onto_segment(point: complex, edge: complex) -> tuple[float, complex]:
    """Project `point` onto the segment from the origin to `edge`.

    Returns the projection's fraction along the segment, and the vector from it to `point`.
    """
    fraction = point.real * edge.real + point.imag * edge.imag
    fraction /= edge.real * edge.real + edge.imag * edge.imag + 1e-30
    fraction = 0.0 if fraction < 0 else 1.0 if fraction > 1 else fraction
    return fraction, point - fraction * edge
