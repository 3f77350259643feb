"""Sums and linear maps over a vector that fills the first slots of one or more ciphertexts.

Rotations act on rows of N / 2 slots, of which a ciphertext of CKKS has one and of BFV two. The
slots after the vector may hold anything: TenSEAL repeats a fresh vector there, but its sums and
its operations with lists leave other values.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .seal import Ciphertext, Context

Indices: TypeAlias = NDArray[np.int64]


def _row_size(context: Context) -> int:
    return context.polynomial_size // 2


def _add_all(terms: Iterable[Ciphertext]) -> Ciphertext:
    return reduce(Ciphertext.__add__, terms)


def _window(x: Ciphertext, count: int, stride: int = 1) -> Ciphertext:
    """The sum of the rotations by 0, stride, ..., (count - 1) stride, by doubling."""
    total = None
    for bit in range(count.bit_length()):
        if bit:
            x = x + x.rotate(stride << bit - 1)
        if count >> bit & 1:
            total = x if total is None else x + total.rotate(stride << bit)
    assert total is not None
    return total


def _sum_first(x: Ciphertext, count: int) -> Ciphertext:
    row = _row_size(x.context)
    if count <= row:
        return _window(x, count)
    if count == 2 * row:
        return _window(x + x.swap_rows(), row)
    return _window(x, row) + _window(x.swap_rows(), count - row)


def total(chunks: list[Ciphertext], size: int) -> Ciphertext:
    """The sum of the vector, in slot 0."""
    slot_count = chunks[0].context.slot_count
    full_count, rest = divmod(size, slot_count)
    sums = [_sum_first(_add_all(chunks[:full_count]), slot_count)] if full_count else []
    return _add_all([*sums, _sum_first(chunks[-1], rest)] if rest else sums)


def spread(x: Ciphertext, scale: float) -> Ciphertext:
    """Slot 0 in every slot."""
    first = x.multiply(x._factor([1], scale))
    return _sum_first(first, x.context.slot_count)._rescaled(scale)


@dataclass(frozen=True)
class Row:
    """The elements of a vector that share a row of slots."""

    start: int
    size: int
    chunk: int
    half: int


def _rows(context: Context, size: int) -> list[Row]:
    row = _row_size(context)
    return [
        Row(start, min(row, size - start), *divmod(start // row, context.slot_count // row))
        for start in range(0, size, row)
    ]


@dataclass(frozen=True)
class LinearMap:
    """Output j is the sum of input i times `weights(i, j)`."""

    input_size: int
    output_size: int
    weights: Callable[[Indices, Indices], NDArray[Any]]
    # Each difference of a source's and a target's place in their rows that may have a weight.
    offsets: Callable[[Row, Row], Iterable[int]]


def matrix_map(matrix: NDArray[Any], context: Context) -> LinearMap:
    height, width = matrix.shape
    return LinearMap(
        height,
        _computed_size(width, context),
        lambda i, j: matrix[i, j % width],
        lambda source, target: range(1 - target.size, source.size),
    )


def rotation_map(size: int, steps: int, context: Context) -> LinearMap:
    return LinearMap(
        size,
        _computed_size(size, context),
        lambda i, j: (i == (j + steps) % size).astype(np.int64),
        lambda source, target: [target.start + steps - source.start - size * k for k in range(3)],
    )


def _computed_size(size: int, context: Context) -> int:
    """A repetition of which no whole copy fits the row is computed along with the vector."""
    row = _row_size(context)
    return row if context.scheme == "ckks" and row // 2 < size < row else size


class _Rotations:
    """The small rotations of a ciphertext, each made of another by a power of two."""

    def __init__(self, x: Ciphertext) -> None:
        self.known = {0: x}

    def __getitem__(self, steps: int) -> Ciphertext:
        if steps not in self.known:
            lowest_bit = steps & -steps
            self.known[steps] = self[steps - lowest_bit].rotate(lowest_bit)
        return self.known[steps]


def _row_product(
    linear: LinearMap, rotations: _Rotations, source: Row, target: Row, scale: float
) -> Ciphertext | None:
    """By diagonals, in baby and giant steps (Halevi and Shoup, CRYPTO 2018). None is zero."""
    context = rotations[0].context
    row = _row_size(context)
    offsets = sorted({offset % row for offset in linear.offsets(source, target)}, reverse=True)
    stride = 1 << math.isqrt(len(offsets)).bit_length() - 1
    places = np.arange(target.size)

    def products(group: Iterable[int], giant: int) -> Iterator[Ciphertext]:
        for offset in group:
            j = places[(places + offset) % row < source.size]
            weights = linear.weights(source.start + (j + offset) % row, target.start + j)
            if weights.any():
                diagonal = np.zeros(context.slot_count, weights.dtype)
                diagonal[target.half * row + (j + giant) % row] = weights
                x = rotations[offset - giant]
                yield x.multiply(x._factor(diagonal, scale))

    result, owed = None, 0  # Horner's rule: the result still lacks a rotation by `owed`
    for giant, group in groupby(offsets, lambda offset: offset - offset % stride):
        terms = products(group, giant)
        if (first := next(terms, None)) is not None:
            inner = reduce(Ciphertext.add, terms, first)
            result = inner if result is None else inner + result.rotate(owed - giant)
            owed = giant
    return None if result is None else result.rotate(owed)


def apply(linear: LinearMap, chunks: list[Ciphertext], scale: float) -> list[Ciphertext]:
    """It spends one level. A short result of CKKS is repeated, as TenSEAL's `matmul` needs it."""
    context = chunks[0].context
    targets = _rows(context, linear.output_size)
    sums: dict[int, Ciphertext] = {}
    level = min(chunk.level for chunk in chunks)
    for source in _rows(context, linear.input_size):
        x = chunks[source.chunk].mod_switch(level)
        for half in {target.half for target in targets}:
            rotations = _Rotations(x if half == source.half else x.swap_rows())
            for target in (target for target in targets if target.half == half):
                term = _row_product(linear, rotations, source, target, scale)
                if term is not None:
                    before = sums.get(target.chunk)
                    sums[target.chunk] = term if before is None else before + term

    # Rotations add less noise before the rescale than after it.
    copies = _row_size(context) // linear.output_size if context.scheme == "ckks" else 0
    return [
        _window(sums[chunk], max(copies, 1), -linear.output_size)._rescaled(scale)
        if chunk in sums
        else chunks[0]._times_clear([0], scale)
        for chunk in range(targets[-1].chunk + 1)
    ]
