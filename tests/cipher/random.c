/* Seeded random messages, against libcrypto and libgcrypt. */
#include <string.h>

#include "cipher/cipher.h"
#include "cipher/ghash.h"
#include "cipher/host.h"
#include "cipher/sample.h"

static sable_stream *cpu_stream;
static size_t failures;

static int forget_failures(void **state) {
  (void)state;
  failures = 0;
  return 0;
}

static size_t random_misalignment(void) {
  return random_below(2) ? random_below(16) : 0;
}

static trial_plan random_plan(void) {
  trial_plan plan = {.in_kind = (memory_kind)random_below(MEMORY_KIND_COUNT)};
  plan.layout = (memory_layout)(random_below(2) ? APART : random_below(LAYOUT_COUNT));
  plan.out_kind = plan.layout ? plan.in_kind : (memory_kind)random_below(MEMORY_KIND_COUNT);
  plan.in_misalignment = random_misalignment();
  plan.out_misalignment = random_misalignment();
  plan.piece_count = plan.layout != SHIFTED && random_below(2) ? 1 + random_below(6) : 0;
  if (plan.in_kind != ON_DEVICE && plan.out_kind != ON_DEVICE && random_below(2))
    plan.host_stream = cpu_stream;
  return plan;
}

/* A staging size and a budget that cut this many bytes into several pieces, or the defaults. */
static void choose_limits(sable_cipher_options *options, size_t size) {
  options->staging_size = random_below(2) ? 1 + size / (1 + random_below(12)) : 0;
  sable_stream_set_budget(test_stream, random_below(2) ? 1 + size / (1 + random_below(5)) : 0);
}

/* Tries the sample under each variant, and frees it. */
static void try_sample(cipher_sample *sample, size_t plan_count) {
  consult_oracles(sample);
  for (size_t i = 0; i < variant_count(sample->info) * plan_count; i++) {
    sample->options.aes_variant = (sable_aes_variant)(i / plan_count);
    choose_limits(&sample->options, sample->plaintext_size);
    failures += !sample_passes(sample, random_plan());
  }
  sable_stream_set_budget(test_stream, 0);
  free_sample(sample);
}

static void try_any_message(const sable_cipher_info *info, size_t size) {
  cipher_sample sample = random_sample(info->name, size + 16);
  sample.key_size = info->min_key_size + random_below(info->max_key_size - info->min_key_size + 1);
  sample.options.no_padding = random_below(2);
  if (info->mode <= SABLE_MODE_CBC && sample.options.no_padding)
    size -= size % info->block_size;
  if (info->mode != SABLE_MODE_XTS)
    sample.plaintext_size = size;
  if (info->mode == SABLE_MODE_GCM) {
    sample.iv_size = random_below(2) ? 12 : 1 + random_below(sizeof sample.iv);
    sample.aad_size = random_below(random_below(2) ? 20 : sizeof sample.aad);
    sample.tag_size = 12 + random_below(5);
  }
  try_sample(&sample, 2);
}

static void every_cipher_takes_any_message(void **state) {
  (void)state;
  static const size_t bounds[] = {1, 20, 70, 300, 3000, 40000};
  for (size_t i = 0; i < sable_cipher_count(); i++)
    for (size_t j = 0; j < sizeof bounds / sizeof bounds[0]; j++)
      try_any_message(sable_cipher_at(i), random_below(bounds[j]));
  assert_int_equal(failures, 0);
}

/* Enough for every lane to be used twice, and for threads to share the copies. */
static void every_pair_of_memories_carries_a_long_message(void **state) {
  (void)state;
  static const char *const names[] = {"aes-128-ctr", "aes-192-cbc", "aes-256-gcm"};
  const bool is_gpu = sable_device_is_gpu(sable_stream_device(test_stream));
  sable_stream_set_threads(test_stream, 3);
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
    cipher_sample sample = random_sample(names[i], is_gpu ? 9000001 : 1400001);
    sample.options.no_padding = false;
    sample.options.staging_size = is_gpu ? 0 : 270000;
    consult_oracles(&sample);
    for (unsigned pair = 0; pair < MEMORY_KIND_COUNT * MEMORY_KIND_COUNT; pair++) {
      trial_plan plan = {.in_kind = pair / MEMORY_KIND_COUNT, .out_kind = pair % MEMORY_KIND_COUNT};
      plan.layout = plan.in_kind == plan.out_kind ? IN_PLACE : APART;
      if (is_gpu || pair % 3 == (pair / 3 + i) % 3)
        failures += !sample_passes(&sample, plan);
    }
    free_sample(&sample);
  }
  sable_stream_set_threads(test_stream, 0);
  assert_int_equal(failures, 0);
}

