#include "tfhe/dense.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/packed.h"
#include "tfhe/ring_noise.h"
#include "tfhe/ring_pack.h"
#include "torus/torus.h"

enum { WORD_BITS = 64, KEPT_BITS = 32, TABLE_MESSAGE_BITS = 4 };

/* Only tables have a use for the form. */
static bool suits(const sbl_tfhe_set *set) {
  return set->params.word_bits == WORD_BITS && !set->params.under_small_key &&
         set->params.message_bits == TABLE_MESSAGE_BITS;
}

static sbl_ring_layout layout_of(const sbl_tfhe_set *set) {
  const uint32_t size = set->params.polynomial_size;
  return (sbl_ring_layout){set->params.glwe_dimension, size, size, KEPT_BITS};
}

bool sbl_tfhe_dense_layout_fits(const sbl_tfhe_set *set, sbl_ring_layout layout) {
  const sbl_ring_layout expected = layout_of(set);
  return suits(set) && memcmp(&layout, &expected, sizeof layout) == 0;
}

static sbl_part_design design_with(const sbl_tfhe_set *set, sable_decomposition decomposition) {
  return (sbl_part_design){.sort = SBL_PART_PACKING,
                           .packing = {.input = set->block,
                                       .output = sbl_ring_shape(layout_of(set), WORD_BITS),
                                       .decomposition = decomposition},
                           .noise = set->params.glwe_noise};
}

static bool part_fits(const sbl_part_design *designs, const sbl_tfhe_set *set) {
  const sbl_part_design *design = &designs[SBL_TFHE_DENSE_PART];
  const sbl_part_design expected = design_with(set, design->packing.decomposition);
  if (!suits(set) || !sbl_part_designs_equal(design, &expected))
    return false;
  const double share = sbl_packing_variance(design, layout_of(set)) / set->info.result_variance;
  const double half_box = ldexp(1, -TABLE_MESSAGE_BITS - 2);
  const double worst_noise = set->params.max_norm * sqrt(1 + share);
  return share <= SBL_DENSE_NOISE_SHARE &&
         (set->info.insecure ||
          sbl_failure_is_allowed(set, sbl_tfhe_log2_failure(set, half_box, worst_noise)));
}

/* The fewest levels that fit. */
static bool design_part(sbl_part_design *designs, const sbl_tfhe_set *set) {
  static const sable_decomposition choices[] = {{14, 2}, {11, 3}, {9, 4}};
  for (size_t i = 0; i < SBL_COUNT_OF(choices); i++) {
    designs[SBL_TFHE_DENSE_PART] = design_with(set, choices[i]);
    if (part_fits(designs, set))
      return true;
  }
  return false;
}

static sable_status generate_part(sbl_key_part *parts, const sbl_tfhe_secret_key *secret) {
  return sbl_packing_part_generate(&parts[SBL_TFHE_DENSE_PART], secret->large_bits,
                                   secret->large_bits);
}

const sbl_tfhe_feature sbl_tfhe_dense_feature = {
    .purpose = "transciphering",
    .request = SBL_TFHE_TRANSCIPHER,
    .mend = "make one with `sable keygen --transcipher --from secret.key`, or in a program with "
            "the option `transcipher`",
    .design = design_part,
    .fits = part_fits,
    .generate = generate_part};

sable_status sbl_tfhe_dense_pack(sable_stream *stream, sable_tfhe_packed **packed,
                                 const sable_server_key *key, sable_buffer in, size_t count) {
  *packed = NULL;
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  SBL_TRY(sbl_tfhe_packed_create_in_rings(packed, &key->common.owner, set, SBL_TFHE_FORM_DENSE,
                                          layout_of(set), count, 1));
  return sbl_tfhe_packed_finish(
      packed, sbl_ring_pack(stream, *packed, key, SBL_TFHE_DENSE_PART, false, in));
}

/* `words` and `ring` each have room for a GLWE ciphertext, on the host and on the device. */
static sable_status extract_range(sable_stream *stream, sable_buffer out, uint64_t *words,
                                  sable_buffer ring, const sable_tfhe_packed *packed, size_t first,
                                  size_t count) {
  const sable_glwe_shape shape = sbl_ring_shape(packed->layout, WORD_BITS);
  const size_t block_size = packed->set.info.block_size;
  for (size_t done = 0; done < count;) {
    const size_t slot = (first + done) % shape.polynomial_size;
    const size_t length = sbl_size_min(count - done, shape.polynomial_size - slot);
    sbl_ring_group_load(words, sbl_tfhe_packed_words(packed, first + done - slot), packed->layout,
                        slot + length);
    SBL_TRY(sable_buffer_write(stream, ring, words, ring.size));
    SBL_TRY(sable_torus_sample_extract(
        stream, sable_buffer_slice(out, done * block_size, length * block_size), ring,
        (sable_samples){(uint32_t)slot, (uint32_t)length, 1}, shape, 1));
    done += length;
  }
  return SABLE_OK;
}

sable_status sbl_tfhe_dense_unpack(sable_stream *stream, sable_buffer out,
                                   const sable_tfhe_packed *packed, size_t first, size_t count) {
  const size_t ring_size = sbl_glwe_size(sbl_ring_shape(packed->layout, WORD_BITS), 1);
  uint64_t *words = sbl_alloc(ring_size, 1);
  sable_buffer ring = {0};
  sable_status status = words ? sable_buffer_alloc(stream, &ring, ring_size) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    status = extract_range(stream, out, words, ring, packed, first, count);
  sable_buffer_free(stream, &ring);
  sbl_free(words);
  return status;
}
