/* The modes without authentication: ECB, CBC, CTR and XTS. */
#ifndef PROVIDER_PLAIN_H
#define PROVIDER_PLAIN_H

#include "entries.h"
#include "tls_padding.h"

typedef struct plain_context {
  cipher_context base;
  bool padding;
  bool has_iv;
  bool under_way; /* whether the library holds the position; if not, `position` does */
  sable_cipher_position position;
  uint8_t first_iv[SABLE_CIPHER_MAX_BLOCK_SIZE];
  uint8_t shown_iv[SABLE_CIPHER_MAX_BLOCK_SIZE]; /* where a pointer to updated-iv points */

  unsigned tls_version; /* not 0: each update is one record */
  size_t tls_mac_size;
  uint8_t tls_mac[TLS_MAX_MAC_SIZE];
} plain_context;

DECLARE_ENTRIES(plain);

/* The position as OpenSSL shows it: within a block of CTR, the counter is already the next one. */
sable_cipher_position plain_shown_position(const plain_context *context);

/* Takes a position in that form, and drops any bytes that are held back. */
void plain_move_to(plain_context *context, sable_cipher_position shown);

#endif
