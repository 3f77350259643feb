/* Loading the provider, its settings, and where they send the work. */
#include <stdlib.h>

#include "contract.h"

static bool comes_from(const char *provider, const char *name, const char *query) {
  EVP_CIPHER *cipher = EVP_CIPHER_fetch(fixture.library, name, query);
  const bool matches =
      cipher && strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)), provider) == 0;
  EVP_CIPHER_free(cipher);
  return matches;
}

void a_property_query_prefers_the_provider(void **state) {
  (void)state;
  assert_false(OSSL_PROVIDER_available(fixture.library, "default"));
  OSSL_PROVIDER *standard = OSSL_PROVIDER_load(fixture.library, "default");
  assert_true(comes_from("sable", "AES-128-CTR", "?provider=sable"));
  assert_true(comes_from("default", "AES-128-CTR", "?provider=default"));
  assert_true(comes_from("default", "ChaCha20", "?provider=sable"));
  assert_work(false, 0);
  OSSL_PROVIDER_unload(standard);
}

static void check_alias(const char *alias, void *ours) {
  if (!EVP_CIPHER_is_a(ours, alias))
    fail_msg("%s lacks the name %s", EVP_CIPHER_get0_name(ours), alias);
}

void names_and_constants_are_openssls(void **state) {
  (void)state;
  for (size_t i = 0; i < CIPHER_COUNT; i++) {
    if (strstr(cipher_names[i], "IDEA"))
      continue;
    EVP_CIPHER *ours = EVP_CIPHER_fetch(fixture.library, cipher_names[i], NULL);
    EVP_CIPHER *theirs = EVP_CIPHER_fetch(fixture.reference, cipher_names[i], NULL);
    assert_done(ours && theirs && EVP_CIPHER_names_do_all(theirs, check_alias, ours));
    assert_string_equal(EVP_CIPHER_get0_name(ours), EVP_CIPHER_get0_name(theirs));
    assert_int_equal(EVP_CIPHER_get_nid(ours), EVP_CIPHER_get_nid(theirs));
    assert_int_equal(EVP_CIPHER_get_flags(ours), EVP_CIPHER_get_flags(theirs));
    assert_int_equal(EVP_CIPHER_get_block_size(ours), EVP_CIPHER_get_block_size(theirs));
    assert_int_equal(EVP_CIPHER_get_key_length(ours), EVP_CIPHER_get_key_length(theirs));
    assert_int_equal(EVP_CIPHER_get_iv_length(ours), EVP_CIPHER_get_iv_length(theirs));
    EVP_CIPHER_free(ours);
    EVP_CIPHER_free(theirs);
  }
  assert_true(comes_from("sable", "idea", NULL));
  assert_true(comes_from("sable", "1.3.6.1.4.1.188.7.1.1.2", NULL));
}

static void encrypt_text(const char *name, size_t size, bool on_device) {
  EVP_CIPHER_CTX *ours = open_ours(name, true);
  uint8_t *text = calloc(size, 1);
  assert_int_equal(update(ours, text, text, size), size);
  assert_work(on_device, size);
  uint8_t expected[ROOM] = {0};
  expected_ciphertext(name, expected, expected, 8);
  assert_memory_equal(text + size - 8, expected, 8);
  free(text);
  EVP_CIPHER_CTX_free(ours);
}

void settings_can_be_read(void **state) {
  (void)state;
  assert_done(load_provider("device = %s\nthreshold = 800\nbuffer-size = 4096\n", fixture.device));
  encrypt_text("DES-ECB", 792, false);
  encrypt_text("DES-ECB", 800, has_gpu());
  char *device = NULL;
  char *in_use = NULL;
  size_t threshold = 0;
  size_t buffer_size = 0;
  int timing = -1;
  OSSL_PARAM request[] = {
      OSSL_PARAM_utf8_ptr("device", &device, 0),  OSSL_PARAM_utf8_ptr("device-in-use", &in_use, 0),
      OSSL_PARAM_size_t("threshold", &threshold), OSSL_PARAM_size_t("buffer-size", &buffer_size),
      OSSL_PARAM_int("timing", &timing),          OSSL_PARAM_END};
  assert_done(OSSL_PROVIDER_get_params(fixture.provider, request));
  assert_string_equal(device, fixture.device);
  assert_string_equal(in_use,
                      has_gpu() ? sable_device_name(sable_stream_device(test_stream)) : "cpu");
  assert_int_equal(threshold, 800);
  assert_int_equal(buffer_size, 4096);
  assert_int_equal(timing, 0);
}

void bad_settings_are_refused(void **state) {
  (void)state;
  static const char *const settings[][2] = {
      {"device = gpu", "use auto, cpu, cuda"},
      {"device = cuda:", "device = 'cuda:'"},
      {"threshold = -1", "a number of bytes"},
      {"threshold = 4k", "threshold = '4k'"},
      {"threshold = 99999999999999999999", "a number of bytes"},
      {"buffer-size = 0", "from 16 to"},
      {"timing = loud", "use 0 or 1"}};
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    assert_done(load_provider("%s\n", settings[i][0]));
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(fixture.library, "AES-128-CTR", NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    assert_fails(EVP_EncryptInit_ex2(context, cipher, fixture.key, fixture.iv, NULL),
                 settings[i][1]);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
  }
}

void a_missing_device_is_not_replaced(void **state) {
  (void)state;
  assert_done(load_provider("device = cuda:99\nthreshold = 0\n"));
  EVP_CIPHER_CTX *ours = open_ours("AES-128-CTR", true);
  int written = 0;
  for (int attempt = 0; attempt < 2; attempt++)
    assert_fails(EVP_EncryptUpdate(ours, fixture.text, &written, fixture.text, 16),
                 "the device cuda:99 is missing");
  assert_work(false, 0);
  EVP_CIPHER_CTX_free(ours);

  sable_device *automatic = NULL;
  assert_ok(sable_device_find(&automatic, "auto"));
  assert_done(load_provider("threshold = 0\n"));
  encrypt_text("DES-ECB", 64, sable_device_kind_of(automatic) != SABLE_DEVICE_CPU);
}

/* Whole and in place, as `openssl speed` calls. */
void large_calls_start_the_device(void **state) {
  (void)state;
  enum { MEDIUM = 256 << 10, WORTH_A_START = 16 << 20 };
  const bool short_calls_go = has_gpu() && fixture.forced;
  encrypt_text("DES-EDE3-ECB", MEDIUM, short_calls_go);
  if (!fixture.forced)
    encrypt_text("DES-EDE3-ECB", WORTH_A_START, has_gpu());
  encrypt_text("DES-EDE3-ECB", MEDIUM, has_gpu());
  encrypt_text("DES-EDE3-ECB", 64, short_calls_go);
}

void the_cpu_path_does_not_find_the_provider_again(void **state) {
  (void)state;
  for (size_t i = 0; i < CIPHER_COUNT; i++) {
    uint8_t out[ROOM];
    OSSL_LIB_CTX *before = OSSL_LIB_CTX_set0_default(fixture.library);
    EVP_CIPHER_CTX *ours = open_context(NULL, cipher_names[i], true, fixture.key, fixture.iv);
    const size_t written = update(ours, out, fixture.text, 32);
    OSSL_LIB_CTX_set0_default(before);
    assert_int_equal(written, 32);
    const work_done work = take_work();
    assert_int_equal(work.device_calls, belongs_on_device(ours));
    assert_int_equal(work.cpu_calls, !belongs_on_device(ours));
    EVP_CIPHER_CTX_free(ours);
  }
}
