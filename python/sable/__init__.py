"""Homomorphic encryption on the GPU. docs/python.md is the manual."""

from . import _ffi
from ._keygen import keygen
from .device import Device, devices
from .errors import (
    ArgumentError,
    CancelledError,
    DataError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    InsecureError,
    NoDeviceError,
    NoiseError,
    OutOfMemoryError,
    QueryError,
    UnsupportedError,
    WrongKeyError,
)
from .keys import Keys, PublicKey, SecretKey, ServerKey

__version__ = _ffi.text(_ffi.lib.sable_version())

__all__ = [
    "ArgumentError",
    "CancelledError",
    "DataError",
    "Device",
    "DeviceError",
    "Error",
    "FileError",
    "FormatError",
    "InsecureError",
    "Keys",
    "NoDeviceError",
    "NoiseError",
    "OutOfMemoryError",
    "PublicKey",
    "QueryError",
    "SecretKey",
    "ServerKey",
    "UnsupportedError",
    "WrongKeyError",
    "devices",
    "keygen",
]
