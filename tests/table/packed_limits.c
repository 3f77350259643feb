/* The edges of tables under BFV and CKKS: what is refused, and what is just accepted. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sable/bfv.h"
#include "table/files/result.h"
#include "table/packed/packed.h"
#include "table/packed_rig.h"

/* Every cell is the same word. */
static packed_table constant_subject(sable_table_needs needs, const char *declarations,
                                     size_t row_count, uint64_t cell) {
  packed_table on = {.keys = packed_keys_create(needs),
                     .clear = clear_table_create(schema_of(declarations), row_count)};
  for (size_t i = 0; i < on.clear.schema->column_count; i++)
    for (size_t row = 0; row < row_count; row++)
      on.clear.columns[i][row] = cell;
  on.table = encrypt_in_files(&on.keys, &on.clear, &row_count, 1, 1);
  return on;
}

/* Gives the unit of the cell's last digit. */
static long double check(const packed_table *on, const char *sql, exact truth) {
  sable_answer *answer = answer_of(&on->keys, on->table, sql);
  const long double unit = assert_cell(&on->keys, sable_answer_cell(answer, 0, 0), truth, sql);
  sable_answer_free(answer);
  return unit;
}

static bool must_not_start(void *context, uint64_t done, uint64_t total) {
  (void)context;
  (void)total;
  assert_int_equal(done, 0);
  return true;
}

static void refuses(const packed_table *on, const char *sql, const char *words) {
  const sable_query_options options = {sizeof options, must_not_start, NULL, NULL};
  sable_result *result = NULL;
  assert_refused(sable_table_query(test_stream, &result, on->keys.server, on->table, sql, &options),
                 SABLE_ERROR_QUERY, words);
}

static uint32_t advised_number(const char *flag) {
  const char *found = strstr(sable_last_error(), flag);
  return found ? (uint32_t)strtoul(found + strlen(flag), NULL, 10) : 0;
}

/* The advice must be enough by itself, so no size is kept from the key that was refused. */
static sable_table_needs advised(sable_table_needs needs) {
  needs.depth = advised_number("--depth");
  needs.plain_bits = advised_number("--plain-bits");
  needs.scale_bits = advised_number("--scale-bits");
  needs.headroom_bits = advised_number("--headroom-bits");
  return needs;
}

/* The query is refused on three rows of `cell`, and is right with the keys that are advised. */
static void check_advice(sable_table_needs needs, const char *declarations, uint64_t cell,
                         const char *sql, const char *words, exact truth) {
  packed_table on = constant_subject(needs, declarations, 3, cell);
  refuses(&on, sql, words);
  needs = advised(needs);
  packed_table_free(&on);
  on = constant_subject(needs, declarations, 3, cell);
  check(&on, sql, truth);
  packed_table_free(&on);
}

static void too_much_depth_is_refused_with_keys_that_would_do(void **state) {
  (void)state;
  const char *sql = "SELECT sum((((a * a + 1) * a + 1) * a + 1) * a) FROM t";
  for (sable_scheme scheme = SABLE_SCHEME_BFV; scheme <= SABLE_SCHEME_CKKS; scheme++) {
    sable_table_needs needs = small_needs(scheme);
    needs.depth = 1;
    check_advice(needs, "a=u2", 3, sql, "encrypt the table again", (exact){846, 0});
  }
}

static void the_noise_of_large_literals_is_refused(void **state) {
  (void)state;
  sable_table_needs needs = small_needs(SABLE_SCHEME_BFV);
  needs.depth = 1;
  check_advice(
      needs, "a=u1", 1,
      "SELECT sum(((((a * 3000017 + a) * 3000019 + a) * 3000023 + a) * 3000029 + a) * a) "
      "FROM t",
      "noise",
      (exact){3 * (((((sbl_int128)3000018 * 3000019 + 1) * 3000023) + 1) * 3000029 + 1), 0});
}

static void overflow_is_refused_with_keys_that_would_do(void **state) {
  (void)state;
  const sbl_int128 top = UINT32_MAX;
  check_advice(small_needs(SABLE_SCHEME_BFV), "a=u32.3", UINT32_MAX, "SELECT sum(a * a * a) FROM t",
               "--plain-bits 98", (exact){3 * top * top * top, 9});
  sable_table_needs needs = small_needs(SABLE_SCHEME_CKKS);
  needs.depth = 1;
  needs.headroom_bits = 8;
  check_advice(needs, "a=u32", UINT32_MAX, "SELECT sum(a * a * 123456789012345) FROM t",
               "--headroom-bits", (exact){3 * top * top * 123456789012345, 0});
}

static void one_refusal_mends_two_shortages(void **state) {
  (void)state;
  const char *sql = "SELECT sum((((a * a + 1) * a + 1) * a + 1) * a * 123456789012345) FROM t";
  const exact truth = {(sbl_int128)846 * 123456789012345, 0};
  sable_table_needs needs = small_needs(SABLE_SCHEME_BFV);
  needs.depth = 1;
  needs.plain_bits = 20;
  check_advice(needs, "a=u2", 3, sql, "could overflow", truth);
  needs = small_needs(SABLE_SCHEME_CKKS);
  needs.depth = 1;
  needs.headroom_bits = 8;
  check_advice(needs, "a=u2", 3, sql, "has depth 4", truth);
}

