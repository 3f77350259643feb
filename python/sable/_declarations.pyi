# The build writes this module from the C headers, with python/declare.py.
from typing import Any

ffi: Any
