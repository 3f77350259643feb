/* libFuzzer's entry points. The first argument, such as --sql, names the target. Seeds go to the
 * folder "corpus", and other files to the current one. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/size.h"
#include "fuzz.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
int seeded_random(void *library, unsigned char *bytes, size_t size, unsigned strength);

static const fuzz_target *target;

/* The linker puts this in the place of libcrypto's generators. So every run has the same keys, and
 * an input that failed once fails again. */
int seeded_random(void *library, unsigned char *bytes, size_t size, unsigned strength) {
  (void)library, (void)strength;
  test_random_fill(bytes, size);
  return 1;
}

void fuzz_require(bool holds, const char *condition, const char *file, int line) {
  if (holds)
    return;
  (void)fprintf(stderr, "%s:%d: %s is false; the last error was: %s\n", file, line, condition,
                sable_last_error());
  abort();
}

bool accepted(sable_status status) {
  REQUIRE(status == SABLE_OK || (status != SABLE_ERROR_MEMORY && *sable_last_error()));
  return status == SABLE_OK;
}

const char *next_seed(void) {
  static char path[32];
  static unsigned count;
  (void)snprintf(path, sizeof path, "corpus/seed-%u", count++);
  (void)unlink(path);
  return path;
}

void add_seed(uint8_t choices, const void *bytes, size_t size) {
  FILE *seed = fopen(next_seed(), "wb");
  REQUIRE(seed && fputc(choices, seed) != EOF && fwrite(bytes, 1, size, seed) == size &&
          fclose(seed) == 0);
}

/* The file stays open and is never emptied, which spares the disk. */
const char *as_file(const void *bytes, size_t size) {
  static const char path[] = "input";
  static int descriptor = -1;
  if (descriptor < 0)
    descriptor = open(path, O_WRONLY | O_CREAT, 0600);
  REQUIRE(pwrite(descriptor, bytes, size, 0) == (ssize_t)size &&
          ftruncate(descriptor, (off_t)size) == 0);
  return path;
}

char *as_text(const uint8_t *bytes, size_t size) {
  return strndup((const char *)bytes, size);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  const fuzz_target *const targets[] = {&fuzz_keys, &fuzz_arrays, &fuzz_tables,  &fuzz_results,
                                        &fuzz_sql,  &fuzz_csv,    &fuzz_numbers, &fuzz_seal};
  REQUIRE(*argc > 1 && strncmp((*argv)[1], "--", 2) == 0);
  for (size_t i = 0; i < SBL_COUNT_OF(targets); i++)
    if (strcmp((*argv)[1] + 2, targets[i]->name) == 0)
      target = targets[i];
  REQUIRE(target);
  assert_ok(sable_stream_open(&test_stream, "cpu:baseline"));
  target->set_up();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (size > 0)
    target->run(bytes, size);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  (void)seed;
  return target->mutate(bytes, size, capacity);
}
