"""Decrypted rows."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._callback import callback
from ._ffi import CData, CFunction, call, ffi, lib, struct, text
from ._schema import Column, folded
from .errors import ArgumentError
from .keys import Keys, SecretKey, secret_of

Cell: TypeAlias = int | Decimal | float | str | None


def _read_cell(info: CData, column: Column) -> Cell:
    if not info.text:
        return None
    if column.is_text:
        return text(info.text)
    if not info.is_exact:
        return float(info.value)
    return int(text(info.text)) if column.is_integer else Decimal(text(info.text))


def _dtype(column: Column, cells: list[Cell]) -> type:
    if column.is_text:
        return np.str_
    if not column.is_integer or any(isinstance(cell, float) for cell in cells):
        return np.float64
    fits = all(-(2**63) <= cell < 2**63 for cell in cells if isinstance(cell, int))
    return np.int64 if fits else object


class Answer:
    """The clear rows of a result or a table. `answer[name]` is a column, as a NumPy array.

    A row is a tuple of int, Decimal, str and None. A quotient, an average and what CKKS computes
    are floats.
    """

    def __init__(self, columns: list[Column]) -> None:
        """Answers come from `decrypt`."""
        self.names: list[str] = [column.name for column in columns]
        self.rows: list[tuple[Cell, ...]] = []
        self._columns = columns
        self._bounds: list[list[float]] = [[] for _ in columns]
        self._csv: list[str] = []

    def _append(self, part: CData) -> None:
        info = struct("sable_cell_info")
        for row in range(lib.sable_answer_row_count(part)):
            cells = []
            for index, column in enumerate(self._columns):
                call(lib.sable_answer_describe_cell, info, part, row, index)
                cells.append(_read_cell(info, column))
                self._bounds[index].append(info.error_bound or 0.0)
            self.rows.append(tuple(cells))
        self._csv.append(text(lib.sable_answer_csv(part)))

    def _position(self, column: int) -> int:
        try:
            return range(len(self.names))[operator.index(column)]
        except TypeError:
            raise TypeError(
                f"this takes a column's name or position, not {column!r}; the rows are in .rows"
            ) from None
        except IndexError:
            raise IndexError(
                f"there is no column {column} among {len(self.names)}; the rows are in .rows"
            ) from None

    def _index(self, column: str | int) -> int:
        if not isinstance(column, str):
            return self._position(column)
        found = [i for i, name in enumerate(self.names) if name == column] or [
            i for i, name in enumerate(self.names) if folded(name) == folded(column)
        ]
        if not found:
            raise KeyError(f"there is no column {column!r}, only {self.names}")
        if len(found) > 1:
            raise ArgumentError(f"columns {found} are all named {column!r}; take one by position")
        return found[0]

    def __getitem__(self, column: str | int) -> NDArray[Any]:
        """A column, by name or position. It is a masked array if it has a NULL.

        Integers are int64, or Python's if one does not fit. Other numbers are float64.
        """
        index = self._index(column)
        kind = self._columns[index]
        cells = [row[index] for row in self.rows]
        filler = "" if kind.is_text else 0
        values: NDArray[Any] = np.array(
            [filler if cell is None else cell for cell in cells], _dtype(kind, cells)
        )
        nulls = [cell is None for cell in cells]
        return np.ma.MaskedArray(values, nulls) if any(nulls) else values

    def keys(self) -> list[str]:
        """With this, `dict(answer)` gives the columns."""
        return list(self.names)

    def error_bounds(self, column: str | int) -> NDArray[np.float64]:
        """How far each float of a column's rows may be from the truth. An exact cell has 0."""
        return np.array(self._bounds[self._index(column)], np.float64)

    def item(self) -> Cell:
        """The only cell."""
        if (len(self.rows), len(self.names)) != (1, 1):
            raise ArgumentError(
                f"the answer has {len(self.rows)} rows of {len(self.names)} columns, not one cell"
            )
        return self.rows[0][0]

    def __iter__(self) -> Iterator[tuple[Cell, ...]]:
        return iter(self.rows)

    def __reversed__(self) -> Iterator[tuple[Cell, ...]]:
        return reversed(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __str__(self) -> str:
        """The CSV that `sable decrypt` prints, less its last line break."""
        return "".join(self._csv).removesuffix("\n")

    def __repr__(self) -> str:
        return f"<Answer: {len(self.rows)} rows of {', '.join(self.names)}>"


def decrypt_answer(
    decrypt_parts: CFunction,
    key: Keys | SecretKey,
    source: CData,
    columns: list[Column],
    for_sharing: bool,
) -> Answer:
    answer = Answer(columns)
    options = struct("sable_decrypt_options", for_sharing=for_sharing)
    with callback("sable_answer_receiver *", answer._append) as receive:
        call(decrypt_parts, secret_of(key)._handle, source, options, receive, ffi.NULL)
    return answer
