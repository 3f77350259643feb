/* Packing from the small key, not the large one, takes a key of less than half the size. */
#include "tfhe/compression.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/blocks.h"
#include "tfhe/packed.h"
#include "tfhe/params.h"
#include "tfhe/ring_noise.h"
#include "tfhe/ring_pack.h"
#include "torus/torus.h"

/* The published ring and its noise, which is T43 on 64-bit words, taken modulo 2^32. */
enum { WORD_BITS = 32, GLWE_DIMENSION = 4, POLYNOMIAL_SIZE = 256, NOISE_LOG = 43 - 32 };
enum { FEWEST_KEPT_BITS = 12, MOST_KEPT_BITS = 24 };

bool sbl_tfhe_compression_layout(sbl_ring_layout *layout, const sbl_tfhe_set *set,
                                 const sbl_part_design *design, double noise) {
  const sable_glwe_shape ring = design->packing.output;
  for (uint32_t group_size = ring.polynomial_size; group_size > 0; group_size /= 2)
    for (uint32_t bits = FEWEST_KEPT_BITS; bits <= MOST_KEPT_BITS; bits++) {
      /* One bit is spare, for a secret with more ones than the model's average. */
      *layout = (sbl_ring_layout){ring.glwe_dimension, ring.polynomial_size, group_size, bits - 1};
      if (sbl_failure_is_allowed(set, sbl_compression_log2_failure(set, design, *layout, noise))) {
        layout->kept_bits = bits;
        return true;
      }
    }
  return false;
}

/* The fewest levels that give the largest groups, for the noisiest input of a lookup. */
static bool design_part(sbl_part_design *designs, const sbl_tfhe_set *set) {
  static const sable_decomposition choices[] = {{4, 3}, {3, 5}, {2, 10}};
  sbl_part_design design = {
      .sort = SBL_PART_PACKING,
      .packing = {.input = set->keyswitch.output,
                  .output = {WORD_BITS, sbl_tfhe_set_is_toy(set) ? 1 : GLWE_DIMENSION,
                             POLYNOMIAL_SIZE}},
      .noise = {.bound_log = NOISE_LOG}};
  uint32_t best_group_size = 0;
  for (size_t i = 0; i < SBL_COUNT_OF(choices); i++) {
    sbl_ring_layout layout;
    design.packing.decomposition = choices[i];
    if (sbl_tfhe_compression_layout(&layout, set, &design, set->params.max_norm) &&
        layout.group_size > best_group_size) {
      best_group_size = layout.group_size;
      designs[SBL_TFHE_COMPRESSION_PART] = design;
    }
  }
  return best_group_size > 0;
}

static bool part_fits(const sbl_part_design *designs, const sbl_tfhe_set *set) {
  const sbl_part_design *design = &designs[SBL_TFHE_COMPRESSION_PART];
  sbl_ring_layout layout;
  return sbl_lwe_shapes_equal(design->packing.input, set->keyswitch.output) &&
         design->packing.function_count == 0 &&
         sbl_tfhe_compression_layout(&layout, set, design, set->params.max_norm);
}

static sable_status generate_part(sbl_key_part *parts, const sbl_tfhe_secret_key *secret) {
  sbl_key_part *part = &parts[SBL_TFHE_COMPRESSION_PART];
  uint8_t *bits = NULL;
  sable_status status =
      sbl_ring_secret(&bits, sbl_sample_shape(part->design.packing.output).dimension, secret,
                      SBL_COMPRESSION_SECRET_LABEL);
  if (status == SABLE_OK)
    status = sbl_packing_part_generate(part, secret->small_bits, bits);
  sbl_secret_free(bits);
  return status;
}

const sbl_tfhe_feature sbl_tfhe_compression_feature = {
    .purpose = "compression",
    .mend = "generate the server key from the secret key",
    .design = design_part,
    .fits = part_fits,
    .generate = generate_part};

sable_status sbl_tfhe_compress_from(sable_stream *stream, sable_tfhe_packed **packed,
                                    const sable_server_key *key, sable_buffer in, size_t count,
                                    double noise) {
  *packed = NULL;
  const sbl_tfhe_set *set = NULL;
  const sbl_part_design *design = NULL;
  sbl_ring_layout layout;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  SBL_TRY(sbl_tfhe_part_design(&design, key, SBL_TFHE_COMPRESSION_PART));
  if (!sbl_tfhe_compression_layout(&layout, set, design, noise))
    return SBL_FAIL(
        SABLE_ERROR_NOISE,
        "the blocks have noise %.6g, too much to compress; clear it with a lookup first", noise);
  SBL_TRY(sbl_tfhe_packed_create_in_rings(packed, &key->common.owner, set, SBL_TFHE_FORM_COMPRESSED,
                                          layout, count, noise));
  return sbl_tfhe_packed_finish(packed,
                                sbl_ring_pack(stream, *packed, key, SBL_TFHE_COMPRESSION_PART,
                                              !set->params.under_small_key, in));
}

sable_status sable_tfhe_blocks_compress(sable_stream *stream, sable_tfhe_packed **packed,
                                        const sable_server_key *key, const sable_tfhe_blocks *in) {
  SBL_REQUIRE(packed);
  *packed = NULL;
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  SBL_TRY(sbl_owner_check(&in->owner, &key->common.owner, "the array of blocks"));
  return sbl_tfhe_compress_from(stream, packed, key, in->words, in->count, in->noise);
}
