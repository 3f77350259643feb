/* Single calls on more than 4 GiB, in place. Windows around each GiB's end are checked. */
#include <string.h>

#include <openssl/evp.h>

#include "cipher/sample.h"

enum { SECTOR = 4096, WINDOW = 2 * SECTOR, WINDOW_COUNT = 6, CHUNK = 1 << 18 };

static const size_t gib = (size_t)1 << 30;
static const size_t large_size = ((size_t)4 << 30) + (3 << 20);
static guarded memory;

static size_t window_start(size_t index) {
  if (index == WINDOW_COUNT - 1)
    return large_size - WINDOW;
  return index ? index * gib - SECTOR : 0;
}

static sable_buffer window(size_t index) {
  return part_of(memory.data, window_start(index), WINDOW);
}

/* Runs first, on zeros. */
static void gcm_hashes_all_of_it(void **state) {
  (void)state;
  static const uint8_t zeros[CHUNK];
  static uint8_t chunk[CHUNK];
  cipher_sample sample = random_sample("aes-128-gcm", 0);
  EVP_CIPHER_CTX *evp = EVP_CIPHER_CTX_new();
  int written = 0;
  assert_true(EVP_EncryptInit_ex2(evp, EVP_aes_128_gcm(), sample.key, sample.iv, NULL));
  for (size_t done = 0; done < large_size; done += CHUNK)
    assert_true(EVP_EncryptUpdate(evp, chunk, &written, zeros, CHUNK));
  assert_true(EVP_EncryptFinal_ex(evp, sample.tag, &written));
  assert_true(EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_GET_TAG, 16, sample.tag));
  EVP_CIPHER_CTX_free(evp);

  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  sable_cipher *cipher = create_cipher(&sample);
  const sable_buffer data = memory.data;
  assert_ok(sable_cipher_seal(test_stream, cipher, data, tag, 16, data, sample.iv, 12, NULL, 0));
  assert_memory_equal(tag, sample.tag, sizeof tag);
  assert_true(holds_bytes(part_of(data, large_size - CHUNK, CHUNK), chunk, CHUNK));
  assert_ok(sable_cipher_open(test_stream, cipher, data, data, tag, 16, sample.iv, 12, NULL, 0));
  for (size_t i = 0; i < WINDOW_COUNT; i++)
    assert_true(holds_bytes(window(i), zeros, WINDOW));
  sable_cipher_free(cipher);
  free_sample(&sample);
}

/* The IV that the sample has after `offset` bytes, if it starts with zeros. CBC's is planted. */
static void move_iv(cipher_sample *sample, size_t offset) {
  for (size_t i = 0; i < sizeof offset; i++)
    if (sample->info->mode == SABLE_MODE_CTR)
      sample->iv[15 - i] = (uint8_t)(offset / 16 >> 8 * i);
    else if (sample->info->mode == SABLE_MODE_XTS)
      sample->iv[i] = (uint8_t)(offset / SECTOR >> 8 * i);
  if (sample->info->mode == SABLE_MODE_CBC && offset)
    put_bytes(part_of(memory.data, offset - 16, 16), sample->iv, 16);
}

static void check_decryption(const char *name, size_t sector_size) {
  cipher_sample samples[WINDOW_COUNT];
  for (size_t i = 0; i < WINDOW_COUNT; i++) {
    samples[i] = random_sample(name, WINDOW);
    samples[i].options.sector_size = sector_size;
    memmove(samples[i].key, samples[0].key, sizeof samples[i].key);
    memset(samples[i].iv, 0, sizeof samples[i].iv);
    move_iv(&samples[i], window_start(i));
    consult_oracles(&samples[i]);
    put_bytes(window(i), samples[i].ciphertext, WINDOW);
  }
  size_t written = 0;
  sable_cipher *cipher = create_cipher(&samples[0]);
  assert_ok(sable_cipher_decrypt(test_stream, cipher, memory.data, &written, memory.data,
                                 samples[0].iv, samples[0].iv_size));
  assert_int_equal(written, large_size);
  sable_cipher_free(cipher);
  for (size_t i = 0; i < WINDOW_COUNT; i++) {
    assert_true(holds_bytes(window(i), samples[i].plaintext, WINDOW));
    free_sample(&samples[i]);
  }
}

static void ecb_reaches_the_end(void **state) {
  (void)state;
  check_decryption("aes-128-ecb", 0);
}

static void cbc_reaches_the_end(void **state) {
  (void)state;
  check_decryption("aes-128-cbc", 0);
}

static void ctr_reaches_the_end(void **state) {
  (void)state;
  check_decryption("aes-128-ctr", 0);
}

static void xts_reaches_the_end(void **state) {
  (void)state;
  check_decryption("aes-128-xts", SECTOR);
}

static void a_batch_reaches_the_end(void **state) {
  (void)state;
  const size_t count = large_size / SECTOR;
  cipher_sample sample = random_sample("aes-128-cbc", SECTOR);
  consult_oracles(&sample);
  guarded ivs = guarded_alloc(ON_DEVICE, count * 16, 0);
  assert_ok(sable_buffer_zero(test_stream, ivs.data));
  for (size_t i = 0; i < WINDOW_COUNT; i++) {
    put_bytes(window(i), sample.plaintext, SECTOR);
    put_bytes(part_of(ivs.data, window_start(i) / SECTOR * 16, 16), sample.iv, 16);
  }
  sable_cipher *cipher = create_cipher(&sample);
  assert_ok(sable_cipher_batch(test_stream, cipher, memory.data, SABLE_ENCRYPT, memory.data,
                               ivs.data, NULL, count));
  for (size_t i = 0; i < WINDOW_COUNT; i++)
    assert_true(holds_bytes(window(i), sample.ciphertext, SECTOR));
  sable_cipher_free(cipher);
  assert_true(guarded_free(&ivs));
  free_sample(&sample);
}

static int take_device_memory(void **state) {
  (void)state;
  memory = guarded_alloc(ON_DEVICE, large_size, 0);
  return sable_buffer_zero(test_stream, memory.data) != SABLE_OK;
}

static int take_ordinary_memory(void **state) {
  (void)state;
  memory = guarded_alloc(ORDINARY, large_size, 3);
  memset(memory.data.address, 0, large_size);
  return 0;
}

static int free_memory(void **state) {
  (void)state;
  assert_true(guarded_free(&memory));
  return 0;
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest on_device[] = {
      cmocka_unit_test(gcm_hashes_all_of_it), cmocka_unit_test(ecb_reaches_the_end),
      cmocka_unit_test(cbc_reaches_the_end),  cmocka_unit_test(ctr_reaches_the_end),
      cmocka_unit_test(xts_reaches_the_end),  cmocka_unit_test(a_batch_reaches_the_end),
  };
  const struct CMUnitTest through_staging[] = {cmocka_unit_test(gcm_hashes_all_of_it),
                                               cmocka_unit_test(cbc_reaches_the_end)};
  int failed = cmocka_run_group_tests(on_device, take_device_memory, free_memory);
  if (sable_device_is_gpu(sable_stream_device(test_stream)))
    failed += cmocka_run_group_tests(through_staging, take_ordinary_memory, free_memory);
  return failed;
}
