/* The provider among the rest of a process: its generator, children, copies and threads. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contract.h"

/* Whether `check` holds in a child. It must not use cmocka's assertions, which would jump. */
static bool holds_in_child(bool check(void *), void *argument) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(!check(argument));
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* CTR-DRBG over fixed entropy, so that two can be compared. */
static EVP_RAND_CTX *open_generator(OSSL_LIB_CTX *library, char *properties) {
  unsigned strength = 256;
  OSSL_PARAM seed[] = {OSSL_PARAM_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
                       OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_ENTROPY, fixture.text, 64),
                       OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_NONCE, fixture.iv, 16),
                       OSSL_PARAM_END};
  OSSL_PARAM cipher[] = {
      OSSL_PARAM_utf8_string(OSSL_DRBG_PARAM_CIPHER, "AES-256-CTR", strlen("AES-256-CTR")),
      OSSL_PARAM_utf8_string(OSSL_DRBG_PARAM_PROPERTIES, properties, strlen(properties)),
      OSSL_PARAM_END};
  EVP_RAND *fixed = EVP_RAND_fetch(library, "TEST-RAND", NULL);
  EVP_RAND *counter = EVP_RAND_fetch(library, "CTR-DRBG", NULL);
  EVP_RAND_CTX *source = EVP_RAND_CTX_new(fixed, NULL);
  assert_done(EVP_RAND_instantiate(source, strength, 0, NULL, 0, seed));
  EVP_RAND_CTX *generator = EVP_RAND_CTX_new(counter, source);
  assert_done(EVP_RAND_instantiate(generator, strength, 0, NULL, 0, cipher));
  EVP_RAND_CTX_free(source);
  EVP_RAND_free(counter);
  EVP_RAND_free(fixed);
  return generator;
}

static bool generates_on_the_cpu(void *generator) {
  uint8_t bytes[100];
  const bool generated = EVP_RAND_generate(generator, bytes, sizeof bytes, 256, 0, NULL, 0);
  const work_done work = take_work();
  return succeeded(generated) && work.cpu_calls > 0 && work.device_calls == 0;
}

void the_random_generator_can_use_the_provider(void **state) {
  (void)state;
  OSSL_PROVIDER *standard = OSSL_PROVIDER_load(fixture.library, "default");
  EVP_RAND_CTX *ours = open_generator(fixture.library, "provider=sable");
  EVP_RAND_CTX *theirs = open_generator(fixture.reference, "provider=default");
  for (size_t size = 1; size < ROOM; size *= 5) {
    uint8_t actual[ROOM];
    uint8_t expected[ROOM];
    assert_done(EVP_RAND_generate(ours, actual, size, 256, 0, NULL, 0));
    assert_done(EVP_RAND_generate(theirs, expected, size, 256, 0, NULL, 0));
    assert_memory_equal(actual, expected, size);
  }
  const work_done work = take_work();
  assert_true(work.cpu_calls + work.device_calls > 0);
  assert_int_equal(fixture.forced && has_gpu() ? work.cpu_calls : work.device_calls, 0);
  assert_true(holds_in_child(generates_on_the_cpu, ours));
  EVP_RAND_CTX_free(ours);
  EVP_RAND_CTX_free(theirs);
  OSSL_PROVIDER_unload(standard);
}

enum { LONG_SIZE = 1 << 20, FIRST_SIZE = 1000 };
static uint8_t long_text[LONG_SIZE];
static uint8_t long_ciphertext[LONG_SIZE];

static bool decrypts_the_rest(EVP_CIPHER_CTX *context, bool on_device) {
  int written = 0;
  uint8_t *rest = long_ciphertext + FIRST_SIZE;
  return succeeded(EVP_DecryptUpdate(context, rest, &written, rest, LONG_SIZE - FIRST_SIZE)) &&
         memcmp(long_ciphertext, long_text, LONG_SIZE) == 0 &&
         work_was(on_device, LONG_SIZE - FIRST_SIZE);
}

static bool goes_on_with_a_copy(void *context) {
  EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
  const bool copied = EVP_CIPHER_CTX_copy(copy, context);
  EVP_CIPHER_CTX_free(context);
  const bool right = copied && decrypts_the_rest(copy, false);
  EVP_CIPHER_CTX_free(copy);
  unload_provider();
  return right;
}

void a_forked_child_goes_on_with_the_cpu(void **state) {
  (void)state;
  /* Once a parent has used OpenMP, a child that does so hangs. */
#pragma omp parallel for num_threads(2)
  for (size_t i = 0; i < LONG_SIZE; i++)
    long_text[i] = (uint8_t)(i / 3);
  expected_ciphertext("CAMELLIA-128-CTR", long_ciphertext, long_text, LONG_SIZE);
  EVP_CIPHER_CTX *ours = open_ours("CAMELLIA-128-CTR", false);
  update(ours, long_ciphertext, long_ciphertext, FIRST_SIZE);
  assert_work(belongs_on_device(ours), FIRST_SIZE);
  assert_true(holds_in_child(goes_on_with_a_copy, ours));
  assert_true(decrypts_the_rest(ours, belongs_on_device(ours)));
  EVP_CIPHER_CTX_free(ours);
}

