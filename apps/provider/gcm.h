/* AES-GCM, with the record form that TLS 1.2 uses (RFC 5288). */
#ifndef PROVIDER_GCM_H
#define PROVIDER_GCM_H

#include <openssl/evp.h>

#include "entries.h"

typedef enum gcm_iv_state { IV_MISSING, IV_FRESH, IV_IN_USE, IV_SPENT } gcm_iv_state;

typedef struct gcm_context {
  cipher_context base;
  gcm_iv_state iv_state;
  uint8_t *iv; /* never NULL */
  size_t iv_size;
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  size_t tag_size; /* 0 until the tag has been made or given */

  bool has_fixed_iv;   /* then the IV ends with a counter of 8 bytes */
  bool has_tls_header; /* then the next call is one whole record */
  uint8_t tls_header[EVP_AEAD_TLS1_AAD_LEN];
} gcm_context;

DECLARE_ENTRIES(gcm);

/* Another size drops the IV. */
bool gcm_set_iv_size(gcm_context *context, size_t size);

/* Starts the message unless it is under way. */
bool gcm_resume(gcm_context *context);

/* ---- gcm_tls.c ---- */

bool gcm_set_tls_header(gcm_context *context, const uint8_t *header, size_t size);

/* A size of SIZE_MAX stands for a whole IV. */
bool gcm_set_fixed_iv(gcm_context *context, const uint8_t *fixed, size_t size);

/* The end of the next message's IV: the sender counts and tells it, the receiver is told. */
bool gcm_generate_iv(gcm_context *context, uint8_t *end, size_t size);
bool gcm_receive_iv(gcm_context *context, const uint8_t *end, size_t size);

/* In place: the end of the IV, the text, and the tag. */
bool gcm_process_record(gcm_context *context, uint8_t *record, size_t *written, size_t size);

#endif
