/* Scenarios of integers, expressions and transciphering. */
#include "base/status.h"
#include "scenario.h"

static void expect_integer(key_set keys, const sable_integers *integers, int64_t expected) {
  int64_t value = 0;
  TRY(sable_integers_decrypt(test_stream, &value, sizeof value, 1, keys.secret, integers));
  assert_int_equal(value, expected);
}

static void rearrange(key_set keys, const sable_integers *in) {
  sable_integers *n[5];
  MAKE(n[0],
       sable_integers_from_clear(test_stream, &n[0], keys.server, SABLE_UNSIGNED, 3, "\6", 1, 1));
  MAKE(n[1], sable_integers_slice(test_stream, &n[1], in, 1, 2));
  MAKE(n[2], sable_integers_join(test_stream, &n[2], (const sable_integers *[]){n[0], n[1]}, 2));
  MAKE(n[3], sable_integers_take(test_stream, &n[3], n[2], (size_t[]){2, 0}, 2));
  MAKE(n[4], sable_integers_least(test_stream, &n[4], keys.server, n[3]));
  expect_integer(keys, n[4], 4);
}

void scenario_integers(void) {
  const key_set keys = make_tfhe_keys(NULL);
  const char *path = test_path("integers");
  const uint8_t values[] = {7, 2, 4};
  sable_integers *n[9];
  MAKE(n[0],
       sable_integers_encrypt(test_stream, &n[0], keys.secret, SABLE_UNSIGNED, 3, values, 1, 3));
  TRY(sable_integers_save(test_stream, n[0], path));
  MAKE(n[0], sable_integers_load(test_stream, &n[0], path));
  MAKE(n[1], sable_integers_sum(test_stream, &n[1], keys.server, n[0]));
  expect_integer(keys, n[1], 13);
  rearrange(keys, n[0]);
  TRY(sable_integers_encrypt_to_file_public(path, keys.public_key, SABLE_UNSIGNED, 3, values, 1,
                                            1));
  MAKE(n[2], sable_integers_receive(test_stream, &n[2], keys.server, path));
  MAKE(n[3], sable_integers_constant(&n[3], SABLE_UNSIGNED, 3, values + 1, 1));
  MAKE(n[4], sable_integers_add_checked(test_stream, &n[4], &n[5], keys.server, n[2], n[3]));
  KEEP(n[5]);
  expect_integer(keys, n[4], 1);
  MAKE(n[6], sable_integers_select(test_stream, &n[6], keys.server, n[5], n[2], NULL));
  MAKE(n[7], sable_integers_subtract_clear(test_stream, &n[7], keys.server, n[6], 2));
  expect_integer(keys, n[7], 5);
  MAKE(n[8], sable_integers_xor(test_stream, &n[8], keys.server, n[0], n[7]));
  uint8_t results[3];
  TRY(sable_integers_decrypt(test_stream, results, 1, 3, keys.secret, n[8]));
  assert_memory_equal(results, ((uint8_t[]){2, 7, 1}), 3);
}

enum { OUTPUT_COUNT = 14, X = -100, Y = 3 };

static void record_everything(sable_expression *e) {
  static const uint8_t entries[] = {9, 8, 7, 6};
  const sable_lookup_table table = {sizeof table, 2, 4, entries, 1};
  const sable_term x = sable_expression_input(e, SABLE_SIGNED, 16);
  const sable_term y = sable_expression_input(e, SABLE_SIGNED, 16);
  const sable_term seven = sable_expression_literal(e, 7);
  sable_term overflow;
  const sable_term product = sable_term_multiply_checked(&overflow, x, y);
  const sable_term outputs[OUTPUT_COUNT] = {
      product,
      overflow,
      sable_term_divide(x, y),
      sable_term_remainder(x, seven),
      sable_term_multiply(x, seven),
      sable_term_shift_right(x, y),
      sable_term_rotate_left(y, y),
      sable_term_abs(x),
      sable_term_min(x, y),
      sable_term_compare(x, SABLE_EQUAL, y),
      sable_term_select(sable_term_compare(x, SABLE_LESS, y), sable_term_negate(y), x),
      sable_term_sum((sable_term[]){x, y, y}, 3),
      sable_term_and(sable_term_not(x), y),
      sable_term_lookup(sable_term_cast(y, SABLE_UNSIGNED, 2), &table, SABLE_UNSIGNED)};
  for (size_t i = 0; i < OUTPUT_COUNT; i++)
    sable_expression_output(e, outputs[i]);
}

