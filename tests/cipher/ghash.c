/* GHASH, against libcrypto's GCM: with associated data alone, a tag is the hash plus a mask. */
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "cipher/ghash.h"
#include "support/check.h"

enum { MOST_BLOCKS = 4200000 }; /* enough for the most groups, with a table */

static uint8_t aes_key[16];
static uint8_t hash_key[16];
static uint8_t *data;
static sable_buffer device_data;

static void encrypt_block(uint8_t block[16]) {
  EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
  int size = 0;
  assert_true(EVP_EncryptInit(context, EVP_aes_128_ecb(), aes_key, NULL));
  assert_true(EVP_EncryptUpdate(context, block, &size, block, 16));
  EVP_CIPHER_CTX_free(context);
}

static void choose_key(void) {
  test_random_fill(aes_key, sizeof aes_key);
  memset(hash_key, 0, sizeof hash_key);
  encrypt_block(hash_key);
}

/* Finishes a sum of these bytes as GCM does. */
static bool gives_the_tag(uint8_t sum[16], const uint8_t *bytes, size_t size) {
  uint8_t mask[16] = {[15] = 1};
  uint8_t tag[16];
  int written = 0;
  EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
  assert_true(EVP_EncryptInit(context, EVP_aes_128_gcm(), aes_key, mask));
  assert_true(EVP_EncryptUpdate(context, NULL, &written, bytes, (int)size));
  assert_true(EVP_EncryptFinal_ex(context, tag, &written));
  assert_true(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, sizeof tag, tag));
  EVP_CIPHER_CTX_free(context);
  const uint64_t bit_count = __builtin_bswap64(8 * size);
  sbl_ghash_absorb(sum, hash_key, &bit_count, sizeof bit_count);
  encrypt_block(mask);
  for (size_t i = 0; i < sizeof tag; i++)
    tag[i] ^= mask[i];
  return memcmp(sum, tag, sizeof tag) == 0;
}

static void the_host_hashes_any_length(void **state) {
  (void)state;
  for (size_t size = 0; size < 100; size++) {
    uint8_t sum[16] = {0};
    choose_key();
    sbl_ghash_absorb(sum, hash_key, data + size, size);
    assert_true(gives_the_tag(sum, data + size, size));
  }
}

static void hash_on_device(uint8_t sum[16], sable_buffer blocks, bool constant_time) {
  sable_buffer result;
  uint8_t piece[16];
  assert_ok(sable_buffer_alloc(test_stream, &result, sizeof piece));
  assert_ok(sbl_launch_ghash(test_stream, result.address, hash_key, blocks.address,
                             blocks.size / 16, constant_time));
  assert_ok(sable_buffer_read(test_stream, piece, sizeof piece, result));
  assert_ok(sable_stream_wait(test_stream));
  sable_buffer_free(test_stream, &result);
  sbl_ghash_join(sum, hash_key, piece, blocks.size / 16);
}

static void check_pieces(size_t offset, size_t block_count, size_t piece_count) {
  const size_t size = 16 * block_count;
  for (int constant_time = 0; constant_time < 2; constant_time++) {
    uint8_t sum[16] = {0};
    choose_key();
    for (size_t i = 0; i < piece_count; i++)
      hash_on_device(sum, sable_buffer_slice(device_data, offset + i * size, size), constant_time);
    if (!gives_the_tag(sum, data + offset, piece_count * size))
      fail_msg("%zu pieces of %zu blocks at offset %zu, %s a table", piece_count, block_count,
               offset, constant_time ? "without" : "with");
  }
}

static void a_device_hashes_any_count(void **state) {
  (void)state;
  for (size_t count = 2; count <= 32768; count *= 2)
    for (size_t near = count - 1; near <= count + 1; near++)
      check_pieces(0, near, 1);
  check_pieces(0, MOST_BLOCKS, 1);
}

static void unaligned_pieces_join(void **state) {
  (void)state;
  for (size_t offset = 1; offset <= 16; offset++)
    check_pieces(offset, 1 + test_random() % 6000, 3);
}

/* Factors of all ones make the largest sums in the integer products. Plain shifts are the check. */
static void carries_stay_in_their_holes(void **state) {
  (void)state;
  uint8_t ones[32];
  uint8_t shifted[16];
  uint8_t expected[16] = {0};
  memset(ones, 0xff, sizeof ones);
  memset(shifted, 0xff, sizeof shifted);
  for (int bit = 0; bit < 128; bit++)
    for (int i = 0, carry = shifted[15] & 1 ? 0xe1 : 0; i < 16; i++) {
      const uint8_t byte = shifted[i];
      expected[i] ^= byte;
      shifted[i] = (uint8_t)(byte >> 1 ^ carry);
      carry = byte << 7;
    }
  uint8_t sum[16] = {0};
  memset(hash_key, 0xff, sizeof hash_key);
  sbl_ghash_absorb(sum, hash_key, ones, 16);
  assert_memory_equal(sum, expected, 16);

  sable_buffer blocks;
  uint8_t device_sum[16] = {0};
  assert_ok(sable_buffer_alloc(test_stream, &blocks, sizeof ones));
  assert_ok(sable_buffer_write(test_stream, blocks, ones, sizeof ones));
  hash_on_device(device_sum, blocks, true);
  sable_buffer_free(test_stream, &blocks);
  sbl_ghash_absorb(sum, hash_key, ones, 16);
  assert_memory_equal(device_sum, sum, 16);
}

static int upload_data(void **state) {
  (void)state;
  const size_t size = (size_t)16 * MOST_BLOCKS;
  data = malloc(size);
  assert_non_null(data);
  test_random_fill(data, size);
  assert_ok(sable_buffer_alloc(test_stream, &device_data, size));
  assert_ok(sable_buffer_write(test_stream, device_data, data, size));
  return 0;
}

static int free_data(void **state) {
  (void)state;
  sable_buffer_free(test_stream, &device_data);
  free(data);
  return 0;
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_host_hashes_any_length), cmocka_unit_test(a_device_hashes_any_count),
      cmocka_unit_test(unaligned_pieces_join), cmocka_unit_test(carries_stay_in_their_holes)};
  return cmocka_run_group_tests(tests, upload_data, free_data);
}
