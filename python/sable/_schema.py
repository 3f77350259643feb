"""The names and types of columns."""

from collections.abc import Mapping
from dataclasses import dataclass

from ._ffi import OUT, CData, CFunction, c_text, call, create, lib, struct, text


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    is_text: bool
    is_integer: bool


def describe_columns(describe: CFunction, handle: CData, count: int) -> list[Column]:
    """The columns of a schema or of a result."""
    info = struct("sable_column_info")
    columns = []
    for index in range(count):
        call(describe, info, handle, index)
        is_text = info.kind != lib.SABLE_COLUMN_NUMBER
        is_integer = info.bits > 0 and info.scale == 0
        columns.append(Column(text(info.name), text(info.type), is_text, is_integer))
    return columns


def make_schema(types: Mapping[str, str], add: CFunction = lib.sable_schema_add) -> CData:
    if not isinstance(types, Mapping):
        raise TypeError(f'types are a dict such as {{"age": "u8"}}, not {type(types).__name__}')
    schema = create(lib.sable_schema_create, OUT)
    for name, kind in types.items():
        if not isinstance(kind, str):
            raise TypeError(f'the type of {name!r} must be a str such as "i32", not {kind!r}')
        call(add, schema, c_text(name), c_text(kind))
    return schema


def folded(name: str) -> bytes:
    """Names match whatever the case of their ASCII letters."""
    return c_text(name).lower()
