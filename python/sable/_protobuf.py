"""As much of the Protocol Buffers wire format as TenSEAL's messages need. Nothing is copied."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeAlias

from .errors import FormatError

Kind: TypeAlias = Literal["integers", "double", "bytes"]

_VARINT, _FIXED64, _SIZED = 0, 1, 2
_LONGEST_VARINT = 10


@dataclass
class Message:
    """The values of each field, by its number, in the order in which they came."""

    integers: dict[int, list[int]]
    doubles: dict[int, list[float]]
    blobs: dict[int, list[memoryview]]


class _Reader:
    def __init__(self, data: memoryview, what: str) -> None:
        self.rest = data
        self.what = what

    def refuse(self, reason: str) -> NoReturn:
        raise FormatError(f"this is not {self.what}: {reason}")

    def take(self, size: int) -> memoryview:
        if size > len(self.rest):
            self.refuse("it is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def varint(self) -> int:
        value = 0
        for place in range(_LONGEST_VARINT):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                return value
        self.refuse("a number has no end")

    def sized(self) -> memoryview:
        return self.take(self.varint())

    def packed(self) -> Iterator[int]:
        inner = _Reader(self.sized(), self.what)
        while inner.rest:
            yield inner.varint()


def read(data: memoryview, what: str, fields: Mapping[int, Kind], most: int = 1) -> Message:
    """Refuses other fields, and more than `most` values in one. `what` names it in errors."""
    reader = _Reader(data, what)
    message = Message({n: [] for n in fields}, {n: [] for n in fields}, {n: [] for n in fields})
    counts = dict.fromkeys(fields, 0)

    def count(number: int) -> None:
        counts[number] += 1
        if counts[number] > most:
            reader.refuse(f"field {number} comes more than {most} time(s)")

    while reader.rest:
        number, wire = divmod(reader.varint(), 8)
        kind = fields.get(number)
        if kind == "integers" and wire in (_VARINT, _SIZED):
            values = [reader.varint()] if wire == _VARINT else reader.packed()
            before = counts[number]
            for value in values:
                count(number)
                message.integers[number].append(value)
            if counts[number] == before:  # or a flood of empty runs would pass the bound
                count(number)
        elif kind == "double" and wire == _FIXED64:
            count(number)
            message.doubles[number] += struct.unpack("<d", reader.take(8))
        elif kind == "bytes" and wire == _SIZED:
            count(number)
            message.blobs[number].append(reader.sized())
        else:
            reader.refuse(f"it has an unexpected field {number}")
    return message


def _varint(value: int) -> bytes:
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def blob(number: int, value: bytes) -> bytes:
    return _varint(8 * number + _SIZED) + _varint(len(value)) + value


def integers(number: int, values: list[int]) -> bytes:
    return blob(number, b"".join(map(_varint, values)))


def double(number: int, value: float) -> bytes:
    return _varint(8 * number + _FIXED64) + struct.pack("<d", value)
