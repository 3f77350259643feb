"""Homomorphic encryption on the GPU. docs/python.md is the manual."""

from . import _ffi, bfv, ckks, seal, tenseal, tfhe
from ._encrypt_table import encrypt_csv, encrypt_parameters, encrypt_table
from ._keygen import keygen
from .answer import Answer
from .cipher import Cipher, ciphers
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
from .table import Cost, Result, Table
from .transciphering import WrappedKey, transcipher, wrap_key

__version__ = _ffi.text(_ffi.lib.sable_version())

__all__ = [
    "Answer",
    "ArgumentError",
    "CancelledError",
    "Cipher",
    "Cost",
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
    "Result",
    "SecretKey",
    "ServerKey",
    "Table",
    "UnsupportedError",
    "WrappedKey",
    "WrongKeyError",
    "bfv",
    "ciphers",
    "ckks",
    "devices",
    "encrypt_csv",
    "encrypt_parameters",
    "encrypt_table",
    "keygen",
    "seal",
    "tenseal",
    "tfhe",
    "transcipher",
    "wrap_key",
]
