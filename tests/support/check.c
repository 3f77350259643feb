#include "support/check.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sable_stream *test_stream;

static char scratch_folder[] = P_tmpdir "/sable-test-XXXXXX";

void check_status(sable_status actual, sable_status expected, const char *words, const char *file,
                  int line) {
  if (actual == expected && strstr(sable_last_error(), words))
    return;
  print_error("status %d \"%s\", expected %d \"%s\"\n", actual, actual ? sable_last_error() : "",
              expected, words);
  _fail(file, line);
}

static void free_stream(void) {
  sable_stream_free(test_stream);
}

void test_open_stream(int argc, char **argv) {
  const sable_status status = sable_stream_open(&test_stream, argc > 1 ? argv[1] : "cpu");
  if (status != SABLE_OK) {
    print_message("%s\n", sable_last_error());
    exit(status == SABLE_ERROR_NO_DEVICE ? TEST_SKIPPED : EXIT_FAILURE);
  }
  if (argc > 2)
    cmocka_set_test_filter(argv[2]);
  (void)atexit(free_stream);
}

bool test_on_cpu(void) {
  return sable_device_kind_of(sable_stream_device(test_stream)) == SABLE_DEVICE_CPU;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t test_random(void) {
  static uint64_t state;
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

void test_random_fill(void *bytes, size_t size) {
  for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
    const uint64_t word = test_random();
    memcpy((char *)bytes + done, &word, size - done < sizeof word ? size - done : sizeof word);
  }
}

static const char *join(const char *folder, const char *name) {
  static char paths[8][PATH_MAX];
  static unsigned next;
  char *path = paths[next++ % 8];
  (void)snprintf(path, PATH_MAX, "%s/%s", folder, name);
  return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static void remove_scratch_folder(void) {
  (void)nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *test_path(const char *name) {
  static bool made;
  if (!made) {
    assert_non_null(mkdtemp(scratch_folder));
    (void)atexit(remove_scratch_folder);
    made = true;
  }
  return join(scratch_folder, name);
}

const char *test_write_file(const char *name, const void *bytes, size_t size) {
  const char *path = test_path(name);
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
  return path;
}

const char *test_data_path(const char *name) {
  const char *folder = getenv("SABLE_TEST_DATA");
  if (!folder) {
    print_message("SABLE_TEST_DATA is not set\n");
    exit(TEST_SKIPPED);
  }
  return join(folder, name);
}
