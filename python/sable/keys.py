"""Keys of any scheme. Their files are those of the command. Threads may share them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NoReturn, TypeVar

from ._ffi import OUT, CData, StrPath, c_path, call, create, describe, ffi, lib, text
from .errors import FileError, WrongKeyError

_K = TypeVar("_K", bound="_Key")


class _Key:
    _kind: ClassVar[str]

    def __init__(self, handle: CData) -> None:
        """Keys come from `keygen` and `load`."""
        info = describe("sable_key_info", getattr(lib, f"sable_{self._kind}_key_describe"), handle)
        self._handle = handle
        self.scheme: str = text(lib.sable_scheme_name(info.scheme))
        self.params: str = text(info.params_name)
        self.fingerprint: str = bytes(ffi.buffer(info.fingerprint.bytes)).hex()
        self.insecure: bool = info.insecure

    @classmethod
    def load(cls: type[_K], path: StrPath) -> _K:
        return cls(create(getattr(lib, f"sable_{cls._kind}_key_load"), OUT, c_path(path)))

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """A file that is there already is replaced only with `force`."""
        call(getattr(lib, f"sable_{self._kind}_key_save"), self._handle, c_path(path), force)

    def __reduce__(self) -> NoReturn:
        raise TypeError("keys are not pickled or copied; use save and load")

    def __repr__(self) -> str:
        warning = " INSECURE" if self.insecure else ""
        return f"<{type(self).__name__} {self.scheme} {self.params} {self.fingerprint}{warning}>"


class SecretKey(_Key):
    """Encrypts and decrypts, and stays with the owner of the data."""

    _kind = "secret"


class PublicKey(_Key):
    """Lets anyone encrypt."""

    _kind = "public"


class ServerKey(_Key):
    """Lets anyone compute, and reveals nothing of the data."""

    _kind = "server"


@dataclass(frozen=True)
class Keys:
    """The three keys of one owner. Wherever one of them is asked for, the set will do."""

    secret: SecretKey
    public: PublicKey
    server: ServerKey

    def __post_init__(self) -> None:
        if not self.secret.fingerprint == self.public.fingerprint == self.server.fingerprint:
            raise WrongKeyError("the public and the server key must come from the secret key")

    @classmethod
    def load(cls, folder: StrPath) -> Keys:
        """Reads secret.key, public.key and server.key, as `sable keygen` writes them."""
        return cls(
            SecretKey.load(Path(folder, "secret.key")),
            PublicKey.load(Path(folder, "public.key")),
            ServerKey.load(Path(folder, "server.key")),
        )

    def save(self, folder: StrPath, *, force: bool = False) -> None:
        """Writes all of those files or none, and makes the folder if need be."""
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"cannot make the folder {folder}: {error.strerror}") from None
        handles = (key._handle for key in (self.secret, self.public, self.server))
        call(lib.sable_keys_save, *handles, c_path(Path(folder)), force)


def _pick(key: object, kinds: tuple[type[_K], ...], scheme: str | None) -> _K:
    offered = (key.secret, key.public, key.server) if isinstance(key, Keys) else (key,)
    for candidate in offered:
        if isinstance(candidate, kinds):
            if scheme not in (None, candidate.scheme):
                raise WrongKeyError(f"this takes a key for {scheme}, not for {candidate.scheme}")
            return candidate
    names = " or ".join(kind.__name__ for kind in kinds)
    raise TypeError(f"this takes Keys or a {names}, not {type(key).__name__}")


def secret_of(key: Keys | SecretKey, scheme: str | None = None) -> SecretKey:
    return _pick(key, (SecretKey,), scheme)


def server_of(key: Keys | ServerKey, scheme: str | None = None) -> ServerKey:
    return _pick(key, (ServerKey,), scheme)


def encrypting_key_of(
    key: Keys | SecretKey | PublicKey, scheme: str | None = None
) -> SecretKey | PublicKey:
    kinds: tuple[type[SecretKey | PublicKey], ...] = (SecretKey, PublicKey)
    return _pick(key, kinds, scheme)
