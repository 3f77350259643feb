"""Keys, their files, devices and errors."""

import subprocess
import sys

import pytest

import sable


@pytest.mark.parametrize("scheme", ["tfhe", "bfv", "ckks"])
def test_keys_are_those_of_the_command(scheme, command, tmp_path):
    ours = sable.keygen(scheme, "insecure-test")
    ours.save(tmp_path / "ours")
    assert ours.secret.fingerprint in command("info", tmp_path / "ours" / "server.key")
    assert (tmp_path / "ours" / "secret.key").stat().st_mode & 0o777 == 0o600

    command("keygen", "--scheme", scheme, "--params", "insecure-test", "-o", tmp_path / "theirs")
    theirs = sable.Keys.load(tmp_path / "theirs")
    assert (theirs.server.scheme, theirs.server.params) == (scheme, ours.server.params)
    assert theirs.public.insecure
    with pytest.raises(sable.WrongKeyError):
        sable.Keys(ours.secret, ours.public, theirs.server)


def test_no_key_is_replaced_without_force(tfhe_keys, tmp_path):
    tfhe_keys.secret.save(tmp_path / "secret.key")
    other = sable.keygen("tfhe", "insecure-test")
    with pytest.raises(sable.Error, match=r"secret\.key"):
        other.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["secret.key"]
    other.save(tmp_path, force=True)
    assert sable.Keys.load(tmp_path).secret.fingerprint == other.secret.fingerprint


def test_errors_carry_the_message_of_the_library(tfhe_keys, tmp_path):
    with pytest.raises(OSError, match=r"absent\.key"):
        sable.SecretKey.load(tmp_path / "absent.key")
    tfhe_keys.server.save(tmp_path / "server.key")
    with pytest.raises(sable.FormatError, match="server key"):
        sable.SecretKey.load(tmp_path / "server.key")
    with pytest.raises(sable.ArgumentError, match="NUL"):
        sable.ServerKey.load(f"{tmp_path}/server.key\0.old")
    with pytest.raises(sable.NoDeviceError):
        sable.Device("cuda:99")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scheme": "rsa"}, "rsa"),
        ({"params": "huge"}, "huge"),
        ({"depth": 2}, "depth"),
        ({"scheme": "bfv", "depth": -1}, "depth=-1"),
        ({"scheme": "bfv", "transcipher": True}, "transcipher"),
        ({"scheme": "bfv", "rotations": ["left"]}, "left"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(sable.ArgumentError, match=cause):
        sable.keygen(**options)


def test_a_device_has_one_object(device):
    assert sable.Device(device.name) is device is sable.Device(device)
    assert device in sable.devices()


def test_the_module_runs_the_command():
    output = subprocess.check_output([sys.executable, "-m", "sable", "--version"], text=True)
    assert sable.__version__ in output
