/* Every verb of the command that writes, on a disk that fills and under a kill. */
#include <string.h>

#include "trial.h"

#define SABLE(...) ((const char *const[]){"sable", __VA_ARGS__, NULL})
#define TO_FILE "--force", "-o", "out/file"
#define ON_CPU "--device", "cpu"
#define SMALL_BFV                                                                                  \
  "--scheme", "bfv", "--params", "insecure-test", "--depth", "1", "--plain-bits", "16"
#define HEX "000102030405060708090a0b0c0d0e0f"
#define CIPHER "cipher", "encrypt", "--cipher", "aes-128-gcm", "--key-hex", HEX, "--iv-hex", HEX

static void run(const char *const *command) {
  if (run_command(command, NULL) != 0)
    fail_msg("%s", child_message);
}

static int make_inputs(void **state) {
  (void)state;
  trial_set_up();
  write_text("t.csv", "a\n1\n2\n");
  run(SABLE("keygen", SMALL_BFV, "-o", "k"));
  run(SABLE("encrypt", "--key", "k/secret.key", "t.csv", "-o", "t.sable"));
  return 0;
}

static void try_verb(const char *const *command) {
  try_faults((writer){.command = command}, false);
}

static void keygen_replaces_all_keys_or_none(void **state) {
  (void)state;
  try_faults((writer){NULL, SABLE("keygen", SMALL_BFV, "--force", "-o", "out"), KEY_FILES}, false);
  try_faults((writer){NULL, SABLE("keygen", "--from", "k/secret.key", "--force", "-o", "out"), 2},
             false);
}

static void encrypt_and_query(void **state) {
  (void)state;
  try_verb(SABLE("encrypt", "--key", "k/public.key", "t.csv", TO_FILE));
  try_verb(SABLE("query", ON_CPU, "--key", "k/server.key", "t.sable", "SELECT a FROM t", TO_FILE));
  try_verb(
      SABLE("query", ON_CPU, "--key", "k/server.key", "t.sable", "SELECT sum(a) FROM t", TO_FILE));
}

static void cipher(void **state) {
  (void)state;
  try_verb(SABLE(CIPHER, ON_CPU, "t.csv", TO_FILE));
}

static void wrap_key_and_transcipher(void **state) {
  (void)state;
  write_text("record", "x");
  run(SABLE("keygen", "--params", "insecure-test", "--transcipher", "-o", "tfhe"));
  run(SABLE("wrap-key", "--key", "tfhe/secret.key", "--key-hex", HEX, "-o", "w.sable"));
  try_verb(SABLE("wrap-key", "--key", "tfhe/secret.key", "--key-hex", HEX, TO_FILE));
  try_verb(SABLE("transcipher", ON_CPU, "--key", "tfhe/server.key", "--wrapped-key", "w.sable",
                 "--iv-hex", HEX, "--record", "a=u8", "record", TO_FILE));
}

static void a_full_standard_output_is_reported(void **state) {
  (void)state;
  const char *const *commands[] = {SABLE("decrypt", "--key", "k/secret.key", "t.sable"),
                                   SABLE("info", "t.sable"),
                                   SABLE(CIPHER, ON_CPU, "t.csv", "-o", "-")};
  for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
    assert_int_equal(run_command(commands[i], "/dev/full"), 1);
    assert_non_null(strstr(child_message, "standard output: No space left"));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(keygen_replaces_all_keys_or_none),
                                     cmocka_unit_test(encrypt_and_query), cmocka_unit_test(cipher),
                                     cmocka_unit_test(wrap_key_and_transcipher),
                                     cmocka_unit_test(a_full_standard_output_is_reported)};
  return cmocka_run_group_tests(tests, make_inputs, NULL);
}
