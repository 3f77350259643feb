/* Scenarios of a device's own objects, and of block ciphers. */
#include <string.h>

#include "base/status.h"
#include "scenario.h"

enum { SIZE = 4096, PIECE = 1024 };

void scenario_runtime(void) {
  sable_device *device = sable_stream_device(test_stream);
  sable_event *event = NULL;
  sable_buffer buffer;
  void *pinned = NULL;
  MAKE(event, sable_event_create(device, &event));
  ATTEMPT(sable_buffer_alloc(test_stream, &buffer, SIZE), &buffer.address);
  ATTEMPT(sable_pinned_alloc(device, &pinned, SIZE), &pinned);
  TRY(sable_buffer_write(test_stream, buffer, "text", 5));
  TRY(sable_buffer_read(test_stream, pinned, 5, buffer));
  TRY(sable_event_record(test_stream, event));
  TRY(sable_event_wait(event));
  assert_string_equal(pinned, "text");
  sable_pinned_free(device, pinned);
  sable_buffer_free(test_stream, &buffer);

  sable_output *output = NULL;
  ATTEMPT(sable_output_open(&output, test_path("bytes")), &output);
  TRY(sable_output_write(output, "text", 4));
  TRY(sable_output_commit(output));
  sable_output_free(output);
}

static uint8_t key[32];
static uint8_t iv[2 * SABLE_CIPHER_MAX_BLOCK_SIZE];
static uint8_t clear[SIZE];

/* `out` has room for a tag or padding. */
static sable_status encrypt(sable_stream *stream, sable_cipher *cipher, uint8_t *out) {
  const sable_cipher_info *info = sable_cipher_info_of(cipher);
  const sable_buffer in = sable_host_buffer(clear, SIZE);
  const sable_buffer room = sable_host_buffer(out, SIZE + 16);
  return info->mode == SABLE_MODE_GCM
             ? sable_cipher_seal(stream, cipher, room, out + SIZE, 16, in, iv, 12, "aad", 3)
             : sable_cipher_encrypt(stream, cipher, room, NULL, in, iv, info->iv_size);
}

static sable_status decrypt(sable_cipher *cipher, sable_buffer out, const uint8_t *in) {
  const sable_cipher_info *info = sable_cipher_info_of(cipher);
  const bool pads = info->mode == SABLE_MODE_ECB || info->mode == SABLE_MODE_CBC;
  const sable_buffer bytes = sable_host_buffer(in, SIZE + (pads ? info->block_size : 0));
  return info->mode == SABLE_MODE_GCM
             ? sable_cipher_open(test_stream, cipher, out, bytes, in + SIZE, 16, iv, 12, "aad", 3)
             : sable_cipher_decrypt(test_stream, cipher, out, NULL, bytes, iv, info->iv_size);
}

/* A failure may spoil input that the output overlaps, so each attempt writes it anew. */
static sable_status shift_and_encrypt(sable_cipher *cipher, sable_buffer on_device) {
  SBL_TRY(sable_buffer_write(test_stream, on_device, clear, SIZE));
  return sable_cipher_encrypt(test_stream, cipher, sable_buffer_slice(on_device, 1, SIZE), NULL,
                              sable_buffer_slice(on_device, 0, SIZE), iv, 16);
}

static void encrypt_overlapping(sable_cipher *cipher, sable_buffer on_device,
                                const uint8_t *expected) {
  uint8_t actual[SIZE + 1];
  TRY(shift_and_encrypt(cipher, on_device));
  TRY(sable_buffer_read(test_stream, actual, sizeof actual, on_device));
  TRY(sable_stream_wait(test_stream));
  assert_memory_equal(actual + 1, expected, SIZE);
}

