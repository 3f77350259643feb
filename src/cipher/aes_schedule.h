#ifndef SBL_CIPHER_AES_SCHEDULE_H
#define SBL_CIPHER_AES_SCHEDULE_H

#include <stddef.h>
#include <stdint.h>

/* The key expansion of FIPS 197, with no branch or address that depends on the key. A word is a
 * column, its first byte lowest. Returns the number of rounds. */
uint32_t sbl_aes_expand_key(uint32_t words[60], const uint8_t *key, size_t key_size);

#endif