static EVP_CIPHER_CTX *copy_of(const EVP_CIPHER_CTX *context) {
  EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
  assert_done(EVP_CIPHER_CTX_copy(copy, context));
  return copy;
}

void copies_share_nothing(void **state) {
  (void)state;
  enum { HEAD = 37, SIZE = 200 };
  for (size_t i = 0; i < CIPHER_COUNT; i++) {
    const char *name = cipher_names[i];
    const size_t head = strstr(name, "XTS") ? 0 : HEAD;
    uint8_t expected[ROOM];
    uint8_t out[ROOM];
    uint8_t other[ROOM];
    const size_t padded = expected_ciphertext(name, expected, fixture.text, SIZE);
    EVP_CIPHER_CTX *original = open_ours(name, true);
    size_t written = head ? update(original, out, fixture.text, head) : 0;
    EVP_CIPHER_CTX *copy = copy_of(original);
    update(original, other, fixture.iv, 50);
    EVP_CIPHER_CTX_free(original);
    written += update(copy, out + written, fixture.text + head, SIZE - head);
    written += finish(copy, out + written);
    if (written != padded || memcmp(out, expected, padded) != 0)
      fail_msg("a copy of %s goes wrong", name);
    assert_work(belongs_on_device(copy), SIZE + 50);
    EVP_CIPHER_CTX_free(copy);
  }
}

static const char *heap_start;

__attribute__((constructor)) static void note_heap_start(void) {
  heap_start = sbrk(0);
}

/* The allocator overwrites the head of what is freed, so the key's end is looked for. */
static bool heap_holds_key(void) {
  return memmem(heap_start, (size_t)((const char *)sbrk(0) - heap_start), fixture.key + 16, 16);
}

void freeing_wipes_the_key(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  print_message("the sanitizer's heap cannot be searched\n");
  skip();
#endif
  if (fixture.forced && has_gpu()) {
    print_message("a driver keeps copies of a kernel's parameters, and so of round keys\n");
    skip();
  }
  uint8_t out[ROOM];
  EVP_CIPHER_CTX *ours = open_ours("AES-256-CTR", true);
  update(ours, out, fixture.text, 100);
  assert_work(false, 100);
  EVP_CIPHER_CTX *copy = copy_of(ours);
  assert_true(heap_holds_key());
  close_both(ours, copy);
  assert_false(heap_holds_key());
}

/* More threads than the provider has streams. */
enum { THREAD_COUNT = 24, ROUND_COUNT = 10, ROUND_SIZE = 1024 };

typedef struct thread_job {
  pthread_t thread;
  EVP_CIPHER_CTX *context;
  uint8_t expected[ROOM];
  int right_count;
} thread_job;

static void *encrypt_again_and_again(void *argument) {
  thread_job *job = argument;
  for (int round = 0; round < ROUND_COUNT; round++) {
    uint8_t out[ROOM];
    int written = 0;
    job->right_count +=
        succeeded(EVP_EncryptInit_ex2(job->context, NULL, NULL, fixture.iv, NULL) &&
                  EVP_EncryptUpdate(job->context, out, &written, fixture.text, ROUND_SIZE)) &&
        memcmp(out, job->expected, ROUND_SIZE) == 0;
  }
  return NULL;
}

void threads_keep_their_own_keys(void **state) {
  (void)state;
  static const char *const names[] = {"AES-128-CTR", "BF-ECB", "AES-256-GCM", "IDEA-ECB"};
  thread_job jobs[THREAD_COUNT] = {0};
  for (size_t i = 0; i < THREAD_COUNT; i++) {
    test_random_fill(fixture.key, sizeof fixture.key);
    jobs[i].context = open_ours(names[i % COUNT_OF(names)], true);
    expected_ciphertext(names[i % COUNT_OF(names)], jobs[i].expected, fixture.text, ROUND_SIZE);
  }
  for (size_t i = 0; i < THREAD_COUNT; i++)
    assert_false(pthread_create(&jobs[i].thread, NULL, encrypt_again_and_again, &jobs[i]));
  for (size_t i = 0; i < THREAD_COUNT; i++)
    assert_false(pthread_join(jobs[i].thread, NULL));
  assert_work(belongs_on_device(jobs[0].context), THREAD_COUNT * ROUND_COUNT * ROUND_SIZE);
  for (size_t i = 0; i < THREAD_COUNT; i++) {
    assert_int_equal(jobs[i].right_count, ROUND_COUNT);
    EVP_CIPHER_CTX_free(jobs[i].context);
  }
}
