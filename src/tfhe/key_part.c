/* All that differs between the sorts of parts, apart from their generation. */
#include "tfhe/key_part.h"

#include <stdio.h>
#include <string.h>

#include "base/size.h"
#include "base/status.h"
#include "tfhe/params.h"
#include "torus/torus.h"

#define FIELD(name) offsetof(sbl_part_design, name)

/* Where a design keeps the numbers of its shape, in the order of files. An offset of 0 ends it. */
static const size_t shape_fields[][SBL_STORED_SHAPE_SIZE + 1] = {
    [SBL_PART_KEYSWITCH] = {FIELD(keyswitch.input.word_bits), FIELD(keyswitch.input.dimension),
                            FIELD(keyswitch.output.word_bits), FIELD(keyswitch.output.dimension),
                            FIELD(keyswitch.decomposition.base_log),
                            FIELD(keyswitch.decomposition.level_count)},
    [SBL_PART_BOOTSTRAP] = {FIELD(bootstrap.input_dimension), FIELD(bootstrap.word_bits),
                            FIELD(bootstrap.glwe_dimension), FIELD(bootstrap.polynomial_size),
                            FIELD(bootstrap.group_size), FIELD(bootstrap.decomposition.base_log),
                            FIELD(bootstrap.decomposition.level_count)},
    [SBL_PART_PACKING] = {FIELD(packing.input.word_bits), FIELD(packing.input.dimension),
                          FIELD(packing.output.word_bits), FIELD(packing.output.glwe_dimension),
                          FIELD(packing.output.polynomial_size),
                          FIELD(packing.decomposition.base_log),
                          FIELD(packing.decomposition.level_count), FIELD(packing.function_count)},
};

sbl_stored_design sbl_part_design_store(const sbl_part_design *design) {
  sbl_stored_design stored = {.sort = design->sort,
                              .noise_bound_log = design->noise.bound_log,
                              .noise_deviation =
                                  design->noise.bound_log ? 0 : design->noise.deviation};
  const size_t *fields = shape_fields[design->sort];
  for (size_t i = 0; fields[i]; i++)
    memcpy(&stored.shape[i], (const char *)design + fields[i], sizeof(uint32_t));
  return stored;
}

static bool stored_equal(const sbl_stored_design *left, const sbl_stored_design *right) {
  return left->sort == right->sort && left->noise_bound_log == right->noise_bound_log &&
         left->noise_deviation == right->noise_deviation &&
         memcmp(left->shape, right->shape, sizeof left->shape) == 0;
}

bool sbl_part_designs_equal(const sbl_part_design *left, const sbl_part_design *right) {
  const sbl_stored_design stored[] = {sbl_part_design_store(left), sbl_part_design_store(right)};
  return stored_equal(&stored[0], &stored[1]);
}

/* The key that a part's ciphertexts are under, with a GLWE key laid end to end. */
static sable_lwe_shape output_key(const sbl_part_design *design) {
  if (design->sort == SBL_PART_KEYSWITCH)
    return design->keyswitch.output;
  if (design->sort == SBL_PART_PACKING)
    return sbl_sample_shape(design->packing.output);
  const sable_bootstrap_shape *shape = &design->bootstrap;
  return (sable_lwe_shape){shape->word_bits, shape->glwe_dimension * shape->polynomial_size};
}

static sable_status check_shape(const sbl_part_design *design) {
  if (design->sort == SBL_PART_KEYSWITCH)
    return sbl_keyswitch_shape_check(&design->keyswitch);
  if (design->sort == SBL_PART_PACKING)
    return sbl_packing_shape_check(&design->packing);
  return sbl_bootstrap_shape_check(&design->bootstrap);
}

static bool noise_is_valid(sable_tfhe_noise noise, uint32_t word_bits) {
  return noise.bound_log ? noise.bound_log < word_bits - 1
                         : noise.deviation > 0 && noise.deviation < 1;
}

