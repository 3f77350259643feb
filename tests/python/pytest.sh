#!/usr/bin/env bash
# usage: pytest.sh PYTHON [ARGUMENT]...     Status 77 if that Python cannot run the tests.
set -euo pipefail

python=$1
shift
if [[ -z $python ]] || ! "$python" -c '
import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, ["cffi", "numpy", "pytest"])))'; then
  echo "skipped: set the CMake option SABLE_PYTHON to a Python with cffi, numpy and pytest"
  exit 77
fi
exec "$python" -m pytest -p no:cacheprovider -q -rs "$@"
