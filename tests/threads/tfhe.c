/* Threads share TFHE's keys, and each part of the server key from its first use. */
#include <openssl/evp.h>

#include "sable/expression.h"
#include "sable/transcipher.h"
#include "support/tfhe_fixture.h"
#include "team.h"

enum { MOST_BLOCKS = 1100, SHARED_COUNT = 16, ELEMENT_COUNT = 2 };

static sable_public_key *public_key;

static void make_keys(const char *set, sable_tfhe_key_options extras) {
  extras.struct_size = sizeof extras;
  const sable_tfhe_params params = named_params(set);
  assert_ok(sable_tfhe_secret_key_generate(&keys.secret, &params));
  assert_ok(sable_tfhe_public_key_generate(&public_key, keys.secret));
  assert_ok(sable_tfhe_server_key_generate(&keys.server, keys.secret, &extras));
}

static int free_keys(void **state) {
  (void)state;
  key_pair_free(keys);
  sable_public_key_free(public_key);
  keys = (key_pair){0};
  public_key = NULL;
  return 0;
}

/* ---- Blocks. Block i of a member holds i + member, modulo 16. ---- */

static sable_tfhe_packed *shared_blocks;

static void count_up(uint32_t *values, size_t count, uint32_t first) {
  for (uint32_t i = 0; i < count; i++)
    values[i] = (first + i) % 16;
}

static sable_status check_values(const uint32_t *values, size_t count, uint32_t first) {
  for (uint32_t i = 0; i < count; i++)
    TASK_EXPECT(values[i] == (first + i) % 16);
  return SABLE_OK;
}

static sable_status check_and_free(sable_stream *stream, sable_tfhe_blocks *blocks, size_t count,
                                   uint32_t first) {
  uint32_t values[MOST_BLOCKS];
  SBL_TRY(sable_tfhe_blocks_decrypt(stream, values, count, keys.secret, blocks));
  sable_tfhe_blocks_free(blocks);
  return check_values(values, count, first);
}

/* On a GPU, the counts reach each of the bootstrap's kernels. */
static sable_status look_up(sable_stream *stream, uint32_t member) {
  static const size_t gpu_counts[TEAM_SIZE] = {1, 2, 9, 24, 40, 132, 300, MOST_BLOCKS};
  const size_t count = team_has_gpu() ? gpu_counts[member] : 1 + 3 * member;
  uint32_t values[MOST_BLOCKS];
  int32_t table[16];
  count_up(values, count, member);
  count_up((uint32_t *)table, 16, member);
  sable_tfhe_blocks *in = NULL;
  sable_tfhe_blocks *out = NULL;
  SBL_TRY(sable_tfhe_blocks_encrypt(stream, &in, keys.secret, values, count));
  SBL_TRY(sable_tfhe_blocks_lookup(stream, &out, keys.server, in, table, 1, NULL));
  sable_tfhe_blocks_free(in);
  return check_and_free(stream, out, count, 2 * member);
}

static sable_status encrypt_publicly(sable_stream *stream, uint32_t member) {
  uint32_t values[SHARED_COUNT];
  count_up(values, SHARED_COUNT, member);
  sable_tfhe_packed *packed = NULL;
  sable_tfhe_blocks *blocks = NULL;
  SBL_TRY(sable_tfhe_packed_encrypt_public(&packed, public_key, values, SHARED_COUNT));
  SBL_TRY(sable_tfhe_blocks_unpack(stream, &blocks, keys.server, packed, 0, SHARED_COUNT));
  sable_tfhe_packed_free(packed);
  return check_and_free(stream, blocks, SHARED_COUNT, member);
}

static sable_status compress_shared_blocks(sable_stream *stream, uint32_t member) {
  const size_t count = SHARED_COUNT - member;
  uint32_t values[SHARED_COUNT];
  sable_tfhe_blocks *blocks = NULL;
  sable_tfhe_packed *compressed = NULL;
  SBL_TRY(sable_tfhe_blocks_unpack(stream, &blocks, keys.server, shared_blocks, member, count));
  SBL_TRY(sable_tfhe_blocks_compress(stream, &compressed, keys.server, blocks));
  SBL_TRY(sable_tfhe_packed_decrypt(values, count, keys.secret, compressed, 0));
  sable_tfhe_blocks_free(blocks);
  sable_tfhe_packed_free(compressed);
  return check_values(values, count, member);
}

static void share_blocks(const char *set) {
  uint32_t values[SHARED_COUNT];
  count_up(values, SHARED_COUNT, 0);
  make_keys(set, (sable_tfhe_key_options){0});
  team_run(look_up);
  team_run(encrypt_publicly);
  assert_ok(sable_tfhe_packed_encrypt(&shared_blocks, keys.secret, values, SHARED_COUNT));
  team_run(compress_shared_blocks);
  sable_tfhe_packed_free(shared_blocks);
}