static void counters_carry_through_all_their_bytes(void **state) {
  (void)state;
  for (size_t full_bytes = 4; full_bytes <= 16; full_bytes += 4)
    for (size_t i = 0; i < 2; i++) {
      cipher_sample sample = random_sample(i ? "camellia-128-ctr" : "aes-256-ctr", 700);
      memset(sample.iv + 16 - full_bytes, 0xff, full_bytes);
      sample.iv[15] -= (uint8_t)random_below(40);
      try_sample(&sample, 3);
    }
  assert_int_equal(failures, 0);
}

/* Solves for the IV of one block whose hash ends in this number. */
static void aim_gcm_counter(cipher_sample *sample, uint32_t low) {
  sable_cipher *cipher = create_cipher(sample);
  const sbl_mode_state *state = &cipher->message.state;
  assert_ok(sable_cipher_start(cipher, SABLE_ENCRYPT, sample->iv, 12));
  uint8_t inverse[16] = {0x80};
  for (int bit = 127; bit >= 0; bit--) { /* the power 2^128 - 2 */
    sbl_ghash_multiply(inverse, inverse, inverse);
    if (bit)
      sbl_ghash_multiply(inverse, inverse, state->hash_key);
  }
  sample->iv_size = 16;
  memset(sample->iv + 12, 0, 4);
  sbl_counter_add(sample->iv, low, true);
  sbl_ghash_multiply(sample->iv, sample->iv, inverse);
  sbl_gcm_add_lengths(sample->iv, 0, 16);
  sbl_ghash_multiply(sample->iv, sample->iv, inverse);
  assert_ok(sable_cipher_start(cipher, SABLE_ENCRYPT, sample->iv, 16));
  assert_int_equal(state->position.iv[15], (uint8_t)(low + 1));
  assert_int_equal(state->position.iv[12], (low + 1) >> 24);
  sable_cipher_free(cipher);
}

static void gcm_counters_wrap_at_32_bits(void **state) {
  (void)state;
  static const uint32_t distances[] = {0, 1, 2, 9, 33};
  for (size_t i = 0; i < sizeof distances / sizeof distances[0]; i++) {
    cipher_sample sample = random_sample("aes-128-gcm", 1000);
    aim_gcm_counter(&sample, UINT32_MAX - distances[i]);
    try_sample(&sample, 3);
  }
  assert_int_equal(failures, 0);
}

static void sectors_of_any_size_are_numbered_in_order(void **state) {
  (void)state;
  static const size_t sizes[] = {16, 17, 31, 32, 511, 512, 513, 520, 529, 4096, 65537, 70000};
  for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
    const size_t last = i % 3 ? 16 + random_below(sizes[i] - 15) : 0;
    const size_t count = 1 + random_below(sizes[i] < 4096 ? 40 : 3);
    cipher_sample sample =
        random_sample(i % 2 ? "aes-128-xts" : "aes-256-xts", count * sizes[i] + last);
    sample.options.sector_size = sizes[i];
    memset(sample.iv, 0xff, (size_t)4 << i % 3);
    sample.iv[0] -= (uint8_t)random_below(count);
    try_sample(&sample, 2);
  }
  assert_int_equal(failures, 0);
}

static void a_sector_may_have_16_mib(void **state) {
  (void)state;
  const size_t most = SABLE_CIPHER_MAX_SECTOR_SIZE;
  const bool is_gpu = sable_device_is_gpu(sable_stream_device(test_stream));
  cipher_sample sample = random_sample("aes-128-xts", is_gpu ? 2 * most - 5 : most + 21);
  sample.options.sector_size = most;
  consult_oracles(&sample);
  assert_true(sample_passes(&sample, (trial_plan){.layout = IN_PLACE}));
  free_sample(&sample);
}

/* ---- Batches ---- */

enum { MOST_MESSAGES = 300 };

typedef struct batch_sample {
  cipher_sample whole; /* the messages, end to end */
  size_t count;
  size_t sizes[MOST_MESSAGES];
  uint8_t ivs[MOST_MESSAGES * 16];
} batch_sample;

