/* The end of a decrypted CBC record: text, then a MAC, then n + 1 bytes of the value n. */
#ifndef PROVIDER_TLS_PADDING_H
#define PROVIDER_TLS_PADDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TLS_MAX_MAC_SIZE = 64 };

/* Finds the text's size, and returns whether the padding is good. Only then is `mac` replaced by
 * the record's; bad padding counts as none. No branch or address depends on the record's bytes
 * (AlFardan and Paterson, "Lucky Thirteen", 2013). `size` must exceed `mac_size`.
 * SSL 3 pads with any bytes, up to a block: give that block's size for it, and 0 for TLS. */
bool tls_strip_padding(size_t *text_size, uint8_t *mac, size_t mac_size, const uint8_t *record,
                       size_t size, size_t ssl3_block_size);

#endif