sable_status sbl_part_design_load(sbl_part_design *design, const sbl_stored_design *stored) {
  if (stored->sort == SBL_PART_ABSENT || stored->sort >= SBL_COUNT_OF(shape_fields))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "a part is of the unknown sort %u", stored->sort);
  memset(design, 0, sizeof *design);
  design->sort = (sbl_part_sort)stored->sort;
  design->noise = (sable_tfhe_noise){stored->noise_bound_log, stored->noise_deviation};
  const size_t *fields = shape_fields[design->sort];
  for (size_t i = 0; fields[i]; i++)
    memcpy((char *)design + fields[i], &stored->shape[i], sizeof(uint32_t));
  SBL_TRY(check_shape(design));
  const sbl_stored_design again = sbl_part_design_store(design);
  if (!stored_equal(stored, &again) || !noise_is_valid(design->noise, output_key(design).word_bits))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "a part's noise or shape is not valid");
  return SABLE_OK;
}

bool sbl_part_design_is_secure(const sbl_part_design *design) {
  return sbl_tfhe_key_is_secure(output_key(design), design->noise);
}

size_t sbl_part_design_size(const sbl_part_design *design, bool seeded) {
  if (design->sort == SBL_PART_KEYSWITCH)
    return sbl_keyswitch_raw_size(&design->keyswitch, seeded);
  if (design->sort == SBL_PART_PACKING)
    return sbl_packing_raw_size(&design->packing, seeded);
  return sbl_bootstrap_raw_size(&design->bootstrap, seeded);
}

void sbl_part_design_describe(char *text, size_t size, const sbl_part_design *design) {
  if (design->sort == SBL_PART_KEYSWITCH) {
    const sable_keyswitch_shape *shape = &design->keyswitch;
    (void)snprintf(text, size, "keyswitch %ux%u from %u to %u", shape->decomposition.base_log,
                   shape->decomposition.level_count, shape->input.dimension,
                   shape->output.dimension);
  } else if (design->sort == SBL_PART_PACKING) {
    const sable_packing_shape *shape = &design->packing;
    (void)snprintf(text, size, "%spacking %ux%u from %u to k=%u, N=%u",
                   shape->function_count ? "functional " : "", shape->decomposition.base_log,
                   shape->decomposition.level_count, shape->input.dimension,
                   shape->output.glwe_dimension, shape->output.polynomial_size);
  } else {
    const sable_bootstrap_shape *shape = &design->bootstrap;
    (void)snprintf(text, size, "bootstrap %ux%u from %u to k=%u, N=%u in groups of %u",
                   shape->decomposition.base_log, shape->decomposition.level_count,
                   shape->input_dimension, shape->glwe_dimension, shape->polynomial_size,
                   shape->group_size);
  }
}

sable_status sbl_device_part_create(sable_stream *stream, sbl_device_part *copy,
                                    const sbl_key_part *part) {
  const sable_seed *seed = part->seeded ? &part->seed : NULL;
  sbl_part_design design = part->design;
  if (design.sort == SBL_PART_KEYSWITCH) {
    design.keyswitch.struct_size = sizeof design.keyswitch;
    return sable_keyswitch_key_create(stream, &copy->keyswitch, &design.keyswitch, seed,
                                      part->words, part->size);
  }
  if (design.sort == SBL_PART_PACKING) {
    design.packing.struct_size = sizeof design.packing;
    return sable_packing_key_create(stream, &copy->packing, &design.packing, seed, part->words,
                                    part->size);
  }
  design.bootstrap.struct_size = sizeof design.bootstrap;
  return sable_bootstrap_key_create(stream, &copy->bootstrap, &design.bootstrap, seed, part->words,
                                    part->size);
}

void sbl_device_part_free(sbl_device_part copy, sbl_part_sort sort) {
  if (sort == SBL_PART_KEYSWITCH)
    sable_keyswitch_key_free(copy.keyswitch);
  else if (sort == SBL_PART_PACKING)
    sable_packing_key_free(copy.packing);
  else
    sable_bootstrap_key_free(copy.bootstrap);
}