static void make_batch(batch_sample *batch, const sable_cipher_info *info, bool equal) {
  size_t total = 0;
  batch->count = 1 + random_below(random_below(2) && !info->legacy ? MOST_MESSAGES : 40);
  for (size_t i = 0; i < batch->count; i++) {
    batch->sizes[i] = equal && i ? batch->sizes[0] : (equal + random_below(12)) * info->block_size;
    total += batch->sizes[i];
  }
  test_random_fill(batch->ivs, sizeof batch->ivs);
  batch->whole = random_sample(info->name, total);
  consult_oracles(&batch->whole); /* makes room for the ciphertext */
  for (size_t i = 0, done = 0; i < batch->count; done += batch->sizes[i++]) {
    cipher_sample one = batch->whole;
    one.plaintext += done;
    one.plaintext_size = batch->sizes[i];
    memcpy(one.iv, batch->ivs + i * info->block_size, info->block_size);
    consult_oracles(&one);
    memcpy(batch->whole.ciphertext + done, one.ciphertext, batch->sizes[i]);
    one.plaintext = NULL;
    free_sample(&one);
  }
}

/* Encrypts from one kind of memory to another, and decrypts in place. */
static bool batch_passes(const batch_sample *batch, const size_t *sizes) {
  const cipher_sample *whole = &batch->whole;
  const size_t size = whole->plaintext_size;
  const trial_plan plan = random_plan();
  guarded in = guarded_alloc(plan.in_kind, size, plan.in_misalignment);
  guarded out = guarded_alloc(plan.out_kind, size, plan.out_misalignment);
  guarded ivs = guarded_alloc(random_below(2) ? ON_DEVICE : ORDINARY,
                              batch->count * whole->info->block_size, random_misalignment());
  put_bytes(in.data, whole->plaintext, size);
  put_bytes(ivs.data, batch->ivs, ivs.data.size);
  sable_cipher *cipher = create_cipher(whole);
  assert_ok(sable_cipher_batch(test_stream, cipher, out.data, SABLE_ENCRYPT, in.data, ivs.data,
                               sizes, batch->count));
  bool right = holds_bytes(out.data, whole->ciphertext, size);
  assert_ok(sable_cipher_batch(test_stream, cipher, out.data, SABLE_DECRYPT, out.data, ivs.data,
                               sizes, batch->count));
  right &= holds_bytes(out.data, whole->plaintext, size);
  sable_cipher_free(cipher);
  right &= guarded_free(&ivs);
  right &= guarded_free(&out);
  right &= guarded_free(&in);
  if (!right)
    print_error("%s failed: %zu %s messages, variant %d, staging %zu, memory %d to %d\n",
                whole->info->name, batch->count, sizes ? "unequal" : "equal",
                (int)whole->options.aes_variant, whole->options.staging_size, (int)plan.in_kind,
                (int)plan.out_kind);
  return right;
}

static void batches_are_their_messages(void **state) {
  (void)state;
  static batch_sample batch;
  for (size_t i = 0; i < 2 * sable_cipher_count(); i++) {
    const sable_cipher_info *info = sable_cipher_at(i / 2);
    const bool equal = i % 2;
    if (info->mode != SABLE_MODE_CBC)
      continue;
    make_batch(&batch, info, equal);
    for (unsigned trial = 0; trial < 2 * variant_count(info); trial++) {
      batch.whole.options.aes_variant = (sable_aes_variant)(trial / 2);
      choose_limits(&batch.whole.options, batch.whole.plaintext_size);
      failures += !batch_passes(&batch, equal ? NULL : batch.sizes);
    }
    free_sample(&batch.whole);
  }
  assert_int_equal(failures, 0);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  if (sable_stream_open(&cpu_stream, "cpu") != SABLE_OK)
    return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(every_cipher_takes_any_message, forget_failures),
      cmocka_unit_test_setup(every_pair_of_memories_carries_a_long_message, forget_failures),
      cmocka_unit_test_setup(counters_carry_through_all_their_bytes, forget_failures),
      cmocka_unit_test_setup(gcm_counters_wrap_at_32_bits, forget_failures),
      cmocka_unit_test_setup(sectors_of_any_size_are_numbered_in_order, forget_failures),
      cmocka_unit_test(a_sector_may_have_16_mib),
      cmocka_unit_test_setup(batches_are_their_messages, forget_failures),
  };
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  sable_stream_free(cpu_stream);
  return failed;
}
