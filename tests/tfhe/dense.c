/* The dense form: its values, its noise against the model, its bytes and its part of the key. */
#include <math.h>
#include <string.h>

#include "circuit/engine.h"
#include "device/device.h"
#include "support/tfhe_fixture.h"
#include "tfhe/dense.h"
#include "tfhe/packed.h"
#include "tfhe/ring_noise.h"

enum { LAYOUT_AT = 120, LAYOUT_FIELDS = 4, TOY_RING = 256 };

static key_pair dense_keys(const char *name) {
  const sable_tfhe_params params = named_params(name);
  key_pair pair = {0};
  assert_ok(sable_tfhe_secret_key_generate(&pair.secret, &params));
  const sable_tfhe_key_options extras = {sizeof extras, .transcipher = true};
  assert_ok(sable_tfhe_server_key_generate(&pair.server, pair.secret, &extras));
  return pair;
}

static sable_tfhe_packed *dense_of(key_pair pair, const uint32_t *values, size_t count) {
  sable_tfhe_packed *packed = NULL;
  sable_tfhe_blocks *blocks = encrypted(pair.secret, values, count);
  assert_ok(sbl_tfhe_dense_pack(test_stream, &packed, pair.server, sable_tfhe_blocks_buffer(blocks),
                                count));
  sable_tfhe_blocks_free(blocks);
  return packed;
}

static void any_range_unpacks_and_decrypts(void **state) {
  (void)state;
  enum { COUNT = 3 * TOY_RING + 9 };
  static const size_t ranges[][2] = {{0, COUNT},      {0, 0},     {255, 2},
                                     {256, TOY_RING}, {100, 600}, {COUNT - 1, 1}};
  const key_pair pair = key_pair_through_files(dense_keys("insecure-test"));
  uint32_t *values = random_values(COUNT, 16);
  for (size_t budget = 0; budget <= 1; budget++) {
    sable_tfhe_packed *packed = NULL;
    sable_stream_set_budget(test_stream, budget);
    sable_tfhe_packed *made = dense_of(pair, values, COUNT);
    assert_ok(sable_tfhe_packed_from_bytes(&packed, made->bytes, made->size));
    assert_int_equal(packed->size, LAYOUT_AT + 16 + 4 * (4 * TOY_RING + COUNT + 1));
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
      const size_t first = ranges[i][0];
      const size_t count = ranges[i][1];
      uint32_t opened[COUNT];
      sable_tfhe_blocks *blocks = NULL;
      assert_ok(sable_tfhe_packed_decrypt(opened, count, pair.secret, packed, first));
      assert_memory_equal(opened, values + first, count * sizeof *opened);
      assert_ok(sable_tfhe_blocks_unpack(test_stream, &blocks, pair.server, packed, first, count));
      expect_values(blocks, pair.secret, values + first, count);
    }
    sable_tfhe_packed_free(packed);
    sable_tfhe_packed_free(made);
  }
  sable_stream_set_budget(test_stream, 0);
  test_free(values);
  key_pair_free(pair);
}

/* Fresh blocks have far less noise than packing adds. The CPU takes a part of a ring, for time. */
static void the_default_set_has_the_noise_of_the_model(void **state) {
  (void)state;
  static const uint32_t zeros[2 * 2048];
  const size_t count = strcmp(sable_stream_device(test_stream)->name, "cpu") == 0 ? 512 : 4096;
  const key_pair pair = dense_keys("default");
  const sbl_tfhe_secret_key *secret = NULL;
  const sbl_part_design *design = NULL;
  sable_tfhe_blocks *blocks = NULL;
  sable_tfhe_packed *packed = dense_of(pair, zeros, count);
  assert_ok(sbl_tfhe_secret_key_open(&secret, pair.secret));
  assert_ok(sbl_tfhe_part_design(&design, pair.server, SBL_TFHE_DENSE_PART));
  assert_ok(sable_tfhe_blocks_unpack(test_stream, &blocks, pair.server, packed, 0, count));
  uint64_t *phases =
      read_phases(sable_tfhe_blocks_buffer(blocks), secret->set.block, secret->large_bits, count);
  double measured = 0;
  for (size_t i = 0; i < count; i++)
    measured += pow(ldexp((double)(int64_t)phases[i], -64), 2) / (double)count;
  sbl_ring_layout filled = packed->layout;
  filled.group_size = count < filled.group_size ? (uint32_t)count : filled.group_size;
  const double model = sbl_packing_variance(design, filled);
  print_message("measured 2^%.2f, model 2^%.2f\n", log2(measured), log2(model));
  assert_true(measured > 0.65 * model && measured < 1.4 * model);
  test_free(phases);
  sable_tfhe_blocks_free(blocks);
  sable_tfhe_packed_free(packed);
  key_pair_free(pair);
}

