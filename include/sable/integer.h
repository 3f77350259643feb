/* Arrays of encrypted integers and booleans, under the keys of sable/tfhe.h.
 *
 * An array lives on a device and never changes: each call queues its work on the stream and
 * creates its outputs, which are NULL after a failure. Operands must be on the stream's device and
 * of one length, which may be 0, or it is SABLE_ERROR_ARGUMENT; and of the call's key, or it is
 * SABLE_ERROR_KEY. But an array of one element pairs with every element of the others, and so does
 * a clear constant. An operand may be given twice. Noise is the library's concern: any result can
 * be an operand, without limit. sable/expression.h runs many operations as one.
 *
 * Another stream of the same device may use an array once the stream that made it has been waited
 * for. Freeing it counts as a use of the stream that made it, even if that stream has been freed;
 * wait first for any other stream that has used it.
 *
 * A clear value is `value_size` bytes (1 to 64), little-endian, and signed if the array's type is.
 * So an array of uint8_t, int64_t or __int128 is passed as it is, and 256 bits take 32 bytes. */
#ifndef SABLE_INTEGER_H
#define SABLE_INTEGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sable/lookup.h"
#include "sable/tfhe.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SABLE_INTEGER_MAX_BITS = 512 };

/* A boolean is an unsigned integer of one bit. */
typedef enum sable_signedness { SABLE_UNSIGNED = 0, SABLE_SIGNED = 1 } sable_signedness;

typedef struct sable_integers sable_integers;

/* ---- In and out ---- */

/* A value outside the type of `bits` bits is SABLE_ERROR_DATA. No secret reaches the device. */
sable_status sable_integers_encrypt(sable_stream *stream, sable_integers **out,
                                    const sable_secret_key *key, sable_signedness signedness,
                                    uint32_t bits, const void *values, size_t value_size,
                                    size_t count);

/* A clear value of this type, which any element-by-element call takes in place of any operand, on
 * any device and under any key. It is no secret from the server, and makes the call cheaper. It
 * cannot be decrypted, saved or summed. */
sable_status sable_integers_constant(sable_integers **out, sable_signedness signedness,
                                     uint32_t bits, const void *value, size_t value_size);

/* An array of clear values, which is an operand like any other and costs as much. It hides nothing:
 * anyone who has it, or a result of such arrays alone, can read the values. */
sable_status sable_integers_from_clear(sable_stream *stream, sable_integers **out,
                                       const sable_server_key *key, sable_signedness signedness,
                                       uint32_t bits, const void *values, size_t value_size,
                                       size_t count);

/* Waits for the stream. `count` must be the array's. The type may be wider than `value_size`, but
 * a value that is wider is SABLE_ERROR_DATA. */
sable_status sable_integers_decrypt(sable_stream *stream, void *values, size_t value_size,
                                    size_t count, const sable_secret_key *key,
                                    const sable_integers *in);

typedef struct sable_integers_info {
  size_t struct_size; /* set it to sizeof(sable_integers_info) */
  size_t count;
  sable_signedness signedness;
  uint32_t bits;
  sable_fingerprint fingerprint; /* of its key */
  sable_device *device;          /* NULL for a constant, whose count is 1 and fingerprint zeros */
} sable_integers_info;

sable_status sable_integers_describe(sable_integers_info *info, const sable_integers *integers);

/* A file of kind SABLE_FILE_INTEGERS. Saving waits for the stream, and replaces any file but a
 * key. Neither call needs a key. */
sable_status sable_integers_save(sable_stream *stream, const sable_integers *in, const char *path);
sable_status sable_integers_load(sable_stream *stream, sable_integers **out, const char *path);

/* Writes such a file with the public key alone, and needs no device. */
sable_status sable_integers_encrypt_to_file_public(const char *path, const sable_public_key *key,
                                                   sable_signedness signedness, uint32_t bits,
                                                   const void *values, size_t value_size,
                                                   size_t count);

/* As sable_integers_load, and also takes the files from a public key, which that refuses. They cost
 * a bootstrap for every two bits. */
sable_status sable_integers_receive(sable_stream *stream, sable_integers **out,
                                    const sable_server_key *key, const char *path);

void sable_integers_free(sable_integers *integers); /* NULL is allowed */

/* ---- Arithmetic ----
 *
 * All operations from here on work element by element, in two's complement. Operands may differ in
 * type. Their common type is the narrowest that holds the values of both: u16 for u8 and u16, and
 * i9 for u8 and i8. Unlike in C, nothing is promoted to int and no negative value turns unsigned.
 * A result is the exact one, wrapped to the common type. Cast an operand to a wider type first to
 * avoid wrapping. */