static void advice_raises_a_scale_that_cannot_bear_the_depth(void **state) {
  (void)state;
  sable_table_needs needs = small_needs(SABLE_SCHEME_CKKS);
  needs.depth = 0;
  needs.scale_bits = 40;
  needs.headroom_bits = 4;
  check_advice(needs, "a=i64.6 b=u53 c=u1.20", 0,
               "SELECT sum(b * b * (2 - b) + (a * a + a * c)) FROM t", "--scale-bits 120",
               (exact){0, 26});
}

static void bfv_is_exact_to_its_last_bit(void **state) {
  (void)state;
  sable_table_needs needs = small_needs(SABLE_SCHEME_BFV);
  needs.plain_bits = SABLE_BFV_MAX_PLAIN_BITS;
  const sbl_int128 least = -((sbl_int128)1 << 62);
  packed_table on = constant_subject(needs, "a=i63 b=i63", 1, (uint64_t)least);
  check(&on, "SELECT a * b FROM t", (exact){least * least, 0});
  check(&on, "SELECT sum(0 - a * b) FROM t", (exact){-least * least, 0});
  refuses(&on, "SELECT a * b * 2 FROM t", "--scheme ckks");
  packed_table_free(&on);
}

static void wide_cells_and_literals_work(void **state) {
  (void)state;
  const sbl_int128 literal = (sbl_int128)123456789012345678 * 10000 + 9012;
  for (sable_scheme scheme = SABLE_SCHEME_BFV; scheme <= SABLE_SCHEME_CKKS; scheme++) {
    packed_table on = constant_subject(small_needs(scheme), "a=u64 b=i2", 0, 0);
    refuses(&on, "SELECT sum(a) FROM t WHERE b = 1", "tfhe");
    packed_table_free(&on);
    on = constant_subject(small_needs(scheme), "a=u64 b=i2 c=i64.30", 2, UINT64_MAX);
    check(&on, "SELECT sum(a) FROM t", (exact){(sbl_int128)UINT64_MAX * 2, 0});
    check(&on, "SELECT a - b FROM t", (exact){(sbl_int128)UINT64_MAX + 1, 0});
    check(&on, "SELECT c FROM t", (exact){-1, 30});
    check(&on, "SELECT sum(b * 1234567890123456789012) FROM t", (exact){-2 * literal, 0});
    check(&on, "SELECT sum(b - 1234567890123456789012) FROM t", (exact){-2 * literal - 2, 0});
    packed_table_free(&on);
  }
}

static void the_defaults_answer_depth_three(void **state) {
  (void)state;
  const sbl_int128 cell = 200;
  const sbl_int128 fourth = cell * cell * cell * cell;
  const exact product = {1000 * fourth * fourth, 8};
  const exact nested = {1000 * (((cell * cell + cell * 100) * cell + 15 * 1000) * cell), 4};
  for (sable_scheme scheme = SABLE_SCHEME_BFV; scheme <= SABLE_SCHEME_CKKS; scheme++) {
    packed_table on = constant_subject(small_needs(scheme), "a=u8 b=u8.2", 1000, cell);
    assert_true(check(&on, "SELECT sum(a * b * a * b * a * b * a * b) FROM t", product) <=
                1e-6L * exact_to_real(product));
    assert_true(check(&on, "SELECT sum(((a * b + a) * b + 1.5) * a) FROM t", nested) <=
                1e-6L * exact_to_real(nested));
    packed_table_free(&on);
  }
}

static sable_status share(sable_cell_info *cell, const packed_table *on,
                          const sable_result *result) {
  const sable_decrypt_options options = {sizeof options, .for_sharing = true};
  sable_answer *answer = NULL;
  SBL_TRY(sable_result_decrypt(&answer, on->keys.secret, result, &options));
  *cell = (sable_cell_info){.struct_size = sizeof *cell};
  assert_ok(sable_answer_describe_cell(cell, answer, 0, 0));
  sable_answer_free(answer);
  return SABLE_OK;
}

static sable_result *result_of(const packed_table *on, const char *sql) {
  sable_result *result = NULL;
  assert_ok(sable_table_query(test_stream, &result, on->keys.server, on->table, sql, NULL));
  return result;
}

/* At the least scale that is advised, the flood is all of the error. */
static void check_sharing(const char *sql, double truth) {
  sable_table_needs needs = small_needs(SABLE_SCHEME_CKKS);
  sable_cell_info cell = {0};
  needs.scale_bits = 50;
  packed_table on = constant_subject(needs, "a=u8", 512, 255);
  sable_result *result = result_of(&on, sql);
  assert_refused(share(&cell, &on, result), SABLE_ERROR_NOISE, "--scale-bits");
  needs = advised(needs);
  sable_result_free(result);
  packed_table_free(&on);

  on = constant_subject(needs, "a=u8", 512, 255);
  result = result_of(&on, sql);
  double largest = 0;
  for (int i = 0; i < 20; i++) {
    assert_ok(share(&cell, &on, result));
    assert_true(fabs(cell.value - truth) <= cell.error_bound);
    assert_true(cell.error_bound <= 1e-6 * truth);
    largest = fmax(largest, fabs(cell.value - truth));
  }
  assert_true(largest > cell.error_bound / 100);
  sable_result_free(result);
  packed_table_free(&on);
}

