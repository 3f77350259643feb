#include "selftest.h"

#include <string.h>

#include <openssl/rand.h>

enum { MESSAGE_SIZE = 5008, VARIANT_COUNT = SABLE_AES_BITSLICED + 1 };

typedef struct trial {
  const sable_cipher_info *info;
  sable_aes_variant variant;
  uint8_t key[SABLE_CIPHER_MAX_KEY_SIZE];
  uint8_t iv[SABLE_CIPHER_MAX_BLOCK_SIZE];
} trial;

/* GCM's tag follows the `size` bytes of ciphertext. */
static int transform(sable_stream *stream, const trial *t, bool decrypt, uint8_t *out,
                     const uint8_t *in, size_t size) {
  const sable_cipher_options options = {
      .struct_size = sizeof options, .aes_variant = t->variant, .no_padding = true};
  const size_t iv_size = t->info->iv_size;
  const sable_buffer to = sable_host_buffer(out, size);
  const sable_buffer from = sable_host_buffer(in, size);
  sable_cipher *cipher = NULL;
  CLI_TRY(
      cli_check(sable_cipher_create(&cipher, t->info->name, t->key, t->info->key_size, &options)));
  sable_status status = SABLE_OK;
  if (t->info->mode != SABLE_MODE_GCM)
    status = (decrypt ? sable_cipher_decrypt : sable_cipher_encrypt)(
        stream, cipher, to, NULL, from, iv_size ? t->iv : NULL, iv_size);
  else if (decrypt)
    status = sable_cipher_open(stream, cipher, to, from, in + size, SABLE_CIPHER_TAG_SIZE, t->iv,
                               iv_size, NULL, 0);
  else
    status = sable_cipher_seal(stream, cipher, to, out + size, SABLE_CIPHER_TAG_SIZE, from, t->iv,
                               iv_size, NULL, 0);
  const int result = cli_check(status);
  sable_cipher_free(cipher);
  return result;
}

/* Encrypts to the expected ciphertext, which has room for a tag, and decrypts that again. */
static int go_both_ways(sable_stream *stream, const trial *t, const uint8_t *plain,
                        const uint8_t *expected, size_t size) {
  uint8_t encrypted[MESSAGE_SIZE + SABLE_CIPHER_TAG_SIZE] = {0};
  uint8_t decrypted[MESSAGE_SIZE] = {0};
  CLI_TRY(transform(stream, t, false, encrypted, plain, size));
  if (memcmp(encrypted, expected, size + SABLE_CIPHER_TAG_SIZE) != 0)
    return CLI_FAIL("%s encrypts wrongly", t->info->name);
  CLI_TRY(transform(stream, t, true, decrypted, expected, size));
  return memcmp(decrypted, plain, size) ? CLI_FAIL("%s decrypts wrongly", t->info->name) : CLI_DONE;
}

/* FIPS 197, appendix C.1. */
int cli_selftest_aes(sable_stream *stream) {
  static const uint8_t expected[16 + SABLE_CIPHER_TAG_SIZE] = {0x69, 0xc4, 0xe0, 0xd8, 0x6a, 0x7b,
                                                               0x04, 0x30, 0xd8, 0xcd, 0xb7, 0x80,
                                                               0x70, 0xb4, 0xc5, 0x5a};
  uint8_t plain[16];
  trial t = {0};
  for (size_t i = 0; i < sizeof plain; i++) {
    t.key[i] = (uint8_t)i;
    plain[i] = (uint8_t)(0x11 * i);
  }
  CLI_TRY(cli_check(sable_cipher_find(&t.info, "aes-128-ecb")));
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    t.variant = (sable_aes_variant)variant;
    CLI_TRY(go_both_ways(stream, &t, plain, expected, sizeof plain));
  }
  return CLI_DONE;
}

static int compare_with_cpu(sable_stream *stream, sable_stream *cpu,
                            const sable_cipher_info *info) {
  uint8_t plain[MESSAGE_SIZE];
  uint8_t expected[MESSAGE_SIZE + SABLE_CIPHER_TAG_SIZE] = {0};
  trial t = {.info = info};
  if (RAND_bytes(t.key, sizeof t.key) != 1 || RAND_bytes(t.iv, sizeof t.iv) != 1 ||
      RAND_bytes(plain, sizeof plain) != 1)
    return CLI_FAIL("cannot draw random bytes");
  CLI_TRY(transform(cpu, &t, false, expected, plain, sizeof plain));
  return go_both_ways(stream, &t, plain, expected, sizeof plain);
}

int cli_selftest_ciphers(sable_stream *stream) {
  sable_stream *cpu = NULL;
  CLI_TRY(cli_check(sable_stream_open(&cpu, "cpu")));
  int status = CLI_DONE;
  for (size_t i = 0; i < sable_cipher_count(); i++)
    if (compare_with_cpu(stream, cpu, sable_cipher_at(i)) != CLI_DONE)
      status = CLI_FAILED;
  sable_stream_free(cpu);
  return status;
}
