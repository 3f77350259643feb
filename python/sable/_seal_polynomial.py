"""Polynomials of SEAL's ciphertexts, in the least depth."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import ArgumentError

if TYPE_CHECKING:
    from .seal import Ciphertext


def _trimmed(coefficients: NDArray[Any]) -> NDArray[Any]:
    return coefficients[: np.flatnonzero(coefficients).max(initial=0) + 1]


def evaluate(x: Ciphertext, coefficients: ArrayLike, scale: float) -> Ciphertext:
    """Splits p into low + x^(2^k) high, again and again.

    Under CKKS each part is told the level and the scale at which it must arrive, and encodes its
    coefficients to suit. So all sums meet at equal scales, whatever the primes are.
    """
    context = x.context
    terms = context._clear(coefficients)
    if terms.ndim != 1 or not terms.size:
        raise ArgumentError("a polynomial takes a list of coefficients, the constant first")
    terms = _trimmed(terms)
    degree = len(terms) - 1
    if degree == 0:
        return x * 0 + terms.reshape(())

    bits = degree.bit_length()
    is_top_free = degree.bit_count() == 1 and context._is_free_factor(terms[-1])
    x._need_levels(bits - is_top_free, f"a polynomial of degree {degree}")
    squares = [x]
    while len(squares) < bits:
        squares.append(squares[-1] * squares[-1])

    def plus(top: Ciphertext, low: NDArray[Any]) -> Ciphertext:
        low = _trimmed(low)
        if len(low) > 1:
            return top + part(low, top.level, top.scale)
        return top + low[0] if low[0] else top

    def part(terms: NDArray[Any], level: int, scale: float) -> Ciphertext:
        k = (len(terms) - 1).bit_length() - 1
        low, high, square = terms[: 1 << k], terms[1 << k :], squares[k]
        if len(high) == 1:
            return plus(square._times(high[0], level, scale), low)
        if context.scheme == "bfv":
            return plus(square * part(high, level, scale), low)
        factor = part(high, level + 1, scale * context.primes[level + 1] / square.scale)
        return plus(square.multiply_relinearize(factor).rescale().with_scale(scale), low)

    if is_top_free:
        return plus(squares[-1] * terms[-1], terms[:-1])
    return part(terms, x.level - bits, scale)
