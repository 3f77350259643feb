"""Clear columns and values, in the forms that the library takes. It chooses their types."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._ffi import lib
from .errors import DataError


@dataclass(frozen=True)
class ClearColumn:
    form: int
    cells: NDArray[Any]  # integers, or addresses in `words`
    nulls: NDArray[np.bool_]
    words: NDArray[np.uint8] | None = None


def _decimal(number: float | np.floating[Any] | Decimal) -> Decimal:
    """A whole float exactly, and any other by the fewest digits that give it back."""
    if isinstance(number, Decimal):
        return number
    if number.is_integer():
        return Decimal(int(number))
    return Decimal(np.format_float_scientific(number))  # str() heeds NumPy's print options


def spell(cell: object) -> bytes | None:
    """A text or a number in words, or None for NULL."""
    if isinstance(cell, str):
        if "\0" in cell:
            raise DataError("the text holds a NUL character")
        return cell.encode(errors="surrogatepass")  # which the library refuses by name
    if isinstance(cell, float | np.floating | Decimal):
        number = _decimal(cell)
        if number.is_infinite():
            raise DataError(f"{cell} is not a finite number")
        return None if number.is_nan() else str(number).encode()
    if isinstance(cell, int | np.integer | np.bool_) and not isinstance(cell, np.timedelta64):
        return str(Decimal(int(cell))).encode()  # str(int) has a limit on digits
    if cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType":  # pandas.NA
        return None
    raise DataError(f"a cell is a number, a str or None, not {type(cell).__name__}; convert it")


def _in_words(name: str, cells: Iterable[object], is_text: bool | None) -> ClearColumn:
    """Where `is_text` is None, the first cell that is not NULL decides."""
    words: list[bytes | None] = []
    for cell in cells:
        try:
            word = spell(cell)
            if word is not None and is_text is None:
                is_text = isinstance(cell, str)
            if word is not None and is_text != isinstance(cell, str):
                odd = "a number among text" if is_text else "text among numbers"
                raise DataError(f"{cell!r} is {odd}; convert the column to one or the other")
        except DataError as error:
            raise DataError(f"column {name!r}, index {len(words)}: {error}") from None
        words.append(word)
    joined = np.frombuffer(b"".join((word or b"") + b"\0" for word in words), np.uint8)
    sizes = np.array([len(word or b"") + 1 for word in words], np.uintp)
    return ClearColumn(
        lib.SABLE_CELLS_TEXT if is_text else lib.SABLE_CELLS_DECIMAL,
        np.cumsum(sizes, dtype=np.uintp) - sizes + np.uintp(joined.ctypes.data),
        np.array([word is None for word in words], np.bool_),
        joined,
    )


def _from_array(name: str, array: NDArray[Any]) -> ClearColumn:
    kind = array.dtype.kind
    if kind not in "biufOUT":
        raise DataError(f"column {name!r} holds {array.dtype}; convert it to numbers or str")
    values, nulls = np.asarray(array), np.ascontiguousarray(np.ma.getmaskarray(array))
    if kind == "i":
        return ClearColumn(lib.SABLE_CELLS_INT64, np.require(values, np.int64, ["C", "A"]), nulls)
    if kind in "bu":
        return ClearColumn(lib.SABLE_CELLS_UINT64, np.require(values, np.uint64, ["C", "A"]), nulls)
    cells = (None if is_null else value for value, is_null in zip(values, nulls, strict=True))
    return _in_words(name, cells, True if kind in "UT" else None)


def clear_column(name: str, column: object) -> ClearColumn:
    shape = getattr(column, "shape", None)
    if shape is not None and len(shape) != 1:  # a DataFrame would give its headings as cells
        raise DataError(f"column {name!r} has the shape {tuple(shape)}, not one dimension")
    # Only what has NumPy's types goes through NumPy, which would make [1, "a"] all text, and
    # large integers floats if one is missing.
    if isinstance(getattr(column, "dtype", None), np.dtype):
        return _from_array(name, np.asanyarray(column))
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise TypeError(f"column {name!r} must be a list or an array, not {type(column).__name__}")
    return _in_words(name, column, None)
