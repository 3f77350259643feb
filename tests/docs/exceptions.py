"""The blocks that test_blocks.py cannot run as they stand."""

# The page and the start of the block: why it is not run, and what runs the same commands.
NOT_RUN = {
    ("README.md", "make demo"): ("it runs the tests", ".ci/run"),
    ("building.md", "make\n"): ("it builds, and installs in your home", "tests/install/prefix.sh"),
    ("building.md", "make CMAKE_OPTIONS"): ("it builds", "tests/install/architectures.sh"),
    ("building.md", "cc query.c"): ("it needs an installation", "tests/install/prefix.sh"),
    ("building.md", "cmake_minimum"): ("it needs an installation", "tests/install/prefix.sh"),
    ("building.md", "openssl list"): ("it needs an installation", "tests/install/prefix.sh"),
    ("building.md", "include(FetchContent)"): ("it builds", "tests/install/fetch.sh"),
    ("building.md", "ctest"): ("it runs tests on a GPU", "tests/torus/operations.c"),
    ("architecture.md", "PYTHONPATH"): ("it runs tests on a GPU", "tests/python/test_vectors.py"),
    ("python.md", "pip install"): ("it builds", "tests/python/test_install.py"),
    ("performance.md", "build/bin/sable bench"): ("it needs a GPU", "tests/bench/verbs.sh"),
}

# Text that is replaced before a block runs.
REPLACED = {
    # A block of AES takes a CPU most of a minute. tests/aes/default_set.c has the real parameters.
    "keygen --transcipher": "keygen --params insecure-test --transcipher",
    "keygen(transcipher=True)": "keygen('tfhe', 'insecure-test', transcipher=True)",
    # This one keeps to the machine, and allows root.
    "mpirun ": "tests/mpi/local-mpirun.sh ",
}


def exception_for(block):
    matches = (
        key for key in NOT_RUN if key[0] == block.page.name and block.text.startswith(key[1])
    )
    return next(matches, None)
