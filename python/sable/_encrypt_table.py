"""Tables from columns, from a CSV file, and from a query's parameters."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol

from ._callback import Progress, row_progress
from ._cells import clear_column, spell
from ._ffi import CData, StrPath, c_path, c_text, call, ffi, lib, struct, text
from ._schema import folded, make_schema
from ._table_file import TableFile, refuse_replacing
from .errors import ArgumentError, DataError
from .keys import Keys, PublicKey, SecretKey, encrypting_key_of
from .table import Table

_RAGGED = {
    None: lib.SABLE_RAGGED_REFUSE,
    "pad": lib.SABLE_RAGGED_PAD,
    "cut": lib.SABLE_RAGGED_CUT,
    "both": lib.SABLE_RAGGED_BOTH,
}
_EMPTY_ROWS = {
    None: lib.SABLE_EMPTY_ROWS_DEFAULT,
    "keep": lib.SABLE_EMPTY_ROWS_KEEP,
    "skip": lib.SABLE_EMPTY_ROWS_SKIP,
}
_DECIMAL_MARKS = {None: b"\0", ".": b".", ",": b","}


class Columns(Protocol):
    """A dict of columns, a pandas DataFrame, an `Answer` or the like."""

    def keys(self) -> Iterable[Any]: ...
    def __getitem__(self, name: Any, /) -> Any: ...


def _encrypt(
    source: str, key: Keys | SecretKey | PublicKey, path: StrPath | None, *arguments: object
) -> Table:
    chosen = encrypting_key_of(key)
    suffix = "_public" if isinstance(chosen, PublicKey) else ""
    function = getattr(lib, f"sable_table_encrypt_{source}{suffix}")
    file = TableFile(path)
    call(function, c_path(file.path), chosen._handle, *arguments)
    return Table([file])


def _model(like: Table | StrPath, path: StrPath | None, *excluded: object) -> Table:
    if any(option is not None for option in excluded):
        raise ArgumentError("like sets the columns and their types, so give neither with it")
    model = like if isinstance(like, Table) else Table.load(like)
    refuse_replacing(path, (file.path for file in model._files))
    return model


def _c_texts(texts: Iterable[str]) -> list[CData]:
    listed = [texts] if isinstance(texts, str) else texts
    return [ffi.new("char[]", c_text(each)) for each in listed]


def _choice(option: str, value: str | None, choices: Mapping[str | None, object]) -> object:
    if value not in choices:
        words = " or ".join(repr(word) for word in choices if word)
        raise ArgumentError(f"{option} takes {words}, not {value!r}")
    return choices[value]


def _names(columns: Columns, model: Table | None) -> list[str]:
    """The columns to take, as the caller spells them."""
    if not hasattr(columns, "keys"):
        kind = type(columns).__name__
        raise TypeError(f"this takes a dict of columns, not {kind}; for a file use encrypt_csv")
    names = list(columns.keys())
    if model is None:
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"a column's name must be a str, not {name!r}")
        return names
    taken = []
    for wanted in model.types:
        found = [name for name in names if isinstance(name, str) and folded(name) == folded(wanted)]
        if len(found) != 1:
            raise DataError(f"like has one column {wanted!r}, but the data has {len(found)}")
        taken += found
    return taken


def encrypt_table(
    key: Keys | SecretKey | PublicKey,
    columns: Columns,
    *,
    path: StrPath | None = None,
    types: Mapping[str, str] | None = None,
    like: Table | StrPath | None = None,
    progress: Progress | None = None,
) -> Table:
    """Encrypts lists or arrays of numbers or of str. None, NaN and masked cells are NULL.

    Types that are not declared are inferred; `like` copies another table's columns, types and
    categories. Nothing is rounded, and text is never read as a number. Without `path` the table
    lies in a temporary file for as long as it is used.
    """
    model = None if like is None else _model(like, path, types)
    schema = make_schema(types or {}) if model is None else model._schema
    names = _names(columns, model)
    if not names:
        raise DataError("a table needs at least one column")
    c_names = _c_texts(names)
    clear = [clear_column(name, columns[name]) for name in names]
    row_count = len(clear[0].cells)
    described = ffi.new("sable_clear_column[]", len(names))
    for name, c_name, column, entry in zip(names, c_names, clear, described, strict=True):
        if len(column.cells) != row_count:
            raise DataError(
                f"column {name!r} has {len(column.cells)} cells, but {names[0]!r} has {row_count}"
            )
        entry.name = c_name
        entry.form = column.form
        entry.cells = ffi.from_buffer(column.cells)
        entry.nulls = ffi.from_buffer("bool[]", column.nulls)
    with row_progress(progress) as report:
        options = struct("sable_columns_options", types=schema, progress=report)
        return _encrypt("columns", key, path, described, len(names), row_count, options)


def encrypt_csv(
    key: Keys | SecretKey | PublicKey,
    csv: StrPath,
    *,
    path: StrPath | None = None,
    columns: Iterable[str] | None = None,
    types: Mapping[str, str] | None = None,
    like: Table | StrPath | None = None,
    delimiter: str | None = None,
    decimal_mark: Literal[".", ","] | None = None,
    nulls: Iterable[str] = (),
    skip_lines: int = 0,
    ragged: Literal["pad", "cut", "both"] | None = None,
    empty_rows: Literal["keep", "skip"] | None = None,
    progress: Progress | None = None,
) -> Table:
    """Encrypts a CSV file, with the options of `sable encrypt`. Its notes become warnings."""
    model = None if like is None else _model(like, path, types, columns)
    schema = make_schema(types or {}) if model is None else model._schema
    wanted = columns if model is None else model.types
    names = [] if wanted is None else _c_texts(wanted)
    if wanted is not None and not names:
        raise ArgumentError("columns must name at least one column")
    if delimiter is not None and len(c_text(delimiter)) != 1:
        raise ArgumentError(f"delimiter takes one ASCII character, not {delimiter!r}")
    markers = _c_texts(nulls)
    name_array, marker_array = ffi.new("char *[]", names), ffi.new("char *[]", markers)
    notes: list[str] = []
    note = ffi.callback("void(void *, const char *)", lambda _, words: notes.append(text(words)))
    with row_progress(progress) as report:
        options = struct(
            "sable_csv_options",
            columns=name_array,
            column_count=len(names),
            types=schema,
            delimiter=c_text(delimiter) if delimiter else b"\0",
            decimal_mark=_choice("decimal_mark", decimal_mark, _DECIMAL_MARKS),
            ragged=_choice("ragged", ragged, _RAGGED),
            empty_rows=_choice("empty_rows", empty_rows, _EMPTY_ROWS),
            skip_lines=skip_lines,
            nulls=marker_array,
            null_count=len(markers),
            progress=report,
            note=note,
        )
        table = _encrypt("csv", key, path, c_path(csv), options)
    for message in notes:
        warnings.warn(message, stacklevel=2)
    return table


def encrypt_parameters(
    key: Keys | SecretKey | PublicKey,
    values: Mapping[str, object],
    *,
    path: StrPath | None = None,
    types: Mapping[str, str] | None = None,
) -> Table:
    """Encrypts values that a TFHE query reads as `:name`. None needs a type that ends in "?"."""
    if not hasattr(values, "items"):
        raise TypeError(f'values are a dict such as {{"who": 42}}, not {type(values).__name__}')
    schema = make_schema(types or {})
    declared = {folded(name) for name in types or {}}
    words = []
    for name, value in values.items():
        try:
            word = spell(value)
        except DataError as error:
            raise DataError(f"the value of {name!r}: {error}") from None
        words.append(ffi.NULL if word is None else ffi.new("char[]", word))
        if isinstance(value, str) and folded(name) not in declared:  # or "007" would be 7
            call(lib.sable_schema_add, schema, c_text(name), b"text")
    return _encrypt("values", key, path, _c_texts(values), words, len(words), schema)
