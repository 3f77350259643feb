/* sable selftest: a device computes with real keys, and each result is compared with the truth. */
#include <stdio.h>
#include <string.h>

#include "cipher/selftest.h"
#include "raw_tfhe.h"
#include "selftest_vectors.h"

/* The default set has four message bits under one of padding. */
enum { VALUE_COUNT = 16, MODULUS = 2 * VALUE_COUNT, MAX_OBJECTS = 8 };

/* A check keeps here what it creates, and all of it is freed when the check is over. */
typedef struct workspace {
  sable_stream *stream;
  const cli_tfhe_keys *keys;
  sable_buffer buffers[MAX_OBJECTS];
  sable_tfhe_blocks *blocks[MAX_OBJECTS];
  sable_integers *integers[MAX_OBJECTS];
} workspace;

#define TRY(call) CLI_TRY(cli_check(call))

static int check_masks(workspace *work, bool *right) {
  /* AES-128 under the key 0, of the counters 0 and 2^64, each with a body after it. */
  static const uint64_t expected[] = {0x3b2c8aefd44be966, 0x2e2b34ca59fa4c88, 1,
                                      0xd473cf1e11cd8b78, 0x6054f5be212e8de7, 2};
  static const uint64_t bodies[] = {1, 2};
  static const sable_seed seed;
  uint64_t actual[sizeof expected / sizeof *expected];
  sable_buffer *in = &work->buffers[0];
  sable_buffer *out = &work->buffers[1];
  TRY(sable_buffer_alloc(work->stream, in, sizeof bodies));
  TRY(sable_buffer_alloc(work->stream, out, sizeof actual));
  TRY(sable_buffer_write(work->stream, *in, bodies, sizeof bodies));
  TRY(sable_lwe_expand(work->stream, *out, *in, &seed, 0, (sable_lwe_shape){64, 2}, 2));
  TRY(sable_buffer_read(work->stream, actual, sizeof actual, *out));
  TRY(sable_stream_wait(work->stream));
  *right = memcmp(actual, expected, sizeof actual) == 0;
  return CLI_DONE;
}

/* Block i of the first array encrypts `values`[i], which is i. */
static int encrypt_all_values(workspace *work, uint32_t values[VALUE_COUNT]) {
  for (uint32_t i = 0; i < VALUE_COUNT; i++)
    values[i] = i;
  return cli_check(sable_tfhe_blocks_encrypt(work->stream, &work->blocks[0], work->keys->secret,
                                             values, VALUE_COUNT));
}

static int compare_blocks(const workspace *work, bool *right, const sable_tfhe_blocks *blocks,
                          const uint32_t expected[VALUE_COUNT]) {
  uint32_t actual[VALUE_COUNT];
  TRY(sable_tfhe_blocks_decrypt(work->stream, actual, VALUE_COUNT, work->keys->secret, blocks));
  *right = memcmp(actual, expected, sizeof actual) == 0;
  return CLI_DONE;
}

static int check_encryption(workspace *work, bool *right) {
  uint32_t values[VALUE_COUNT];
  CLI_TRY(encrypt_all_values(work, values));
  return compare_blocks(work, right, work->blocks[0], values);
}

static int check_levelled(workspace *work, bool *right) {
  const int32_t factor = 4;
  const int32_t offset = 7;
  uint32_t values[VALUE_COUNT];
  sable_tfhe_blocks **blocks = work->blocks;
  CLI_TRY(encrypt_all_values(work, values));
  TRY(sable_tfhe_blocks_multiply_clear(work->stream, &blocks[1], blocks[0], &factor, 1));
  TRY(sable_tfhe_blocks_negate(work->stream, &blocks[2], blocks[0]));
  TRY(sable_tfhe_blocks_add(work->stream, &blocks[3], blocks[1], blocks[2]));
  TRY(sable_tfhe_blocks_add_clear(work->stream, &blocks[4], blocks[3], &offset, 1));
  for (uint32_t i = 0; i < VALUE_COUNT; i++)
    values[i] = (4 * i - i + 7) % MODULUS;
  return compare_blocks(work, right, blocks[4], values);
}

static int check_keyswitch(workspace *work, bool *right) {
  const sable_keyswitch_key *keyswitch_key = NULL;
  const sable_bootstrap_key *bootstrap_key = NULL;
  uint32_t values[VALUE_COUNT];
  sable_buffer *out = &work->buffers[0];
  CLI_TRY(encrypt_all_values(work, values));
  CLI_TRY(cli_tfhe_alloc(work->stream, out, work->keys, CLI_SMALL_KEY, VALUE_COUNT));
  TRY(sable_tfhe_server_key_raw(work->stream, &keyswitch_key, &bootstrap_key, work->keys->server));
  TRY(sable_torus_keyswitch(work->stream, *out, sable_tfhe_blocks_buffer(work->blocks[0]),
                            keyswitch_key, VALUE_COUNT));
  return cli_tfhe_verify(work->stream, right, work->keys, CLI_SMALL_KEY, *out, values);
}

