/* Sizes, messages, and structs that grow between versions. */
#include "base/bytes.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "support/check.h"

typedef struct older {
  size_t struct_size;
  uint64_t first;
} older;

typedef struct newer {
  size_t struct_size;
  uint64_t first;
  uint64_t second;
} newer;

static void sizes_do_not_wrap(void **state) {
  (void)state;
  assert_true(sbl_size_multiply(SIZE_MAX / 2, 3) == SIZE_MAX);
  assert_true(sbl_size_add(SIZE_MAX - 1, 2) == SIZE_MAX);
  assert_true(sbl_round_up(SIZE_MAX - 1, 64) == SIZE_MAX);
  assert_null(sbl_alloc(SIZE_MAX / 2 + 2, 2));
  assert_null(sbl_secret_alloc(SIZE_MAX - 8, 1));
}

static void a_message_is_one_line_and_may_quote_the_last(void **state) {
  (void)state;
  sbl_set_error("cell '%s'", "a\nb\x1b");
  sbl_set_error("line %d: %s", 3, sable_last_error());
  assert_string_equal(sable_last_error(), "line 3: cell 'a b '");
}

static void structs_pass_between_versions(void **state) {
  (void)state;
  older old = {sizeof old, 7};
  newer recent = {sizeof recent, 1, 2};
  assert_refused(sbl_struct_read(&old, sizeof old, &recent), SABLE_ERROR_UNSUPPORTED, "upgrade");
  assert_ok(sbl_struct_read(&recent, sizeof recent, &(older){sizeof old, 7}));
  assert_true(recent.struct_size == sizeof recent && recent.first == 7 && recent.second == 0);
  old.struct_size = sizeof old;
  assert_ok(sbl_struct_write(&old, &(newer){0, 4, 5}, sizeof recent));
  assert_true(old.struct_size == sizeof old && old.first == 4);
  assert_refused(sbl_struct_read(&recent, sizeof recent, &(older){0, 7}), SABLE_ERROR_ARGUMENT,
                 "struct_size");
  assert_refused(sbl_struct_read(&recent, sizeof recent, &(older){sizeof(older *), 7}),
                 SABLE_ERROR_ARGUMENT, "struct_size");
}

static void fields_are_little_endian_and_bounded(void **state) {
  (void)state;
  sbl_encoder encoder = {0};
  sbl_put_u32(&encoder, 0x04030201);
  assert_memory_equal(encoder.bytes, "\1\2\3\4", 4);
  sbl_decoder decoder = {encoder.bytes, encoder.size, false};
  assert_int_equal(sbl_take_u32(&decoder), 0x04030201);
  assert_true(sbl_decoder_finished(&decoder));
  assert_int_equal(sbl_take_u64(&decoder), 0);
  assert_false(sbl_decoder_finished(&decoder));
  sbl_free(encoder.bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_do_not_wrap),
      cmocka_unit_test(a_message_is_one_line_and_may_quote_the_last),
      cmocka_unit_test(structs_pass_between_versions),
      cmocka_unit_test(fields_are_little_endian_and_bounded),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
