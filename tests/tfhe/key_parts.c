/* A server key's optional parts: keys that lack them, and files that describe them otherwise. */
#include <string.h>

#include "support/tfhe_fixture.h"
#include "tfhe/arrival.h"
#include "tfhe/compression.h"
#include "tfhe/params.h"
#include "tfhe/ring_noise.h"

static sbl_tfhe_key_plan plan_of(const sable_server_key *key) {
  sbl_tfhe_key_plan plan;
  for (size_t i = 0; i < SBL_TFHE_PART_COUNT; i++) {
    plan.designs[i] = ((const sbl_tfhe_server_key *)key)->parts[i].design;
    plan.seeded[i] = true;
  }
  return plan;
}

static sable_status generate_parts(sbl_tfhe_server_key *key, const void *secret) {
  for (sbl_tfhe_part i = SBL_TFHE_BOOTSTRAP_PART; i <= SBL_TFHE_COMPRESSION_PART; i++)
    if (key->parts[i].words)
      assert_ok(sbl_tfhe_part_row_of(i)->feature->generate(key->parts, secret));
  return SABLE_OK;
}

static sable_status clear_parts(sbl_tfhe_server_key *key, const void *secret) {
  (void)secret;
  for (size_t i = 0; i < SBL_TFHE_PART_COUNT; i++)
    if (key->parts[i].words)
      memset(key->parts[i].words, 0, key->parts[i].size);
  return SABLE_OK;
}

/* Saves a key of any plan, as another version might, and loads it. */
static sable_status load_planned(sable_server_key **key, const sable_secret_key *owner,
                                 const sbl_tfhe_key_plan *plan, sbl_tfhe_part_filler *fill) {
  const char *path = test_path("planned.key");
  const sbl_tfhe_secret_key *secret = NULL;
  assert_ok(sbl_tfhe_secret_key_open(&secret, owner));
  assert_ok(
      sbl_tfhe_server_key_create(key, &owner->common.owner, &secret->set, plan, fill, secret));
  assert_ok(sable_server_key_save(*key, path, true));
  sable_server_key_free(*key);
  return sable_server_key_load(key, path);
}

static const uint32_t values[] = {3, 15, 0};

static sable_status arrive_and_compress(const sable_server_key *key) {
  sable_public_key *public_key = NULL;
  sable_tfhe_packed *in = NULL;
  sable_tfhe_packed *out = NULL;
  sable_tfhe_blocks *blocks = NULL;
  uint32_t actual[3];
  assert_ok(sable_tfhe_public_key_generate(&public_key, keys.secret));
  assert_ok(sable_tfhe_packed_encrypt_public(&in, public_key, values, 3));
  sable_status status = sable_tfhe_blocks_unpack(test_stream, &blocks, key, in, 0, 3);
  if (status == SABLE_OK)
    status = sable_tfhe_blocks_compress(test_stream, &out, key, blocks);
  if (status == SABLE_OK) {
    assert_ok(sable_tfhe_packed_decrypt(actual, 3, keys.secret, out, 0));
    assert_memory_equal(actual, values, sizeof values);
  }
  sable_tfhe_blocks_free(blocks);
  sable_tfhe_packed_free(out);
  sable_tfhe_packed_free(in);
  sable_public_key_free(public_key);
  return status;
}

static void expect_use(const sbl_tfhe_key_plan *plan, sable_status status, const char *words) {
  sable_server_key *key = NULL;
  assert_ok(load_planned(&key, keys.secret, plan, generate_parts));
  assert_refused(arrive_and_compress(key), status, words);
  sable_server_key_free(key);
}

static void parts_list_themselves(void **state) {
  (void)state;
  static const char *const names[] = {"keyswitch", "bootstrap", "arrival", "compression"};
  sable_key_part_info part = {.struct_size = sizeof part};
  for (size_t i = 0; i < 4; i++) {
    assert_ok(sable_server_key_describe_part(&part, keys.server, i));
    assert_string_equal(part.name, names[i]);
  }
  assert_refused(sable_server_key_describe_part(&part, keys.server, 4), SABLE_ERROR_ARGUMENT,
                 "has 4");
  assert_ok(sable_server_key_describe_part(&part, keys.server, 0));
  assert_string_equal(part.shape, "keyswitch 3x5 from 256 to 16");
  assert_int_equal(part.size, 256 * 5 * 4);
  sable_server_key *key = NULL;
  assert_refused(sable_tfhe_server_key_generate(&key, keys.secret, &(sable_tfhe_key_options){0}),
                 SABLE_ERROR_ARGUMENT, "struct_size");
}

static void other_decompositions_open_and_work(void **state) {
  (void)state;
  sbl_tfhe_key_plan plan = plan_of(keys.server);
  plan.designs[SBL_TFHE_ARRIVAL_PART].keyswitch.decomposition = (sable_decomposition){2, 9};
  plan.designs[SBL_TFHE_COMPRESSION_PART].packing.decomposition = (sable_decomposition){3, 7};
  plan.designs[SBL_TFHE_COMPRESSION_PART].packing.output.polynomial_size = 512;
  expect_use(&plan, SABLE_OK, "");
  plan.designs[SBL_TFHE_ARRIVAL_PART].keyswitch.input.dimension = 512;
  expect_use(&plan, SABLE_ERROR_KEY, "made together");
}

