"""Encrypted tables, SQL on them, and its encrypted results."""

from __future__ import annotations

import os
from dataclasses import dataclass, fields

from ._callback import Progress, row_progress
from ._ffi import OUT, CData, StrPath, c_path, c_text, call, create, ffi, lib, struct, text
from ._schema import describe_columns
from ._table_file import TableFile
from .answer import Answer, decrypt_answer
from .device import Device, DeviceLike
from .errors import ArgumentError
from .keys import Keys, SecretKey, ServerKey, server_of


@dataclass(frozen=True)
class Cost:
    """What a query will take. A field that does not apply to the scheme is 0."""

    bootstrap_count: int
    seconds: float
    product_count: int
    depth: int
    device_size: int
    result_size: int


class Result:
    """The encrypted result of a query. Its file is that of `sable query`."""

    def __init__(self, handle: CData) -> None:
        """Results come from `Table.query` and `load`."""
        self._handle = handle
        count = lib.sable_result_column_count(handle)
        self._columns = describe_columns(lib.sable_result_describe_column, handle, count)
        self.sql: str = text(lib.sable_result_query(handle))

    @classmethod
    def load(cls, path: StrPath) -> Result:
        return cls(create(lib.sable_result_load, OUT, c_path(path)))

    def save(self, path: StrPath) -> None:
        call(lib.sable_result_save, self._handle, c_path(path))

    def decrypt(self, key: Keys | SecretKey, *, for_sharing: bool = False) -> Answer:
        """Under CKKS an answer betrays the key to others, unless it is `for_sharing`."""
        decrypt = lib.sable_result_decrypt_parts
        return decrypt_answer(decrypt, key, self._handle, self._columns, for_sharing)

    def __repr__(self) -> str:
        return f"<Result of {self.sql!r}>"


class Table:
    """Encrypted rows, in one file or several. Threads may share a table."""

    def __init__(self, files: list[TableFile]) -> None:
        """Tables come from `load`, `encrypt_table`, `encrypt_csv` and `transcipher`."""
        for file in files:
            file.check_unchanged()
        paths = [ffi.new("char[]", c_path(file.path)) for file in files]
        self._files = files
        self._handle = create(lib.sable_table_open, OUT, paths, len(paths))
        for file in files:
            file.remember()
        self._schema = lib.sable_table_schema(self._handle)
        count = lib.sable_schema_column_count(self._schema)
        self._columns = describe_columns(lib.sable_schema_describe_column, self._schema, count)

    @classmethod
    def load(cls, *parts: Table | StrPath) -> Table:
        """Files or tables of one key and one schema, as one table. Files must stay in place."""
        if not parts:
            raise ArgumentError("a table needs at least one file")
        files: list[TableFile] = []
        for part in parts:
            files += part._files if isinstance(part, Table) else [TableFile(os.fspath(part))]
        return cls(files)

    def save(self, path: StrPath) -> None:
        """Copies the table's file. Encrypting with `path` spares the copy."""
        if len(self._files) > 1:
            raise ArgumentError(f"this table is {len(self._files)} files; save each part by itself")
        self._files[0].copy_to(path)

    @property
    def types(self) -> dict[str, str]:
        """Each column's name and type, such as "i32.2" or "text16?"."""
        return {column.name: column.type for column in self._columns}

    def __len__(self) -> int:
        return int(lib.sable_table_row_count(self._handle))

    def __repr__(self) -> str:
        columns = ", ".join(f"{name}={kind}" for name, kind in self.types.items())
        return f"<Table: {len(self)} rows of {columns}>"

    def _prepare(self, sql: str, parameters: Table | None) -> CData:
        if not isinstance(parameters, Table | None):
            raise TypeError("parameters must be encrypted: make them with encrypt_parameters")
        values = ffi.NULL if parameters is None else parameters._handle
        prepare = lib.sable_query_prepare
        return create(prepare, OUT, self._handle, c_text(sql), values, borrows=(self, parameters))

    def query(
        self,
        key: Keys | ServerKey,
        sql: str,
        parameters: Table | None = None,
        *,
        device: DeviceLike = "auto",
        path: StrPath | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Runs SQL, in which any name may follow FROM. Ctrl-C stops it.

        With `path` the result is written there as it comes, and is not held in memory. `progress`
        gets the rows done and their total now and then; an exception from it stops the query.
        """
        server = server_of(key)._handle
        query = self._prepare(sql, parameters)
        device = Device(device)
        with row_progress(progress) as report:
            options = struct("sable_query_options", progress=report)
            if path is not None:
                device._call(lib.sable_query_write, c_path(path), server, query, options)
                return Result.load(path)
            partial = device._create(lib.sable_query_run, OUT, server, query, 0, len(self), options)
        return Result(device._create(lib.sable_query_finish, OUT, server, query, partial))

    def explain(
        self,
        key: Keys | ServerKey,
        sql: str,
        parameters: Table | None = None,
        *,
        device: DeviceLike = "auto",
    ) -> Cost:
        """What `query` would take. It runs nothing, but refuses what `query` would refuse."""
        cost = struct("sable_query_cost")
        query = self._prepare(sql, parameters)
        Device(device)._call(lib.sable_query_explain, cost, server_of(key)._handle, query)
        return Cost(**{field.name: getattr(cost, field.name) for field in fields(Cost)})

    def decrypt(self, key: Keys | SecretKey, *, for_sharing: bool = False) -> Answer:
        """The table's own rows. `for_sharing` is that of `Result.decrypt`."""
        decrypt = lib.sable_table_decrypt_parts
        return decrypt_answer(decrypt, key, self._handle, self._columns, for_sharing)