sable_status sable_integers_add(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right);
sable_status sable_integers_subtract(sable_stream *stream, sable_integers **out,
                                     const sable_server_key *key, const sable_integers *left,
                                     const sable_integers *right);
sable_status sable_integers_multiply(sable_stream *stream, sable_integers **out,
                                     const sable_server_key *key, const sable_integers *left,
                                     const sable_integers *right);

/* The same, and booleans that are true where the result has wrapped. */
sable_status sable_integers_add_checked(sable_stream *stream, sable_integers **out,
                                        sable_integers **overflow, const sable_server_key *key,
                                        const sable_integers *left, const sable_integers *right);
sable_status sable_integers_subtract_checked(sable_stream *stream, sable_integers **out,
                                             sable_integers **overflow, const sable_server_key *key,
                                             const sable_integers *left,
                                             const sable_integers *right);
sable_status sable_integers_multiply_checked(sable_stream *stream, sable_integers **out,
                                             sable_integers **overflow, const sable_server_key *key,
                                             const sable_integers *left,
                                             const sable_integers *right);

/* As in C, the quotient is rounded towards 0 and the remainder has the dividend's sign. Nothing can
 * trap: for a divisor of 0 the quotient has all bits set and the remainder is the dividend, and the
 * least signed value divided by -1 wraps to itself. Both together cost about as much as one. */
sable_status sable_integers_divide(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *dividend,
                                   const sable_integers *divisor);
sable_status sable_integers_remainder(sable_stream *stream, sable_integers **out,
                                      const sable_server_key *key, const sable_integers *dividend,
                                      const sable_integers *divisor);
sable_status sable_integers_divide_with_remainder(sable_stream *stream, sable_integers **quotient,
                                                  sable_integers **remainder,
                                                  const sable_server_key *key,
                                                  const sable_integers *dividend,
                                                  const sable_integers *divisor);

/* These keep the type, so the least signed value stays as it is. */
sable_status sable_integers_negate(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *in);
sable_status sable_integers_abs(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *in);

/* Keeps a value that the new type holds, and wraps any other. */
sable_status sable_integers_cast(sable_stream *stream, sable_integers **out,
                                 const sable_server_key *key, const sable_integers *in,
                                 sable_signedness signedness, uint32_t bits);

/* ---- Comparing and choosing ---- */

typedef enum sable_comparison {
  SABLE_EQUAL = 0,
  SABLE_NOT_EQUAL = 1,
  SABLE_LESS = 2,
  SABLE_LESS_OR_EQUAL = 3,
  SABLE_GREATER = 4,
  SABLE_GREATER_OR_EQUAL = 5
} sable_comparison;

/* Gives booleans. The true values are compared, so -1 is less than any unsigned integer. */
sable_status sable_integers_compare(sable_stream *stream, sable_integers **out,
                                    const sable_server_key *key, const sable_integers *left,
                                    sable_comparison comparison, const sable_integers *right);

sable_status sable_integers_min(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right);
sable_status sable_integers_max(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right);

/* `condition` holds booleans, and the result has the others' common type. A NULL `if_false`
 * stands for zeros. */
sable_status sable_integers_select(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *condition,
                                   const sable_integers *if_true, const sable_integers *if_false);

/* ---- Bits ---- */

/* C's &, |, ^ and ~. On booleans they are also the logical operations. */
sable_status sable_integers_and(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right);
sable_status sable_integers_or(sable_stream *stream, sable_integers **out,
                               const sable_server_key *key, const sable_integers *left,
                               const sable_integers *right);
sable_status sable_integers_xor(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *left,
                                const sable_integers *right);
sable_status sable_integers_not(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *in);

/* The result has the type of `in`. A right shift copies the sign. A shift by the type's bits or
 * more leaves only zeros or signs, and a rotation counts modulo the bits. The bits of a signed
 * amount are read as unsigned, so the i8 -1 is 255. */
sable_status sable_integers_shift_left(sable_stream *stream, sable_integers **out,
                                       const sable_server_key *key, const sable_integers *in,
                                       const sable_integers *amount);
sable_status sable_integers_shift_right(sable_stream *stream, sable_integers **out,
                                        const sable_server_key *key, const sable_integers *in,
                                        const sable_integers *amount);
sable_status sable_integers_rotate_left(sable_stream *stream, sable_integers **out,
                                        const sable_server_key *key, const sable_integers *in,
                                        const sable_integers *amount);