static void threads_share_keys_and_packed_blocks(void **state) {
  (void)state;
  share_blocks("insecure-test");
}

static void threads_share_the_default_set(void **state) {
  (void)state;
  if (!team_has_gpu())
    skip(); /* a CPU has no other kernels for it */
  share_blocks("default");
}

/* ---- Integers ---- */

static const uint8_t shared_values[ELEMENT_COUNT] = {201, 7};
static sable_integers *shared_integers;
static sable_expression *expression;

static sable_status run_expression(sable_stream *stream, uint32_t member) {
  const uint8_t addend = (uint8_t)(31 * member);
  uint8_t found[ELEMENT_COUNT];
  sable_integers *own = NULL;
  sable_integers *out = NULL;
  SBL_TRY(sable_integers_encrypt(stream, &own, keys.secret, SABLE_UNSIGNED, 8, &addend, 1, 1));
  const sable_integers *inputs[] = {shared_integers, own};
  SBL_TRY(sable_expression_run(stream, &out, 1, keys.server, expression, inputs, 2));
  SBL_TRY(sable_integers_decrypt(stream, found, 1, ELEMENT_COUNT, keys.secret, out));
  sable_integers_free(own);
  sable_integers_free(out);
  for (size_t i = 0; i < ELEMENT_COUNT; i++)
    TASK_EXPECT(found[i] == (uint8_t) ~(shared_values[i] + addend));
  return SABLE_OK;
}

static void threads_share_an_expression_with_a_wide_lookup(void **state) {
  (void)state;
  uint8_t entries[256];
  for (size_t i = 0; i < sizeof entries; i++)
    entries[i] = (uint8_t)~i;
  const sable_lookup_table table = {sizeof table, 8, 8, entries, 1};
  make_keys("insecure-test", (sable_tfhe_key_options){.wide_lookups = true});
  assert_ok(sable_expression_create(&expression));
  const sable_term left = sable_expression_input(expression, SABLE_UNSIGNED, 8);
  const sable_term right = sable_expression_input(expression, SABLE_UNSIGNED, 8);
  sable_expression_output(expression,
                          sable_term_lookup(sable_term_add(left, right), &table, SABLE_UNSIGNED));
  assert_ok(sable_integers_encrypt(test_stream, &shared_integers, keys.secret, SABLE_UNSIGNED, 8,
                                   shared_values, 1, ELEMENT_COUNT));
  team_run(run_expression);
  sable_integers_free(shared_integers);
  sable_expression_free(expression);
}

/* ---- Transciphering ---- */

static const uint8_t aes_key[16] = {2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 0, 4, 5};
static sable_wrapped_key *wrapped;
static sable_schema *schema;

static sable_status transcipher_a_byte(sable_stream *stream, uint32_t member) {
  const sable_records records = {sizeof records, .schema = schema, .iv = {(uint8_t)member}};
  const uint8_t clear = (uint8_t)(100 + member);
  uint8_t byte = 0;
  int size = 0;
  EVP_CIPHER_CTX *aes = EVP_CIPHER_CTX_new();
  TASK_EXPECT(EVP_EncryptInit(aes, EVP_aes_128_ctr(), aes_key, records.iv));
  TASK_EXPECT(EVP_EncryptUpdate(aes, &byte, &size, &clear, 1));
  EVP_CIPHER_CTX_free(aes);

  sable_transcipher *transcipher = NULL;
  sable_integers *out = NULL;
  SBL_TRY(sable_transcipher_create(stream, &transcipher, keys.server, wrapped));
  SBL_TRY(sable_transcipher_integers(transcipher, &out, 1, &records, &byte, 1));
  SBL_TRY(sable_integers_decrypt(stream, &byte, 1, 1, keys.secret, out));
  sable_integers_free(out);
  sable_transcipher_free(transcipher);
  TASK_EXPECT(byte == clear);
  return SABLE_OK;
}

static void threads_share_a_wrapped_key(void **state) {
  (void)state;
  make_keys("insecure-test", (sable_tfhe_key_options){.transcipher = true});
  assert_ok(sable_wrap_key(&wrapped, keys.secret, aes_key, sizeof aes_key));
  assert_ok(sable_schema_create(&schema));
  assert_ok(sable_schema_add(schema, "byte", "u8"));
  team_run(transcipher_a_byte);
  sable_schema_free(schema);
  sable_wrapped_key_free(wrapped);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(threads_share_keys_and_packed_blocks, free_keys),
      cmocka_unit_test_teardown(threads_share_an_expression_with_a_wide_lookup, free_keys),
      cmocka_unit_test_teardown(threads_share_a_wrapped_key, free_keys),
      cmocka_unit_test_teardown(threads_share_the_default_set, free_keys)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