static void a_noisier_packing_key_takes_smaller_groups(void **state) {
  (void)state;
  const sbl_tfhe_set *set = NULL;
  sbl_ring_layout layout;
  sbl_tfhe_key_plan plan = plan_of(keys.server);
  sbl_part_design *design = &plan.designs[SBL_TFHE_COMPRESSION_PART];
  design->noise.bound_log = 18;
  assert_ok(sbl_tfhe_server_key_set(&set, keys.server));
  assert_true(sbl_tfhe_compression_layout(&layout, set, design, 1));
  assert_in_range(layout.group_size, 1, 2);
  expect_use(&plan, SABLE_OK, "");
}

static void a_missing_part_is_named(void **state) {
  (void)state;
  sbl_tfhe_key_plan plan = plan_of(keys.server);
  plan.designs[SBL_TFHE_COMPRESSION_PART].sort = SBL_PART_ABSENT;
  expect_use(&plan, SABLE_ERROR_UNSUPPORTED, "no keys for compression; generate");
  plan.designs[SBL_TFHE_ARRIVAL_PART].sort = SBL_PART_ABSENT;
  expect_use(&plan, SABLE_ERROR_UNSUPPORTED, "a public key has encrypted; generate");
}

static void expect_unusable(sbl_tfhe_key_plan *plan, const char *words) {
  sable_server_key *key = NULL;
  assert_refused(load_planned(&key, keys.secret, plan, clear_parts), SABLE_ERROR_FORMAT, words);
  *plan = plan_of(keys.server);
}

static void designs_are_not_trusted(void **state) {
  (void)state;
  sbl_tfhe_key_plan plan = plan_of(keys.server);
  sbl_part_design *arrival = &plan.designs[SBL_TFHE_ARRIVAL_PART];
  sbl_part_design *compression = &plan.designs[SBL_TFHE_COMPRESSION_PART];
  arrival->keyswitch.decomposition.level_count = 1;
  expect_unusable(&plan, "fail too often");
  arrival->keyswitch.decomposition.base_log = 40;
  expect_unusable(&plan, "base_log is 40");
  arrival->keyswitch.output.dimension = 20;
  expect_unusable(&plan, "do not fit");
  arrival->noise.bound_log = 0;
  expect_unusable(&plan, "not valid");
  *arrival = *compression;
  expect_unusable(&plan, "wrong sort");
  compression->noise.bound_log = 25;
  expect_unusable(&plan, "fail too often");
  compression->packing.function_count = 2;
  expect_unusable(&plan, "do not fit");
  plan.designs[SBL_TFHE_KEYSWITCH_PART].keyswitch.decomposition.level_count = 6;
  expect_unusable(&plan, "do not fit");
  plan.designs[SBL_TFHE_BOOTSTRAP_PART].sort = SBL_PART_ABSENT;
  expect_unusable(&plan, "missing");
  plan = (sbl_tfhe_key_plan){0};
  expect_unusable(&plan, "missing");
}

static void a_secure_set_takes_no_weak_part(void **state) {
  (void)state;
  sbl_tfhe_set set;
  assert_ok(sbl_tfhe_set_create(&set, NULL));
  sbl_tfhe_key_plan plan = sbl_tfhe_least_plan(&set, true);
  assert_true(sbl_tfhe_compression_feature.design(plan.designs, &set));
  assert_ok(sbl_tfhe_plan_check(&plan, &set));
  plan.designs[SBL_TFHE_COMPRESSION_PART].noise.bound_log--;
  assert_refused(sbl_tfhe_plan_check(&plan, &set), SABLE_ERROR_INSECURE, "compression part");
}

static void expect_secure_rings(const sable_tfhe_params *params) {
  sbl_tfhe_set set;
  sbl_part_design designs[SBL_TFHE_PART_COUNT];
  assert_ok(sbl_tfhe_set_create(&set, params));
  assert_true(set.info.insecure);
  assert_true(sbl_tfhe_compression_feature.design(designs, &set));
  assert_true(sbl_part_design_is_secure(&designs[SBL_TFHE_COMPRESSION_PART]));
  assert_true(sbl_tfhe_arrival_feature.design(designs, &set));
  assert_true(sbl_tfhe_key_is_secure(designs[SBL_TFHE_ARRIVAL_PART].keyswitch.input,
                                     (sable_tfhe_noise){.bound_log = SBL_PUBLIC_NOISE_LOG}));
}

/* Both sets need the opt-in, and yet keep secrets, which a tiny ring would give away. */
static void the_opt_in_does_not_weaken_the_rings(void **state) {
  (void)state;
  sable_tfhe_params params = named_params("boolean");
  params.max_norm = 16;
  expect_secure_rings(&params);
  params = named_params("boolean");
  params.lwe_dimension--;
  expect_secure_rings(&params);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(parts_list_themselves),
      cmocka_unit_test(other_decompositions_open_and_work),
      cmocka_unit_test(a_noisier_packing_key_takes_smaller_groups),
      cmocka_unit_test(a_missing_part_is_named),
      cmocka_unit_test(designs_are_not_trusted),
      cmocka_unit_test(a_secure_set_takes_no_weak_part),
      cmocka_unit_test(the_opt_in_does_not_weaken_the_rings),
  };
  return cmocka_run_group_tests(tests, keys_set_up, keys_tear_down);
}
