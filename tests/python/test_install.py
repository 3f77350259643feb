"""pip builds a copy of the checkout, into fresh environments that then run the main job."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CSV = "age,cost\n61,12.50\n35,99.00\n70,0.25\n"
QUERY = "SELECT count(*), sum(cost) FROM t WHERE age >= 50"
JOB = f"""
import importlib.resources, sys, sable
assert sable.__file__.startswith(sys.prefix)
assert (importlib.resources.files(sable) / "py.typed").is_file()
keys = sable.keygen()
table = sable.encrypt_csv(keys.public, "t.csv")
answer = table.query(keys.server, {QUERY!r}).decrypt(keys)
print(*answer.rows[0])
"""


def run(*command, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=folder, env=environment | variables, text=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, committed or not."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("repository")
    git = ("git", f"--work-tree={ROOT}", "-c", "user.name=test", "-c", "user.email=test@invalid")
    run("git", "init", "--quiet", folder=folder)
    run(*git, "add", "--all", folder=folder)
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message=Copy", folder=folder)
    run("git", "reset", "--quiet", "--hard", folder=folder)
    return folder


@pytest.fixture
def programs(tmp_path):
    run(sys.executable, "-m", "venv", "venv", folder=tmp_path)
    return tmp_path / "venv" / "bin"


def check_main_job(programs, folder):
    def sable(*arguments):
        return run(programs / "sable", *arguments, folder=folder)

    (folder / "t.csv").write_text(CSV)
    assert run(programs / "python", "-c", JOB, folder=folder).split() == ["2", "12.75"]
    sable("keygen", "-o", "keys")
    sable("encrypt", "--key", "keys/public.key", "t.csv", "-o", "t.sable")
    sable("query", "--key", "keys/server.key", "t.sable", QUERY, "-o", "r.sable")
    assert sable("decrypt", "--key", "keys/secret.key", "r.sable").splitlines()[1] == "2,12.75"


def test_a_wheel(repository, programs, tmp_path):
    run(programs / "pip", "wheel", "--no-deps", repository, folder=tmp_path)
    (wheel,) = tmp_path.glob("sable-*-py3-none-linux_*.whl")
    run(programs / "pip", "install", wheel, folder=tmp_path)
    check_main_job(programs, tmp_path)


def test_a_git_url_without_nvcc(repository, programs, tmp_path, capfd):
    folders = [*os.get_exec_path(), "/usr/local/cuda/bin"]
    hidden = [folder for folder in folders if Path(folder, "nvcc").exists()]
    # A folder that holds the C compiler too cannot be hidden.
    is_shared = any(Path(folder, "cc").exists() for folder in hidden)
    option = "SABLE_CUDA=OFF" if is_shared else f"CMAKE_IGNORE_PATH={';'.join(hidden)}"
    install = ("install", f"--config-settings=cmake.define.{option}", f"git+{repository.as_uri()}")
    run(programs / "pip", *install, folder=tmp_path, CUDA_PATH="")
    check_main_job(programs, tmp_path)
    with pytest.raises(subprocess.CalledProcessError):
        run(programs / "sable", "selftest", "--device", "cuda", folder=tmp_path)
    assert "no CUDA back end" in capfd.readouterr().err
