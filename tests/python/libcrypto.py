"""OpenSSL's own encryption, as the judge of Sable's."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_void_p

_library = ctypes.CDLL("libcrypto.so.3")
_library.EVP_CIPHER_CTX_new.restype = c_void_p
_library.EVP_get_cipherbyname.restype = c_void_p
_GET_TAG = 0x10


def encrypt(name, key, data, iv=b"", aad=b"", padding=True):
    """The ciphertext, and after it GCM's tag. The IV has the cipher's usual size."""
    cipher = c_void_p(_library.EVP_get_cipherbyname(name.encode()))
    context = c_void_p(_library.EVP_CIPHER_CTX_new())
    out, last = ctypes.create_string_buffer(len(data) + 16), ctypes.create_string_buffer(16)
    size, last_size = c_int(), c_int()
    assert _library.EVP_EncryptInit_ex(context, cipher, None, c_char_p(key), c_char_p(iv)) == 1
    assert _library.EVP_CIPHER_CTX_set_padding(context, int(padding)) == 1
    if aad:
        assert _library.EVP_EncryptUpdate(context, None, byref(size), aad, len(aad)) == 1
    assert _library.EVP_EncryptUpdate(context, out, byref(size), data, len(data)) == 1
    assert _library.EVP_EncryptFinal_ex(context, last, byref(last_size)) == 1
    ciphertext = out.raw[: size.value] + last.raw[: last_size.value]
    if name.endswith("gcm"):
        assert _library.EVP_CIPHER_CTX_ctrl(context, _GET_TAG, 16, last) == 1
        ciphertext += last.raw
    _library.EVP_CIPHER_CTX_free(context)
    return ciphertext