static void use_cipher(const char *name, sable_buffer on_device) {
  const sable_cipher_options options = {sizeof options, .staging_size = PIECE,
                                        .sector_size = strstr(name, "xts") ? 512 : 0};
  const sable_cipher_info *info = NULL;
  sable_stream *cpu = NULL;
  sable_cipher *cipher = NULL;
  sable_cipher *copy = NULL;
  uint8_t expected[SIZE + 16] = {0};
  uint8_t actual[SIZE + 16] = {0};
  TRY(sable_cipher_find(&info, name));
  MAKE(cpu, sable_stream_open(&cpu, "cpu"));
  MAKE(cipher, sable_cipher_create(&cipher, name, key, info->key_size, &options));
  assert_ok(encrypt(cpu, cipher, expected)); /* which also lets libcrypto load the algorithm */
  MAKE(copy, sable_cipher_copy(&copy, cipher));
  TRY(encrypt(test_stream, copy, actual));
  assert_memory_equal(actual, expected, sizeof actual);
  TRY(decrypt(copy, on_device, expected));
  TRY(sable_buffer_read(test_stream, actual, SIZE, on_device));
  TRY(sable_stream_wait(test_stream));
  assert_memory_equal(actual, clear, SIZE);
  if (info->mode == SABLE_MODE_CTR)
    encrypt_overlapping(copy, on_device, expected);
  if (info->mode != SABLE_MODE_CBC)
    return;
  TRY(sable_cipher_encrypt(test_stream, copy, sable_host_buffer(actual, sizeof actual), NULL,
                           sable_buffer_slice(on_device, 0, SIZE), iv, info->iv_size));
  assert_memory_equal(actual, expected, SIZE);
  TRY(sable_cipher_batch(test_stream, copy, sable_host_buffer(actual, SIZE), SABLE_ENCRYPT,
                         sable_host_buffer(clear, SIZE),
                         sable_host_buffer(iv, 2 * info->block_size),
                         (size_t[]){PIECE, SIZE - PIECE}, 2));
  assert_memory_equal(actual, expected, PIECE);
  const sable_buffer unaligned_iv = sable_buffer_slice(on_device, 1, info->block_size);
  TRY(sable_buffer_write(test_stream, unaligned_iv, iv, info->block_size));
  TRY(sable_cipher_batch(test_stream, copy, sable_host_buffer(actual, SIZE), SABLE_ENCRYPT,
                         sable_host_buffer(clear, SIZE), unaligned_iv, (size_t[]){SIZE}, 1));
  assert_memory_equal(actual, expected, SIZE);
}

/* It is hashed in two passes, and is the first that its stream stages. */
static void seal_a_long_message(void) {
  static uint8_t message[1 << 17];
  uint8_t tag[16];
  sable_stream *stream = NULL;
  sable_cipher *cipher = NULL;
  sable_buffer sealed;
  const sable_buffer in = sable_host_buffer(message, sizeof message);
  MAKE(stream, sable_stream_create(sable_stream_device(test_stream), &stream));
  MAKE(cipher, sable_cipher_create(&cipher, "aes-128-gcm", key, 16, NULL));
  TRY(sable_buffer_alloc(stream, &sealed, sizeof message));
  TRY(sable_cipher_seal(stream, cipher, sealed, tag, sizeof tag, in, iv, 12, NULL, 0));
  TRY(sable_cipher_open(stream, cipher, in, sealed, tag, sizeof tag, iv, 12, NULL, 0));
  sable_buffer_free(stream, &sealed);
}

void scenario_ciphers(void) {
  /* Blowfish is first, because loading its provider empties libcrypto's cache of the others. */
  static const char *const names[] = {"bf-ecb",      "aes-128-ctr", "aes-128-gcm",
                                      "aes-128-xts", "aes-128-cbc", "idea-cbc"};
  test_random_fill(key, sizeof key);
  test_random_fill(iv, sizeof iv);
  test_random_fill(clear, sizeof clear);
  sable_buffer on_device;
  TRY(sable_buffer_alloc(test_stream, &on_device, SIZE + 16));
  for (size_t i = 0; i < SBL_COUNT_OF(names); i++)
    use_cipher(names[i], on_device);
  seal_a_long_message();
  sable_buffer_free(test_stream, &on_device);
}
