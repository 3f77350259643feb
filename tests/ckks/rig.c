#include "rig.h"

#include <stdlib.h>

enum { MOST_ARRAYS = 1024 };

ckks_rig rig;
sable_vectors *rig_output;

static sable_vectors *all_vectors[MOST_ARRAYS];
static sable_plaintexts *all_plaintexts[MOST_ARRAYS];
static size_t vectors_count;
static size_t plaintexts_count;

int rig_close(void **state) {
  (void)state;
  while (vectors_count > 0)
    sable_vectors_free(all_vectors[--vectors_count]);
  while (plaintexts_count > 0)
    sable_plaintexts_free(all_plaintexts[--plaintexts_count]);
  sable_server_key_free(rig.server);
  sable_public_key_free(rig.public_key);
  sable_secret_key_free(rig.secret);
  rig = (ckks_rig){0};
  return 0;
}

void rig_open_params(const sable_rlwe_params *params, const sable_rlwe_key_options *options) {
  const sable_rlwe_key_options everything = {sizeof everything, .sum_slots = true,
                                             .swap_or_conjugate = true};
  (void)rig_close(NULL);
  rig.params = *params;
  assert_ok(sable_rlwe_secret_key_generate(&rig.secret, params));
  assert_ok(sable_rlwe_public_key_generate(&rig.public_key, rig.secret));
  assert_ok(
      sable_rlwe_server_key_generate(&rig.server, rig.secret, options ? options : &everything));
  rig.context = sable_secret_key_context(rig.secret);
}

void rig_open(sable_ckks_needs needs, const sable_rlwe_key_options *options) {
  sable_rlwe_params params = {.struct_size = sizeof params};
  needs.struct_size = sizeof needs;
  assert_ok(sable_ckks_params_choose(&params, &needs));
  rig_open_params(&params, options);
}

void rig_open_small(sable_ckks_needs needs) {
  needs.polynomial_size = SMALL_SIZE;
  needs.allow_insecure = true;
  rig_open(needs, NULL);
}

sable_vectors **new_vectors(void) {
  assert_true(vectors_count < MOST_ARRAYS);
  all_vectors[vectors_count] = NULL;
  return &all_vectors[vectors_count++];
}

sable_plaintexts **new_plaintexts(void) {
  assert_true(plaintexts_count < MOST_ARRAYS);
  all_plaintexts[plaintexts_count] = NULL;
  return &all_plaintexts[plaintexts_count++];
}

sable_vectors *keep_output(sable_status status, const char *file, int line) {
  check_status(status, SABLE_OK, "", file, line);
  return *new_vectors() = rig_output;
}

double random_real(void) {
  return (double)(int64_t)test_random() * 0x1p-63;
}

void random_slots(double complex *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const double radius = sqrt(fabs(random_real())) * 0.999;
    values[i] = radius * cexp(I * M_PI * random_real());
  }
}

sable_plaintexts *encode_values(const double complex *values, size_t count,
                                sable_ckks_encoding encoding) {
  encoding.struct_size = sizeof encoding;
  encoding.packing = SABLE_CKKS_COMPLEX;
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(
      sable_ckks_encode(test_stream, plain, rig.context, (const double *)values, count, &encoding));
  return *plain;
}

sable_vectors *encrypt_values(const double complex *values, size_t count,
                              sable_ckks_encoding encoding) {
  return APPLY(sable_vectors_encrypt, rig.secret, encode_values(values, count, encoding));
}

sable_vectors *encrypt_number(double complex value, sable_ckks_encoding encoding) {
  encoding.slot_count = 2;
  return encrypt_values((double complex[]){value, value}, 2, encoding);
}

sable_ckks_bounds bounds_of(const sable_vectors *vectors) {
  sable_ckks_bounds bounds = {.struct_size = sizeof bounds};
  assert_ok(sable_ckks_vectors_bounds(&bounds, vectors));
  return bounds;
}

double plain_error(const sable_plaintexts *plain, const double complex *expected, size_t count) {
  const sable_ckks_encoding encoding = {sizeof encoding, .packing = SABLE_CKKS_COMPLEX};
  sable_ckks_bounds bounds = {.struct_size = sizeof bounds};
  assert_ok(sable_ckks_plaintexts_bounds(&bounds, plain));
  double complex *values = calloc(count + 1, sizeof *values);
  assert_non_null(values);
  const sable_status status =
      sable_ckks_decode(test_stream, (double *)values, count, plain, &encoding);
  size_t worst = 0;
  for (size_t i = 0; i < count; i++)
    if (!(cabs(values[i] - expected[i]) <= cabs(values[worst] - expected[worst])))
      worst = i;
  const double complex value = values[worst];
  free(values);
  assert_ok(status);
  const double error = cabs(value - expected[worst]);
  if (!(error <= bounds.noise + bounds.rounding))
    fail_msg("value %zu is %.17g%+.17gi, not %.17g%+.17gi to within %g + %g", worst, creal(value),
             cimag(value), creal(expected[worst]), cimag(expected[worst]), bounds.noise,
             bounds.rounding);
  return error;
}

double checked_error(const sable_vectors *vectors, const double complex *expected, size_t count) {
  sable_plaintexts **plain = new_plaintexts();
  assert_ok(sable_vectors_decrypt(test_stream, plain, rig.secret, vectors));
  return plain_error(*plain, expected, count);
}

void check_precision_at_scale_40(uint32_t polynomial_size, uint32_t depth, uint32_t word_bits) {
  enum { MOST_SLOTS = 1 << 15 };
  static double complex left[MOST_SLOTS];
  static double complex right[MOST_SLOTS];
  static double complex expected[MOST_SLOTS];
  const sable_rlwe_key_options options = {sizeof options, .steps = (int64_t[]){1}, .step_count = 1};
  rig_open((sable_ckks_needs){.depth = depth,
                              .scale_bits = 40,
                              .polynomial_size = polynomial_size,
                              .word_bits = word_bits},
           &options);
  const size_t count = polynomial_size / 2;
  random_slots(left, count);
  random_slots(right, count);
  for (size_t i = 0; i < count; i++)
    expected[i] = left[(i + 1) % count] * right[(i + 1) % count];
  const sable_vectors *product = APPLY(
      sable_vectors_multiply, rig.server, encrypt_values(left, count, DEFAULTS),
      APPLY(sable_vectors_encrypt_public, rig.public_key, encode_values(right, count, DEFAULTS)));
  const sable_vectors *rotated = APPLY(sable_vectors_rotate, rig.server, product, 1);
  const double bits = -log2(checked_error(rotated, expected, count));
  print_message(
      "N = %u, %u-bit words, depth %u, scale 2^%.2f: %.1f bits in the worst slot, %.1f by "
      "the bound\n",
      polynomial_size, word_bits, depth, log2(bounds_of(rotated).scale), bits,
      -log2(bounds_of(rotated).noise));
  assert_true(bits >= 20);
}