static void record_comparison(sable_expression *e) {
  const sable_term x = sable_expression_input(e, SABLE_UNSIGNED, 4);
  sable_expression_output(e, sable_term_compare(x, SABLE_LESS, sable_expression_literal(e, 9)));
}

/* A failure sticks to an expression, so each attempt makes a new one. */
static sable_status record(sable_expression **e, void (*add_terms)(sable_expression *),
                           sable_expression_form form) {
  SBL_TRY(sable_expression_create(e));
  sable_expression_set_form(*e, form);
  add_terms(*e);
  const sable_status status = sable_expression_status(*e);
  if (status != SABLE_OK) {
    sable_expression_free(*e);
    *e = NULL;
  }
  return status;
}

static void simulate(sable_expression_form form) {
  static const int64_t expected[OUTPUT_COUNT] = {X * Y, 0, X / Y, X % 7, X * 7,     -13,    Y << Y,
                                                 -X,    X, 0,     -Y,    X + Y + Y, ~X & Y, 6};
  const sable_clear_input inputs[] = {{&(int16_t){X}, 2, 1}, {&(int16_t){Y}, 2, 1}};
  int64_t values[OUTPUT_COUNT];
  sable_clear_output outputs[OUTPUT_COUNT];
  for (size_t i = 0; i < OUTPUT_COUNT; i++)
    outputs[i] = (sable_clear_output){&values[i], sizeof *values, 1};
  sable_expression *e = NULL;
  MAKE(e, record(&e, record_everything, form));
  TRY(sable_expression_simulate(outputs, OUTPUT_COUNT, e, inputs, 2));
  assert_memory_equal(values, expected, sizeof values);
}

void scenario_expressions(void) {
  simulate(SABLE_FORM_FEWEST_BOOTSTRAPS);
  simulate(SABLE_FORM_SHALLOW);
  const key_set keys = make_tfhe_keys(NULL);
  sable_expression *e = NULL;
  sable_integers *in = NULL;
  sable_integers *out = NULL;
  sable_expression_cost cost = {.struct_size = sizeof cost};
  MAKE(e, record(&e, record_comparison, SABLE_FORM_AUTO));
  TRY(sable_expression_explain(test_stream, &cost, NULL, e, 1));
  assert_true(cost.bootstrap_count > 0);
  MAKE(in, sable_integers_encrypt(test_stream, &in, keys.secret, SABLE_UNSIGNED, 4, "\5", 1, 1));
  MAKE(out, sable_expression_run(test_stream, &out, 1, keys.server, e,
                                 (const sable_integers *[]){in}, 1));
  expect_integer(keys, out, 1);
}

/* AES-128 of zeros under the key of zeros begins with this byte. */
enum { FIRST_KEYSTREAM_BYTE = 0x66 };

void scenario_transciphering(void) {
  const sable_tfhe_key_options options = {sizeof options, .transcipher = true};
  const key_set keys = make_tfhe_keys(&options);
  const uint8_t aes_key[16] = {0};
  const uint8_t ciphertext = 42 ^ FIRST_KEYSTREAM_BYTE;
  const char *path = test_path("transciphered");
  sable_wrapped_key *wrapped = NULL;
  sable_transcipher *transcipher = NULL;
  sable_schema *schema = NULL;
  sable_integers *integers = NULL;
  MAKE(wrapped, sable_wrap_key_public(&wrapped, keys.public_key, aes_key, sizeof aes_key));
  MAKE(wrapped, sable_wrap_key(&wrapped, keys.secret, aes_key, sizeof aes_key));
  TRY(sable_wrapped_key_save(wrapped, path));
  MAKE(wrapped, sable_wrapped_key_load(&wrapped, path));
  MAKE(transcipher, sable_transcipher_create(test_stream, &transcipher, keys.server, wrapped));
  MAKE(schema, sable_schema_create(&schema));
  TRY(sable_record_add_column(schema, "a", "u8"));
  const sable_records records = {.struct_size = sizeof records, .schema = schema};
  MAKE(integers, sable_transcipher_integers(transcipher, &integers, 1, &records, &ciphertext, 1));
  expect_integer(keys, integers, 42);
  TRY(sable_transcipher_table(transcipher, path, &records, &ciphertext, 1));
  expect_answer(keys, path, "SELECT a FROM t", "a\n42\n");
}
