/* Holds the model of public-key encryption, arrival and compression against measured noise, from
 * both sides, with the default set's real keys. Keys and noise come from the system's generator. */
#include <math.h>
#include <string.h>

#include "support/tfhe_fixture.h"
#include "tfhe/arrival.h"
#include "tfhe/compression.h"
#include "tfhe/glwe_secret.h"
#include "tfhe/packed.h"
#include "tfhe/public_key.h"
#include "tfhe/ring_noise.h"
#include "torus/torus.h"

enum { SIZE = 2048, PUBLIC_COUNT = 64 * SIZE };

#ifdef __SANITIZE_ADDRESS__
enum { COUNT = 2048 }; /* the kernels are many times slower */
#else
enum { COUNT = 4096 };
#endif

static const uint32_t zeros[PUBLIC_COUNT];
static const sbl_tfhe_secret_key *secret;
static sable_tfhe_packed *fresh;

static int set_up(void **state) {
  (void)state;
  sable_public_key *key = NULL;
  keys = key_pair_generate(NULL);
  assert_ok(sbl_tfhe_secret_key_open(&secret, keys.secret));
  assert_ok(sable_tfhe_public_key_generate(&key, keys.secret));
  assert_ok(sable_tfhe_packed_encrypt_public(&fresh, key, zeros, PUBLIC_COUNT));
  sable_public_key_free(key);
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  sable_tfhe_packed_free(fresh);
  key_pair_free(keys);
  return 0;
}

/* Takes the second moment about zero, so that a bias counts as noise, and frees the phases. */
static void expect_variance(const char *name, uint64_t *phases, size_t count, double model,
                            double least, double most) {
  double measured = 0;
  for (size_t i = 0; i < count; i++)
    measured += pow(ldexp((double)(int64_t)phases[i], -64), 2) / (double)count;
  test_free(phases);
  print_message("%s: measured 2^%.2f, model 2^%.2f\n", name, log2(measured), log2(model));
  assert_true(measured > least * model && measured < most * model);
}

static uint64_t *ring_phases(const sable_tfhe_packed *packed) {
  uint64_t *phases = test_calloc(packed->count, sizeof *phases);
  assert_ok(sbl_ring_phases(phases, packed->count, secret, packed, 0));
  return phases;
}

/* Half the ones of R act as a constant on the key's fixed noise, which gives a quarter of the
 * variance on average but has few degrees of freedom: one key may lie far above. */
static void public_encryption_has_the_noise_of_the_model(void **state) {
  (void)state;
  expect_variance("public", ring_phases(fresh), PUBLIC_COUNT, sbl_public_variance(SIZE), 0.6, 7);
}

/* Of a GLWE ciphertext under the public key's secret, by the schoolbook. */
static uint64_t *exact_phases(const uint64_t *ciphertext) {
  uint8_t bits[SIZE];
  uint64_t *phases = test_calloc(SIZE, sizeof *phases);
  assert_ok(sbl_tfhe_derive_bits(bits, SIZE, secret, SBL_PUBLIC_SECRET_LABEL));
  assert_memory_not_equal(bits, secret->large_bits, SIZE);
  size_t one_count = 0;
  for (size_t degree = 0; degree < SIZE; degree++) {
    phases[degree] = ciphertext[SIZE + degree];
    for (size_t i = 0; i < SIZE; i++)
      phases[degree] -=
          bits[i] * (i <= degree ? ciphertext[degree - i] : 0 - ciphertext[SIZE + degree - i]);
    one_count += bits[degree];
  }
  assert_in_range(one_count, SIZE / 2 - 140, SIZE / 2 + 140);
  return phases;
}

static void phases_are_exact(void **state) {
  (void)state;
  uint64_t phases[SIZE];
  uint64_t *exact = exact_phases((const uint64_t *)sbl_tfhe_packed_words(fresh, 0));
  assert_ok(sbl_ring_phases(phases, SIZE, secret, fresh, 0));
  assert_memory_equal(phases, exact, sizeof phases);
  test_free(exact);
}

/* Security needs all three, and their sum would hide a missing one. A key without its noise shows
 * that of the mask, and a key of zeros shows that of the body. */
