/* Two implementations that are not ours. Padding and the numbering of sectors are done here. */
#include <stdlib.h>
#include <string.h>

#include <gcrypt.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "cipher/sample.h"

/* One message, or one sector. False if the library lacks the cipher. */
typedef bool oracle(const cipher_sample *sample, uint8_t *data, size_t size, const uint8_t *iv,
                    uint8_t *tag);

static bool ask_libcrypto(const cipher_sample *sample, uint8_t *data, size_t size,
                          const uint8_t *iv, uint8_t *tag) {
  EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, sample->info->name, NULL);
  if (!cipher)
    return false;
  EVP_CIPHER_CTX *evp = EVP_CIPHER_CTX_new();
  int written = 0;
  assert_true(EVP_EncryptInit_ex2(evp, cipher, NULL, NULL, NULL));
  assert_true(EVP_CIPHER_CTX_set_key_length(evp, (int)sample->key_size));
  if (sample->tag_size)
    assert_true(EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_SET_IVLEN, (int)sample->iv_size, NULL));
  assert_true(EVP_EncryptInit_ex2(evp, NULL, sample->key, sample->iv_size ? iv : NULL, NULL));
  assert_true(EVP_CIPHER_CTX_set_padding(evp, 0));
  if (sample->aad_size)
    assert_true(EVP_EncryptUpdate(evp, NULL, &written, sample->aad, (int)sample->aad_size));
  assert_true(EVP_EncryptUpdate(evp, data, &written, data, (int)size));
  assert_true(EVP_EncryptFinal_ex(evp, data + written, &written));
  if (sample->tag_size)
    assert_true(EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_GET_TAG, SABLE_CIPHER_TAG_SIZE, tag));
  EVP_CIPHER_CTX_free(evp);
  EVP_CIPHER_free(cipher);
  return true;
}

static int gcrypt_algorithm(const cipher_sample *sample) {
  static const struct {
    const char *stem;
    int algorithm;
  } algorithms[] = {{"aes-128", GCRY_CIPHER_AES128},
                    {"aes-192", GCRY_CIPHER_AES192},
                    {"aes-256", GCRY_CIPHER_AES256},
                    {"camellia-128", GCRY_CIPHER_CAMELLIA128},
                    {"camellia-192", GCRY_CIPHER_CAMELLIA192},
                    {"camellia-256", GCRY_CIPHER_CAMELLIA256},
                    {"bf", GCRY_CIPHER_BLOWFISH},
                    {"des-ede3", GCRY_CIPHER_3DES},
                    {"des", GCRY_CIPHER_DES},
                    {"idea", GCRY_CIPHER_IDEA}};
  for (size_t i = 0; i < sizeof algorithms / sizeof algorithms[0]; i++)
    if (strncmp(sample->info->name, algorithms[i].stem, strlen(algorithms[i].stem)) == 0)
      return algorithms[i].algorithm;
  return sample->key_size == 16 ? GCRY_CIPHER_CAST5 : GCRY_CIPHER_NONE;
}

static bool ask_gcrypt(const cipher_sample *sample, uint8_t *data, size_t size, const uint8_t *iv,
                       uint8_t *tag) {
  static const int modes[] = {[SABLE_MODE_ECB] = GCRY_CIPHER_MODE_ECB,
                              [SABLE_MODE_CBC] = GCRY_CIPHER_MODE_CBC,
                              [SABLE_MODE_CTR] = GCRY_CIPHER_MODE_CTR,
                              [SABLE_MODE_XTS] = GCRY_CIPHER_MODE_XTS,
                              [SABLE_MODE_GCM] = GCRY_CIPHER_MODE_GCM};
  if (gcrypt_algorithm(sample) == GCRY_CIPHER_NONE)
    return false;
  gcry_cipher_hd_t handle = NULL;
  assert_false(gcry_cipher_open(&handle, gcrypt_algorithm(sample), modes[sample->info->mode], 0));
  assert_false(gcry_cipher_setkey(handle, sample->key, sample->key_size));
  if (sample->info->mode == SABLE_MODE_CTR)
    assert_false(gcry_cipher_setctr(handle, iv, sample->iv_size));
  else if (sample->iv_size)
    assert_false(gcry_cipher_setiv(handle, iv, sample->iv_size));
  if (sample->aad_size)
    assert_false(gcry_cipher_authenticate(handle, sample->aad, sample->aad_size));
  assert_false(gcry_cipher_encrypt(handle, data, size, NULL, 0));
  if (sample->tag_size)
    assert_false(gcry_cipher_gettag(handle, tag, SABLE_CIPHER_TAG_SIZE));
  gcry_cipher_close(handle);
  return true;
}

/* The ciphertext, or NULL. */
static uint8_t *ask(oracle *encrypt, const cipher_sample *sample, uint8_t *tag) {
  const size_t size = sample->ciphertext_size;
  const size_t padding = size - sample->plaintext_size;
  uint8_t *data = malloc(size + 1);
  memcpy(data, sample->plaintext, sample->plaintext_size);
  memset(data + sample->plaintext_size, (int)padding, padding);
  uint8_t iv[sizeof sample->iv];
  memcpy(iv, sample->iv, sizeof iv);
  const size_t unit = sample->options.sector_size ? sample->options.sector_size : size;
  size_t done = 0;
  do {
    if (!encrypt(sample, data + done, size - done < unit ? size - done : unit, iv, tag)) {
      free(data);
      return NULL;
    }
    for (size_t i = 0, carry = 1; i < 16 && carry; i++)
      carry = ++iv[i] == 0;
    done += unit;
  } while (done < size);
  return data;
}

static OSSL_PROVIDER *providers[2];

static void unload_providers(void) {
  OSSL_PROVIDER_unload(providers[0]);
  OSSL_PROVIDER_unload(providers[1]);
}

static void start_oracles(void) {
  if (providers[0])
    return;
  providers[0] = OSSL_PROVIDER_load(NULL, "default");
  providers[1] = OSSL_PROVIDER_load(NULL, "legacy");
  assert_true(providers[0] && providers[1] && gcry_check_version(NULL));
  (void)atexit(unload_providers);
}

void consult_oracles(cipher_sample *sample) {
  start_oracles();
  const size_t block_size = sample->info->block_size;
  const bool padded = !sample->options.no_padding && sample->info->mode <= SABLE_MODE_CBC;
  sample->ciphertext_size =
      padded ? (sample->plaintext_size / block_size + 1) * block_size : sample->plaintext_size;
  uint8_t other_tag[SABLE_CIPHER_TAG_SIZE];
  uint8_t *first = ask(ask_libcrypto, sample, sample->tag);
  uint8_t *second = ask(ask_gcrypt, sample, other_tag);
  sample->ciphertext = first ? first : second;
  assert_non_null(sample->ciphertext);
  if (first && second) {
    assert_int_equal(memcmp(first, second, sample->ciphertext_size), 0);
    assert_memory_equal(sample->tag, other_tag, sample->tag_size);
    free(second);
  }
}
