#include "marks.h"

#include <openssl/rand.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/reveal.h"

static size_t secret_read_size;

/* ---- These take the place of libcrypto's, Sable's and libc's. ---- */

int RAND_priv_bytes_ex(OSSL_LIB_CTX *ctx, unsigned char *buf, size_t num, unsigned int strength) {
  const int result = RAND_bytes_ex(ctx, buf, num, strength);
  VALGRIND_MAKE_MEM_UNDEFINED(buf, num);
  return result;
}

bool sbl_reveal(bool verdict) {
  VALGRIND_MAKE_MEM_DEFINED(&verdict, sizeof verdict);
  return verdict;
}

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset) {
  const ssize_t result = syscall(SYS_pread64, fd, buf, nbytes, offset);
  if (nbytes == secret_read_size) {
    VALGRIND_MAKE_MEM_UNDEFINED(buf, nbytes);
    secret_read_size = 0;
  }
  return result;
}

/* Valgrind objects to marked bytes that go to a file. It still checks the other arguments. */
ssize_t write(int fd, const void *buf, size_t n) {
  VALGRIND_CHECK_VALUE_IS_DEFINED(buf);
  VALGRIND_CHECK_VALUE_IS_DEFINED(n);
  VALGRIND_DISABLE_ERROR_REPORTING;
  const ssize_t result = syscall(SYS_write, fd, buf, n);
  VALGRIND_ENABLE_ERROR_REPORTING;
  return result;
}

/* ---- For the tests ---- */

void publish(const void *bytes, size_t size) {
  VALGRIND_DISABLE_ERROR_REPORTING;
  const bool is_marked = VALGRIND_CHECK_MEM_IS_DEFINED(bytes, size) != 0;
  VALGRIND_ENABLE_ERROR_REPORTING;
  assert_true(is_marked);
  VALGRIND_MAKE_MEM_DEFINED(bytes, size);
}

void reload_secret_key(sable_secret_key **key, size_t size) {
  assert_ok(sable_secret_key_save(*key, test_path("secret.key"), true));
  sable_secret_key_free(*key);
  secret_read_size = size;
  assert_ok(sable_secret_key_load(key, test_path("secret.key")));
  assert_int_equal(secret_read_size, 0);
}