/* Circuits may add copies of one block up to their copy budget. */
static void every_set_for_tables_has_a_reliable_design(void **state) {
  (void)state;
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++) {
    const sable_tfhe_params params = named_params(sable_tfhe_params_name_at(i));
    sbl_tfhe_set set;
    sbl_part_design designs[SBL_TFHE_PART_COUNT];
    const sbl_part_design *design = &designs[SBL_TFHE_DENSE_PART];
    assert_ok(sbl_tfhe_set_create(&set, &params));
    const bool designed = sbl_tfhe_dense_feature.design(designs, &set);
    assert_int_equal(designed, sbl_circuit_set_check(&set) == SABLE_OK);
    if (!designed || set.info.insecure)
      continue;
    const uint32_t size = params.polynomial_size;
    const double share =
        sbl_packing_variance(design, (sbl_ring_layout){params.glwe_dimension, size, size, 32}) /
        set.info.result_variance;
    const double noise = sbl_circuit_copy_budget(&set) * sqrt(1 + share);
    print_message("%s: %ux%u, %zu bytes, adds 2^%.1f of a bootstrap's variance\n", set.info.name,
                  design->packing.decomposition.base_log, design->packing.decomposition.level_count,
                  sbl_part_design_size(design, true), log2(share));
    assert_true(sbl_part_design_is_secure(design));
    assert_true(sbl_tfhe_log2_failure(&set, 0x1p-6, noise) <= -128);
    designs[SBL_TFHE_DENSE_PART].packing.decomposition = (sable_decomposition){21, 1};
    assert_false(sbl_tfhe_dense_feature.fits(designs, &set));
  }
}

static void other_layouts_and_keys_are_refused(void **state) {
  (void)state;
  static const uint32_t values[TOY_RING];
  const key_pair pair = dense_keys("insecure-test");
  sable_tfhe_packed *packed = dense_of(pair, values, TOY_RING);
  sable_tfhe_packed *other = NULL;
  uint32_t *layout = (uint32_t *)packed->payload;
  for (size_t i = 0; i < LAYOUT_FIELDS; i++) {
    layout[i] *= 2;
    assert_refused(sable_tfhe_packed_from_bytes(&other, packed->bytes, packed->size),
                   SABLE_ERROR_FORMAT, "no valid layout");
    layout[i] /= 2;
  }
  sable_server_key *plain = NULL;
  assert_ok(sable_tfhe_server_key_generate(&plain, pair.secret, NULL));
  assert_refused(sbl_tfhe_dense_pack(test_stream, &other, plain, (sable_buffer){0}, 1),
                 SABLE_ERROR_UNSUPPORTED, "keygen --transcipher");
  assert_null(other);
  sable_server_key_free(plain);
  sable_tfhe_packed_free(packed);
  key_pair_free(pair);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_range_unpacks_and_decrypts),
      cmocka_unit_test(the_default_set_has_the_noise_of_the_model),
      cmocka_unit_test(every_set_for_tables_has_a_reliable_design),
      cmocka_unit_test(other_layouts_and_keys_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
