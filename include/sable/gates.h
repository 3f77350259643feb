/* Boolean gates on arrays of encrypted bits. Each gate bootstraps, so circuits have any depth.
 *
 * A bit is a ciphertext of the shape of its set's blocks, with 1/8 of the torus for true and -1/8
 * for false, as in TFHE-rs. Keys come from sable/tfhe.h. Any set will do; "boolean" is made for
 * gates, and its stated bound on failures is 2^-64 a gate.
 *
 * Arrays follow the rules of sable/tfhe.h's arrays of blocks: they never change, each call queues
 * its work and creates its output, and objects of different keys never mix. */
#ifndef SABLE_GATES_H
#define SABLE_GATES_H

#include <stdbool.h>
#include <stddef.h>

#include "sable/tfhe.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sable_tfhe_booleans sable_tfhe_booleans;

/* No secret reaches the device. */
sable_status sable_tfhe_booleans_encrypt(sable_stream *stream, sable_tfhe_booleans **out,
                                         const sable_secret_key *key, const bool *values,
                                         size_t count);

/* Waits for the stream. `count` must be the array's. */
sable_status sable_tfhe_booleans_decrypt(sable_stream *stream, bool *values, size_t count,
                                         const sable_secret_key *key,
                                         const sable_tfhe_booleans *in);

void sable_tfhe_booleans_free(sable_tfhe_booleans *bits); /* NULL is allowed */
size_t sable_tfhe_booleans_count(const sable_tfhe_booleans *bits);

/* ---- Gates, bit by bit ----
 *
 * Operands must have the same count, and may be the same array. A gate that would fail more often
 * than the set's bound allows is SABLE_ERROR_NOISE. With a named set, that never happens to bits
 * that were encrypted or that came from gates. */

typedef enum sable_gate {
  SABLE_GATE_AND = 0,
  SABLE_GATE_OR = 1,
  SABLE_GATE_XOR = 2,
  SABLE_GATE_NAND = 3,
  SABLE_GATE_NOR = 4,
  SABLE_GATE_XNOR = 5
} sable_gate;

/* One blind rotation and one keyswitch for each bit. */
sable_status sable_tfhe_booleans_gate(sable_stream *stream, sable_tfhe_booleans **out,
                                      const sable_server_key *key, sable_gate gate,
                                      const sable_tfhe_booleans *left,
                                      const sable_tfhe_booleans *right);

/* Two blind rotations for each bit, and one keyswitch if the set is `under_small_key`, else two. */
sable_status sable_tfhe_booleans_mux(sable_stream *stream, sable_tfhe_booleans **out,
                                     const sable_server_key *key,
                                     const sable_tfhe_booleans *condition,
                                     const sable_tfhe_booleans *if_true,
                                     const sable_tfhe_booleans *if_false);

/* Needs no key, and adds no noise. */
sable_status sable_tfhe_booleans_not(sable_stream *stream, sable_tfhe_booleans **out,
                                     const sable_tfhe_booleans *in);

/* The noise model's failure rates, for operands with the most noise that gates leave. */
typedef struct sable_tfhe_gates_info {
  size_t struct_size;      /* set it to sizeof(sable_tfhe_gates_info) */
  double log2_and_failure; /* and that of or, nand and nor */
  double log2_xor_failure; /* and that of xnor */
  double log2_mux_failure;
  double mux_variance; /* of a mux's result; that of any other gate is a lookup's */
} sable_tfhe_gates_info;

sable_status sable_tfhe_gates_describe(sable_tfhe_gates_info *info,
                                       const sable_tfhe_params *params);

/* ---- To and from blocks, which can be packed, stored and put through tables ----
 *
 * False is the value 0, and true is 2^(message_bits-1), which is 1 with the set "boolean". Blocks
 * of any other value give bits that mean nothing. Noise is unchanged. */

sable_status sable_tfhe_booleans_from_blocks(sable_stream *stream, sable_tfhe_booleans **out,
                                             const sable_tfhe_blocks *in);
sable_status sable_tfhe_booleans_to_blocks(sable_stream *stream, sable_tfhe_blocks **out,
                                           const sable_tfhe_booleans *in);

/* ---- Raw words, as sable/tfhe_raw.h has them for blocks ---- */

/* The bits are taken to have the most noise that gates leave. */
sable_status sable_tfhe_booleans_import(sable_stream *stream, sable_tfhe_booleans **out,
                                        const sable_tfhe_params *params,
                                        const sable_fingerprint *fingerprint, const void *words,
                                        size_t size);
sable_status sable_tfhe_booleans_export(sable_stream *stream, void *words, size_t size,
                                        const sable_tfhe_booleans *in);

#ifdef __cplusplus
}
#endif
#endif
