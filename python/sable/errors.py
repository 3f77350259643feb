"""The exceptions. Each is an `Error`, whose message names the cause and, if there is one, the mend.

An argument of the wrong Python type is a plain `TypeError`.
"""


class Error(Exception):
    """Anything that Sable refuses or fails to do."""


class ArgumentError(Error, ValueError):
    """An argument is out of range, or does not go with the others."""


class DataError(Error, ValueError):
    """Clear data is malformed or outside its type."""


class QueryError(Error, ValueError):
    """A query is malformed or does not fit its table."""


class FormatError(Error, ValueError):
    """A file is damaged, cut short or of another kind."""


class WrongKeyError(Error, ValueError):
    """The data belongs to another key, or the key that the work needs was not given."""


class InsecureError(Error, ValueError):
    """The parameters are weak, and that was not asked for."""


class NoiseError(Error, ArithmeticError):
    """The result would not decrypt reliably."""


class UnsupportedError(Error):
    """This build, device, scheme or key cannot do it."""


class DeviceError(Error):
    """The device or its driver failed."""


class NoDeviceError(DeviceError):
    """The device that was asked for is not there."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class FileError(Error, OSError):
    """The operating system refused a file, or random bytes."""


class CancelledError(Error):
    """A progress callback asked to stop."""
