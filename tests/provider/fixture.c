#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>

#include <gcrypt.h>

test_fixture fixture;
static work_done seen;

const char *const cipher_names[CIPHER_COUNT] = {
    "AES-128-ECB",      "AES-192-ECB",      "AES-256-ECB",      "AES-128-CBC",
    "AES-192-CBC",      "AES-256-CBC",      "AES-128-CTR",      "AES-192-CTR",
    "AES-256-CTR",      "AES-128-GCM",      "AES-192-GCM",      "AES-256-GCM",
    "AES-128-XTS",      "AES-256-XTS",      "CAMELLIA-128-ECB", "CAMELLIA-192-ECB",
    "CAMELLIA-256-ECB", "CAMELLIA-128-CBC", "CAMELLIA-192-CBC", "CAMELLIA-256-CBC",
    "CAMELLIA-128-CTR", "CAMELLIA-192-CTR", "CAMELLIA-256-CTR", "BF-ECB",
    "BF-CBC",           "CAST5-ECB",        "CAST5-CBC",        "DES-ECB",
    "DES-CBC",          "DES-EDE-ECB",      "DES-EDE-CBC",      "DES-EDE3-ECB",
    "DES-EDE3-CBC",     "IDEA-ECB",         "IDEA-CBC"};

bool succeeded(bool success) {
  if (!success)
    ERR_print_errors_fp(stderr);
  return success;
}

bool failed_with(bool failure, const char *words) {
  BIO *messages = BIO_new(BIO_s_mem());
  char *text = NULL;
  ERR_print_errors(messages);
  (void)BIO_write(messages, "", 1);
  (void)BIO_get_mem_data(messages, &text);
  const bool as_expected = failure && strstr(text, words);
  if (!as_expected)
    print_error("expected a failure with \"%s\", but saw: %s\n", words, failure ? text : "success");
  BIO_free(messages);
  return as_expected;
}

void unload_provider(void) {
  if (fixture.provider)
    OSSL_PROVIDER_unload(fixture.provider);
  OSSL_LIB_CTX_free(fixture.library);
  fixture.provider = NULL;
  fixture.library = NULL;
  seen = (work_done){0};
}

bool load_provider(const char *format, ...) {
  unload_provider();
  const char *path = test_path("openssl.cnf");
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  (void)fprintf(file,
                "openssl_conf = init\n[init]\nproviders = providers\n[providers]\nsable = sable\n"
                "[sable]\n");
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(file, format, arguments);
  va_end(arguments);
  assert_int_equal(fclose(file), 0);
  fixture.library = OSSL_LIB_CTX_new();
  /* OpenSSL 3.0.13 ignores the `module` of a provider that its configuration does not activate. */
  assert_done(OSSL_PROVIDER_set_default_search_path(fixture.library, fixture.module_folder));
  assert_done(OSSL_LIB_CTX_load_config(fixture.library, path));
  fixture.provider = OSSL_PROVIDER_load(fixture.library, "sable");
  return fixture.provider;
}

bool has_gpu(void) {
  return strcmp(fixture.device, "cpu") != 0;
}

work_done take_work(void) {
  const work_done before = seen;
  OSSL_PARAM request[] = {OSSL_PARAM_uint64("cpu-calls", &seen.cpu_calls),
                          OSSL_PARAM_uint64("cpu-bytes", &seen.cpu_bytes),
                          OSSL_PARAM_uint64("device-calls", &seen.device_calls),
                          OSSL_PARAM_uint64("device-bytes", &seen.device_bytes), OSSL_PARAM_END};
  assert_done(OSSL_PROVIDER_get_params(fixture.provider, request));
  return (work_done){seen.cpu_calls - before.cpu_calls, seen.cpu_bytes - before.cpu_bytes,
                     seen.device_calls - before.device_calls,
                     seen.device_bytes - before.device_bytes};
}

