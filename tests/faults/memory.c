/* Runs the scenarios while allocations fail.
 * Usage: faults_memory DEVICE sites|stacks [PATTERN [LOG]] */
#include <dirent.h>
#include <fnmatch.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/status.h"
#include "injector.h"
#include "scenario.h"

enum { MOST_OBJECTS = 512, THREAD_COUNT = 2 };

typedef struct scenario {
  void (*run)(void);
} scenario;

static const thoroughness EACH_SITE = {.frame_count = 3, .repeat_count = 1};
static const thoroughness EACH_STACK = {.frame_count = 62, .repeat_count = 3};

static thoroughness level;
static const char *device_name;
static void *output;
static size_t complaint_count;
static size_t kept_count;
static struct {
  void *object;
  void (*free_object)(void *);
} kept[MOST_OBJECTS];

void attempt_begin(void *handle) {
  output = handle;
  if (output)
    memset(output, 0xa5, sizeof(void *));
  sbl_set_error("no message");
  injector_arm();
}

static const char *complaint_about(sable_status status) {
  if (status != SABLE_ERROR_MEMORY)
    return "the status is not SABLE_ERROR_MEMORY";
  if (!strstr(sable_last_error(), "memory"))
    return "the message does not name the cause";
  return output && memcmp(output, &(void *){NULL}, sizeof(void *)) != 0 ? "the output is not NULL"
                                                                        : NULL;
}

bool attempt_failed(sable_status status, const char *file, int line) {
  if (!injector_disarm()) {
    check_status(status, SABLE_OK, "", file, line);
    return false;
  }
  const char *complaint = complaint_about(status);
  if (complaint) {
    print_error("%s:%d: %s: %d \"%s\"\n", file, line, complaint, status, sable_last_error());
    injector_print_last_stack();
    complaint_count++;
  }
  return status != SABLE_OK;
}

void keep(void *object, void (*free_object)(void)) {
  assert_true(kept_count < MOST_OBJECTS);
  kept[kept_count].object = object;
  kept[kept_count++].free_object = (void (*)(void *))free_object;
}

static size_t count_entries(const char *folder, const char *pattern) {
  DIR *entries = opendir(folder);
  assert_non_null(entries);
  size_t count = 0;
  for (const struct dirent *entry; (entry = readdir(entries));)
    count += fnmatch(pattern, entry->d_name, 0) == 0;
  (void)closedir(entries);
  return count;
}

static size_t count_resources(void) {
  return allocators_live_count() + count_entries("/proc/self/fd", "*");
}

/* Returns how many more blocks and open files there are afterwards. */
static size_t run_once(const scenario *chosen) {
  const size_t before = count_resources();
  injector_reset(level);
  kept_count = 0;
  MAKE(test_stream, sable_stream_open(&test_stream, device_name));
  chosen->run();
  while (kept_count-- > 0)
    kept[kept_count].free_object(kept[kept_count].object);
  const size_t after = count_resources();
  return after > before ? after - before : 0;
}

static void run_scenario(void **state) {
  const clock_t start = clock();
  complaint_count = 0;
  size_t growth = run_once(*state);
  const tally counts = injector_tally();
  /* What lasts as long as the process, such as a built kernel, is not made twice; a leak is. */
  const bool again = growth > 0;
  if (again)
    growth = run_once(*state);
  print_message("%zu allocations failed, and %zu like them did not, in %.2f s%s\n", counts.failed,
                counts.passed_over, (double)(clock() - start) / CLOCKS_PER_SEC,
                again ? " for two runs" : "");
  assert_true(counts.failed > 0);
  assert_int_equal(growth, 0);
  assert_int_equal(complaint_count, 0);
  assert_int_equal(count_entries(test_path("."), ".sable-*"), 0);
}

/* libcrypto does not recover from a failure while it first sets itself up, so that is done here. */
static void start_libcrypto(void) {
  uint8_t bytes[32] = {0};
  EVP_MD_free(EVP_MD_fetch(NULL, "SHA256", NULL));
  EVP_MD_free(EVP_MD_fetch(NULL, "SHAKE256", NULL));
  EVP_CIPHER_free(EVP_CIPHER_fetch(NULL, "AES-128-CTR", NULL));
#pragma omp parallel firstprivate(bytes)
  if (RAND_bytes(bytes, 1) != 1 || RAND_priv_bytes(bytes, 1) != 1)
    abort();
}

#define SCENARIO_TEST(name) {#name, run_scenario, NULL, NULL, &(scenario){scenario_##name}},

int main(int argc, char **argv) {
  allocators_wrap_libcrypto();
  if (argc < 3)
    return EXIT_FAILURE;
  device_name = argv[1];
  const bool is_thorough = strcmp(argv[2], "stacks") == 0;
  level = is_thorough ? EACH_STACK : EACH_SITE;
  omp_set_num_threads(is_thorough ? THREAD_COUNT : 1);
  sable_device *device = NULL;
  if (sable_device_find(&device, device_name) != SABLE_OK) {
    print_message("%s\n", sable_last_error());
    return TEST_SKIPPED;
  }
  allocators_wrap_device(device);
  start_libcrypto();
  injector_log = argc > 4 ? fopen(argv[4], "ae") : NULL;
  const struct CMUnitTest all[] = {SCENARIOS(SCENARIO_TEST)};
  struct CMUnitTest chosen[SBL_COUNT_OF(all)];
  size_t count = 0;
  for (size_t i = 0; i < SBL_COUNT_OF(all); i++)
    if (argc < 4 || fnmatch(argv[3], all[i].name, FNM_EXTMATCH) == 0)
      chosen[count++] = all[i];
  return count ? _cmocka_run_group_tests("scenarios", chosen, count, NULL, NULL) : EXIT_FAILURE;
}