sable_status sable_integers_rotate_right(sable_stream *stream, sable_integers **out,
                                         const sable_server_key *key, const sable_integers *in,
                                         const sable_integers *amount);

/* ---- Short forms for a clear number on the right ----
 *
 * The number counts with its true value, even outside the array's type, and the result is wrapped
 * to the array's type. For the left side or more bits, use sable_integers_constant. */

sable_status sable_integers_add_clear(sable_stream *stream, sable_integers **out,
                                      const sable_server_key *key, const sable_integers *left,
                                      int64_t right);
sable_status sable_integers_subtract_clear(sable_stream *stream, sable_integers **out,
                                           const sable_server_key *key, const sable_integers *left,
                                           int64_t right);
sable_status sable_integers_multiply_clear(sable_stream *stream, sable_integers **out,
                                           const sable_server_key *key, const sable_integers *left,
                                           int64_t right);
sable_status sable_integers_divide_clear(sable_stream *stream, sable_integers **out,
                                         const sable_server_key *key,
                                         const sable_integers *dividend, int64_t divisor);
sable_status sable_integers_remainder_clear(sable_stream *stream, sable_integers **out,
                                            const sable_server_key *key,
                                            const sable_integers *dividend, int64_t divisor);
sable_status sable_integers_and_clear(sable_stream *stream, sable_integers **out,
                                      const sable_server_key *key, const sable_integers *left,
                                      int64_t right);
sable_status sable_integers_or_clear(sable_stream *stream, sable_integers **out,
                                     const sable_server_key *key, const sable_integers *left,
                                     int64_t right);
sable_status sable_integers_xor_clear(sable_stream *stream, sable_integers **out,
                                      const sable_server_key *key, const sable_integers *left,
                                      int64_t right);
sable_status sable_integers_shift_left_clear(sable_stream *stream, sable_integers **out,
                                             const sable_server_key *key, const sable_integers *in,
                                             uint32_t amount);
sable_status sable_integers_shift_right_clear(sable_stream *stream, sable_integers **out,
                                              const sable_server_key *key, const sable_integers *in,
                                              uint32_t amount);
sable_status sable_integers_rotate_left_clear(sable_stream *stream, sable_integers **out,
                                              const sable_server_key *key, const sable_integers *in,
                                              uint32_t amount);
sable_status sable_integers_rotate_right_clear(sable_stream *stream, sable_integers **out,
                                               const sable_server_key *key,
                                               const sable_integers *in, uint32_t amount);

/* Gives booleans. */
sable_status sable_integers_compare_clear(sable_stream *stream, sable_integers **out,
                                          const sable_server_key *key, const sable_integers *left,
                                          sable_comparison comparison, int64_t right);

/* ---- Tables ---- */

/* Replaces each element by its entry. The table's input bits must be those of the array's type,
 * and its entries stand for that type's values in rising order: for i8, entry 0 is that of -128.
 * Entries and result have the type of `signedness` and the table's output bits. More than 4 input
 * bits need the extra keys of sable/lookup.h. */
sable_status sable_integers_lookup(sable_stream *stream, sable_integers **out,
                                   const sable_server_key *key, const sable_integers *in,
                                   const sable_lookup_table *table, sable_signedness signedness);

/* ---- Across the array ---- */

/* Gives an array of one element, which never wraps: its type has log2(count) more bits, rounded
 * up. The sum of booleans counts those that are true. */
sable_status sable_integers_sum(sable_stream *stream, sable_integers **out,
                                const sable_server_key *key, const sable_integers *in);

/* These give an array of one element, of the same type. An empty array is refused. */
sable_status sable_integers_least(sable_stream *stream, sable_integers **out,
                                  const sable_server_key *key, const sable_integers *in);
sable_status sable_integers_greatest(sable_stream *stream, sable_integers **out,
                                     const sable_server_key *key, const sable_integers *in);

/* ---- Copies of elements, which need no key and no bootstrap ---- */

sable_status sable_integers_slice(sable_stream *stream, sable_integers **out,
                                  const sable_integers *in, size_t first, size_t count);

/* The elements at these clear indices, which may repeat. */
sable_status sable_integers_take(sable_stream *stream, sable_integers **out,
                                 const sable_integers *in, const size_t *indices, size_t count);

/* One or more arrays of one type and any lengths, end to end. */
sable_status sable_integers_join(sable_stream *stream, sable_integers **out,
                                 const sable_integers *const *arrays, size_t array_count);

#ifdef __cplusplus
}
#endif
#endif