bool work_was(bool on_device, uint64_t bytes) {
  const work_done work = take_work();
  if (work.cpu_bytes == (on_device ? 0 : bytes) && work.device_bytes == (on_device ? bytes : 0))
    return true;
  print_error("expected %" PRIu64 " bytes on the %s, but the CPU did %" PRIu64
              " and the device %" PRIu64 "\n",
              bytes, on_device ? "device" : "CPU", work.cpu_bytes, work.device_bytes);
  return false;
}

bool belongs_on_device(const EVP_CIPHER_CTX *context) {
  const bool is_serial = EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_CBC_MODE &&
                         EVP_CIPHER_CTX_is_encrypting(context);
  return fixture.forced && has_gpu() && !is_serial;
}

EVP_CIPHER_CTX *open_context(OSSL_LIB_CTX *library, const char *name, bool encrypting,
                             const uint8_t *key, const uint8_t *iv) {
  EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, name, NULL);
  EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
  assert_done(cipher && EVP_CipherInit_ex2(context, cipher, key, iv, encrypting, NULL));
  EVP_CIPHER_free(cipher);
  return context;
}

EVP_CIPHER_CTX *open_ours(const char *name, bool encrypting) {
  return open_context(fixture.library, name, encrypting, fixture.key, fixture.iv);
}

EVP_CIPHER_CTX *open_theirs(const char *name, bool encrypting) {
  return open_context(fixture.reference, name, encrypting, fixture.key, fixture.iv);
}

size_t update(EVP_CIPHER_CTX *context, uint8_t *out, const uint8_t *in, size_t size) {
  int written = 0;
  assert_done(EVP_CipherUpdate(context, out, &written, in, (int)size));
  return (size_t)written;
}

size_t finish(EVP_CIPHER_CTX *context, uint8_t *out) {
  int written = 0;
  assert_done(EVP_CipherFinal_ex(context, out, &written));
  return (size_t)written;
}

static size_t idea_ciphertext(bool is_cbc, uint8_t *out, const uint8_t *in, size_t size) {
  const size_t padding_size = 8 - size % 8;
  memmove(out, in, size);
  memset(out + size, (int)padding_size, padding_size);
  gcry_cipher_hd_t cipher = NULL;
  assert_non_null(gcry_check_version(NULL));
  assert_false(gcry_cipher_open(&cipher, GCRY_CIPHER_IDEA,
                                is_cbc ? GCRY_CIPHER_MODE_CBC : GCRY_CIPHER_MODE_ECB, 0));
  assert_false(gcry_cipher_setkey(cipher, fixture.key, 16));
  assert_false(gcry_cipher_setiv(cipher, fixture.iv, 8));
  assert_false(gcry_cipher_encrypt(cipher, out, size + padding_size, NULL, 0));
  gcry_cipher_close(cipher);
  return size + padding_size;
}

size_t expected_ciphertext(const char *name, uint8_t *out, const uint8_t *in, size_t size) {
  if (strstr(name, "IDEA"))
    return idea_ciphertext(strstr(name, "CBC"), out, in, size);
  EVP_CIPHER_CTX *theirs = open_theirs(name, true);
  size_t written = update(theirs, out, in, size);
  written += finish(theirs, out + written);
  EVP_CIPHER_CTX_free(theirs);
  return written;
}

void update_both(EVP_CIPHER_CTX *ours, EVP_CIPHER_CTX *theirs, size_t size) {
  uint8_t in[ROOM];
  uint8_t actual[ROOM];
  uint8_t expected[ROOM];
  test_random_fill(in, size);
  const size_t written = update(theirs, expected, in, size);
  if (update(ours, actual, in, size) != written || memcmp(actual, expected, written) != 0)
    fail_msg("%s differs on %zu bytes", EVP_CIPHER_CTX_get0_name(ours), size);
  assert_work(belongs_on_device(ours), size);
}

void close_both(EVP_CIPHER_CTX *ours, EVP_CIPHER_CTX *theirs) {
  EVP_CIPHER_CTX_free(ours);
  EVP_CIPHER_CTX_free(theirs);
}
