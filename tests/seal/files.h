/* Writes SEAL's format, apart from the library's own writer. */
#ifndef TESTS_SEAL_FILES_H
#define TESTS_SEAL_FILES_H

#include "base/bytes.h"
#include "seal/format/objects.h"

enum { HEADER_SIZE = 16, BFV = 1, CKKS = 2 };

/* Functions that take one by value use it up. Free the last with file_free. */
typedef sbl_encoder file;

void file_free(file bytes);
void file_append(file *to, file bytes);

/* The version that is written: SEAL 4.3, unless a test changes it. */
extern uint8_t file_major, file_minor;

/* Puts a header before a body; and does so again for an uncompressed object. */
file file_frame(file body, sable_seal_compression compression);
file file_compress(const file *object, sable_seal_compression compression);

file file_of_params(uint8_t scheme, uint64_t size, const uint64_t *primes, uint64_t prime_count,
                    uint64_t plain_modulus);

/* An id of NULL stands for zeros. */
file file_of_plaintext(const sbl_seal_id *id, const uint64_t *words, uint64_t count, double scale);

/* With a seed, only the first part is written. */
file file_of_ciphertext(const sbl_seal_params *params, sbl_seal_shape shape, bool is_transformed,
                        const void *words, const sbl_seal_seed *seed);

#endif