static void each_noise_of_an_encryption_is_there(void **state) {
  (void)state;
  const double unit = sbl_public_variance(0);
  static uint64_t whole[2 * SIZE];
  sable_public_key *handle = NULL;
  sable_tfhe_packed *packed = NULL;
  sable_stream *cpu = NULL;
  assert_ok(sable_stream_open(&cpu, "cpu"));
  assert_ok(sable_tfhe_public_key_generate(&handle, keys.secret));
  sbl_tfhe_public_key *key = (sbl_tfhe_public_key *)handle;
  assert_ok(
      sbl_glwe_expand(cpu, whole, key->body, &key->seed, 0, (sable_glwe_shape){64, 1, SIZE}, 1));
  uint64_t *noise = exact_phases(whole);
  for (size_t i = 0; i < SIZE; i++)
    key->body[i] -= noise[i];
  expect_variance("key", noise, SIZE, unit, 0.85, 1.15);

  assert_ok(sable_tfhe_packed_encrypt_public(&packed, handle, zeros, PUBLIC_COUNT));
  expect_variance("mask", ring_phases(packed), PUBLIC_COUNT, unit * SIZE / 2, 0.65, 1.5);
  sable_tfhe_packed_free(packed);

  memset(key->body, 0, sizeof key->body);
  assert_ok(sable_tfhe_packed_encrypt_public(&packed, handle, zeros, SIZE));
  noise = test_calloc(SIZE, sizeof *noise);
  memcpy(noise, (const uint64_t *)sbl_tfhe_packed_words(packed, 0) + SIZE, SIZE * sizeof *noise);
  expect_variance("body", noise, SIZE, unit, 0.85, 1.15);
  sable_tfhe_packed_free(packed);
  sable_public_key_free(handle);
  sable_stream_free(cpu);
}

static void arrival_has_the_noise_of_the_model(void **state) {
  (void)state;
  const sable_lwe_shape small = secret->set.keyswitch.output;
  const sbl_part_design *design = NULL;
  sable_buffer switched;
  assert_ok(sbl_tfhe_part_design(&design, keys.server, SBL_TFHE_ARRIVAL_PART));
  assert_ok(sable_buffer_alloc(test_stream, &switched, sbl_lwe_size(small, COUNT)));
  assert_ok(sbl_tfhe_arrival_switch(test_stream, switched, keys.server, fresh, 1000, COUNT));
  expect_variance("arrival", read_phases(switched, small, secret->small_bits, COUNT), COUNT,
                  sbl_arrival_variance(design), 0.8, 1.2);
  sable_buffer_free(test_stream, &switched);
  sable_tfhe_blocks *blocks = NULL;
  assert_ok(sable_tfhe_blocks_unpack(test_stream, &blocks, keys.server, fresh, 2040, 16));
  expect_values(blocks, keys.secret, zeros, 16);
}

static void compression_has_the_noise_of_the_model(void **state) {
  (void)state;
  const sbl_part_design *design = NULL;
  sable_tfhe_packed *packed = NULL;
  sable_tfhe_blocks *blocks = encrypted(keys.secret, zeros, COUNT);
  assert_ok(sbl_tfhe_part_design(&design, keys.server, SBL_TFHE_COMPRESSION_PART));
  assert_ok(sable_tfhe_blocks_compress(test_stream, &packed, keys.server, blocks));
  expect_variance(
      "compression", ring_phases(packed), COUNT,
      secret->set.info.keyswitch_variance + sbl_packing_variance(design, packed->layout), 0.8, 1.2);
  sable_tfhe_packed_free(packed);
  sable_tfhe_blocks_free(blocks);
}

static void every_named_set_is_reliable(void **state) {
  (void)state;
  for (size_t i = 0; sable_tfhe_params_name_at(i); i++) {
    const sable_tfhe_params params = named_params(sable_tfhe_params_name_at(i));
    sbl_tfhe_set set;
    sbl_ring_layout layout;
    sbl_part_design designs[SBL_TFHE_PART_COUNT];
    const sbl_part_design *arrival = &designs[SBL_TFHE_ARRIVAL_PART];
    const sbl_part_design *packing = &designs[SBL_TFHE_COMPRESSION_PART];
    assert_ok(sbl_tfhe_set_create(&set, &params));
    assert_true(sbl_tfhe_arrival_feature.design(designs, &set));
    assert_true(sbl_tfhe_compression_feature.design(designs, &set));
    assert_true(sbl_tfhe_compression_layout(&layout, &set, packing, params.max_norm));
    const double arriving = sbl_arrival_log2_failure(&set, arrival);
    const double compressing = sbl_compression_log2_failure(&set, packing, layout, params.max_norm);
    print_message(
        "%s: arrival %ux%u, 2^%.1f; compression %ux%u, %zu bytes, groups of %u, %u bits, 2^%.1f\n",
        set.info.name, arrival->keyswitch.decomposition.base_log,
        arrival->keyswitch.decomposition.level_count, arriving,
        packing->packing.decomposition.base_log, packing->packing.decomposition.level_count,
        sbl_part_design_size(packing, true), layout.group_size, layout.kept_bits, compressing);
    if (set.info.insecure)
      continue;
    assert_true(fmax(arriving, compressing) <= -128);
    assert_true(sbl_part_design_is_secure(arrival) && sbl_part_design_is_secure(packing));
    assert_int_equal(arrival->keyswitch.input.dimension, 2048);
  }
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(public_encryption_has_the_noise_of_the_model),
      cmocka_unit_test(phases_are_exact),
      cmocka_unit_test(each_noise_of_an_encryption_is_there),
      cmocka_unit_test(arrival_has_the_noise_of_the_model),
      cmocka_unit_test(compression_has_the_noise_of_the_model),
      cmocka_unit_test(every_named_set_is_reliable),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
