/* A released server key of the named set is too large to keep, so its list of parts is kept. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "ckks/bootstrap/keys.h"
#include "support/check.h"

static char released_parts[1 << 15];

static void read_released_parts(void) {
  FILE *file = fopen(RELEASED_FOLDER "/bootstrap-parts.txt", "r");
  assert_non_null(file);
  assert_in_range(fread(released_parts, 1, sizeof released_parts, file), 1,
                  sizeof released_parts - 1);
  assert_int_equal(fclose(file), 0);
}

static void check_slot_count(const sable_rlwe_context *context, uint32_t slot_count) {
  sbl_bootstrap_requests list;
  assert_ok(sbl_bootstrap_check_layout(&slot_count, context));
  assert_ok(sbl_bootstrap_list_requests(&list, context, slot_count));
  for (const sbl_rlwe_request *part = list.items; part < list.items + list.count; part++) {
    char line[80];
    (void)snprintf(line, sizeof line, "\n%u %d %u %" PRId64 "\n", slot_count, (int)part->purpose,
                   part->level, part->step);
    if (!strstr(released_parts, line))
      fail_msg("released keys lack this part:%s", line);
  }
}

static void released_keys_have_every_part_that_a_bootstrap_needs(void **state) {
  (void)state;
  sable_secret_key *secret = NULL;
  read_released_parts();
  assert_ok(sable_secret_key_load(&secret, RELEASED_FOLDER "/0.1.0/ckks-bootstrap/secret.key"));
  for (uint32_t slot_count = 1; slot_count <= 1 << 15; slot_count *= 2)
    check_slot_count(sable_secret_key_context(secret), slot_count);
  sable_secret_key_free(secret);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(released_keys_have_every_part_that_a_bootstrap_needs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