/* Twice over, so that the second lookup takes the noise of the first. */
static int check_lookups(workspace *work, bool *right) {
  int32_t tables[VALUE_COUNT * VALUE_COUNT];
  for (int32_t i = 0; i < VALUE_COUNT * VALUE_COUNT; i++)
    tables[i] = (5 * i + 2 * (i / VALUE_COUNT) + 3) % VALUE_COUNT;
  uint32_t values[VALUE_COUNT];
  CLI_TRY(encrypt_all_values(work, values));
  for (size_t pass = 0; pass < 2; pass++) {
    TRY(sable_tfhe_blocks_lookup(work->stream, &work->blocks[pass + 1], work->keys->server,
                                 work->blocks[pass], tables, VALUE_COUNT, NULL));
    for (size_t i = 0; i < VALUE_COUNT; i++)
      values[i] = (uint32_t)tables[i * VALUE_COUNT + values[i]];
  }
  return compare_blocks(work, right, work->blocks[2], values);
}

static int check_integers(workspace *work, bool *right) {
  enum { COUNT = 3 };
  static const uint8_t operands[2][COUNT] = {{0, 127, 201}, {42, 1, 255}};
  sable_integers **integers = work->integers;
  for (size_t i = 0; i < 2; i++)
    TRY(sable_integers_encrypt(work->stream, &integers[i], work->keys->secret, SABLE_UNSIGNED, 8,
                               operands[i], 1, COUNT));
  TRY(sable_integers_add(work->stream, &integers[2], work->keys->server, integers[0], integers[1]));
  uint8_t sums[COUNT];
  TRY(sable_integers_decrypt(work->stream, sums, 1, COUNT, work->keys->secret, integers[2]));
  *right = true;
  for (size_t i = 0; i < COUNT; i++)
    *right &= sums[i] == (uint8_t)(operands[0][i] + operands[1][i]);
  return CLI_DONE;
}

static const struct {
  const char *name;
  int (*run)(workspace *work, bool *right);
} checks[] = {
    {"masks from a seed, against known answers", check_masks},
    {"encryption of every value", check_encryption},
    {"negation, addition and scaling of every value", check_levelled},
    {"keyswitch of every value", check_keyswitch},
    {"lookups of every value, each with its own table", check_lookups},
    {"addition of 8-bit integers", check_integers},
};

static void workspace_free(workspace *work) {
  for (size_t i = 0; i < MAX_OBJECTS; i++) {
    sable_integers_free(work->integers[i]);
    sable_tfhe_blocks_free(work->blocks[i]);
    sable_buffer_free(work->stream, &work->buffers[i]);
  }
}

static bool report(bool passed, const char *name) {
  printf("%-6s %s\n", passed ? "ok" : "FAILED", name);
  (void)fflush(stdout);
  return passed;
}

static int run_checks(sable_stream *stream, cli_tfhe_keys *keys) {
  size_t failure_count = 0;
  failure_count +=
      !report(cli_selftest_aes(stream) == CLI_DONE, "each variant of AES, against a known answer");
  failure_count += !report(cli_selftest_ciphers(stream) == CLI_DONE,
                           "every block cipher and mode, against the CPU and back");
  const bool has_tfhe = cli_has_tfhe(sable_stream_device(stream));
  if (has_tfhe)
    CLI_TRY(cli_tfhe_keys_ensure(keys));
  else
    cli_note("leaving out TFHE, BFV and CKKS, which this device does not run");
  for (size_t i = 0; has_tfhe && i < sizeof checks / sizeof *checks; i++) {
    workspace work = {.stream = stream, .keys = keys};
    bool right = false;
    const bool passed = checks[i].run(&work, &right) == CLI_DONE && right;
    workspace_free(&work);
    failure_count += !report(passed, checks[i].name);
  }
  if (has_tfhe) {
    failure_count +=
        !report(cli_selftest_bfv(stream) == CLI_DONE, "a product, a rotation and a sum under BFV");
    failure_count += !report(cli_selftest_ckks(stream) == CLI_DONE,
                             "a product, a rotation and a sum under CKKS");
  }
  if (failure_count > 0)
    return CLI_FAIL("%zu of the checks failed; do not trust results from %s", failure_count,
                    sable_device_name(sable_stream_device(stream)));
  return CLI_DONE;
}

static int run(const cli_arguments *arguments) {
  sable_stream *stream = NULL;
  CLI_TRY(cli_open_stream(&stream, arguments));
  cli_report_device(stream);
  cli_tfhe_keys keys = {0};
  const int status = run_checks(stream, &keys);
  cli_tfhe_keys_free(&keys);
  sable_stream_free(stream);
  return status;
}

const cli_verb cli_selftest = {
    .name = "selftest",
    .summary = "Check that a device computes block ciphers, TFHE, BFV and CKKS correctly.",
    .usage = "[--device NAME]",
    .options = {CLI_DEVICE_OPTION},
    .run = run,
};