static void sharing_floods_within_its_bound_or_names_a_scale(void **state) {
  (void)state;
  check_sharing("SELECT sum(a * a) FROM t", 512 * 255 * 255);
  check_sharing("SELECT a * a FROM t", 255 * 255);
}

static void a_total_is_small_and_has_no_slot_left(void **state) {
  (void)state;
  enum { ROWS = 100, CELL = 77 };
  packed_table on = constant_subject(small_needs(SABLE_SCHEME_BFV), "a=u8", ROWS, CELL);
  sable_result *result = result_of(&on, "SELECT sum(a) FROM t");
  sbl_packed_output total;
  sable_plaintexts *plain = NULL;
  sable_int128 slots[ROWS];
  assert_ok(sbl_packed_unseal(test_stream, &total, &result->owner, result->pieces.items->outputs));
  assert_true(sbl_packed_shape(&total.value)->level <= 1);
  assert_ok(sable_vectors_decrypt(test_stream, &plain, on.keys.secret, total.value.vectors));
  assert_ok(sable_bfv_decode_as(test_stream, slots, ROWS, SABLE_BFV_UINT128, 0, plain));
  for (size_t i = 0; i < ROWS; i++)
    assert_true(slots[i].low > UINT16_MAX);
  sable_plaintexts_free(plain);
  sable_vectors_free(total.value.vectors);
  sable_result_free(result);
  packed_table_free(&on);
}

static void damaged_outputs_are_refused(void **state) {
  (void)state;
  packed_table on = constant_subject(small_needs(SABLE_SCHEME_CKKS), "a=u8", 3, 1);
  sable_result *result = result_of(&on, "SELECT a FROM t");
  sbl_piece *piece = result->pieces.items;
  sable_answer *answer = NULL;
  const size_t size = piece->outputs->size;
  const size_t sizes[] = {0, 7, 72, size - 1};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    piece->outputs->size = sizes[i];
    assert_refused(sable_result_decrypt(&answer, on.keys.secret, result, NULL), SABLE_ERROR_FORMAT,
                   "damaged");
  }
  piece->outputs->size = size;
  const double errors[] = {-1, NAN, INFINITY, 0}; /* of approximations; the last is the true one */
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
    memcpy(piece->outputs->bytes + 80, &errors[i], sizeof *errors);
    if (errors[i] != 0)
      assert_refused(sable_result_decrypt(&answer, on.keys.secret, result, NULL),
                     SABLE_ERROR_FORMAT, "begins wrongly");
  }
  piece->first_slot = (uint32_t)on.keys.slot_count - 2;
  assert_refused(sable_result_decrypt(&answer, on.keys.secret, result, NULL), SABLE_ERROR_FORMAT,
                 "more rows than slots");
  sable_result_free(result);
  packed_table_free(&on);
}

static void needs_of_the_other_scheme_are_refused(void **state) {
  (void)state;
  sable_rlwe_params params = {.struct_size = sizeof params};
  sable_table_needs needs = small_needs(SABLE_SCHEME_BFV);
  needs.scheme = SABLE_SCHEME_CKKS;
  assert_refused(sable_table_params_choose(&params, &needs), SABLE_ERROR_ARGUMENT, "plaintext");
  needs = small_needs(SABLE_SCHEME_CKKS);
  needs.scheme = SABLE_SCHEME_BFV;
  assert_refused(sable_table_params_choose(&params, &needs), SABLE_ERROR_ARGUMENT, "scale");
  assert_refused(sable_table_needs_named(&needs, SABLE_SCHEME_TFHE, "default"),
                 SABLE_ERROR_ARGUMENT, "only BFV and CKKS");
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(too_much_depth_is_refused_with_keys_that_would_do),
      cmocka_unit_test(the_noise_of_large_literals_is_refused),
      cmocka_unit_test(overflow_is_refused_with_keys_that_would_do),
      cmocka_unit_test(one_refusal_mends_two_shortages),
      cmocka_unit_test(advice_raises_a_scale_that_cannot_bear_the_depth),
      cmocka_unit_test(bfv_is_exact_to_its_last_bit),
      cmocka_unit_test(wide_cells_and_literals_work),
      cmocka_unit_test(the_defaults_answer_depth_three),
      cmocka_unit_test(sharing_floods_within_its_bound_or_names_a_scale),
      cmocka_unit_test(a_total_is_small_and_has_no_slot_left),
      cmocka_unit_test(damaged_outputs_are_refused),
      cmocka_unit_test(needs_of_the_other_scheme_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
