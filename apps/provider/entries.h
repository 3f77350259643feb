/* The entries of provider-cipher(7) that a kind of context has, named kind_create and so on. */
#ifndef PROVIDER_ENTRIES_H
#define PROVIDER_ENTRIES_H

#include "context.h"

#define DECLARE_ENTRIES(kind)                                                                      \
  void *kind##_create(provider_state *provider, const cipher_algorithm *algorithm);                \
  OSSL_FUNC_cipher_dupctx_fn kind##_copy;                                                          \
  OSSL_FUNC_cipher_freectx_fn kind##_free;                                                         \
  OSSL_FUNC_cipher_encrypt_init_fn kind##_start_encrypting;                                        \
  OSSL_FUNC_cipher_decrypt_init_fn kind##_start_decrypting;                                        \
  OSSL_FUNC_cipher_update_fn kind##_update;                                                        \
  OSSL_FUNC_cipher_final_fn kind##_finish;                                                         \
  OSSL_FUNC_cipher_cipher_fn kind##_one_shot;                                                      \
  OSSL_FUNC_cipher_get_ctx_params_fn kind##_get;                                                   \
  OSSL_FUNC_cipher_set_ctx_params_fn kind##_set;                                                   \
  OSSL_FUNC_cipher_gettable_ctx_params_fn kind##_gettable;                                         \
  OSSL_FUNC_cipher_settable_ctx_params_fn kind##_settable

#endif
