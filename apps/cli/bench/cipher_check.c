/* Compares a cipher's output with libcrypto's. */
#include <string.h>

#include <openssl/evp.h>
#include <openssl/provider.h>

#include "bench.h"

/* Slow ciphers, in ECB, are compared in stretches that are spread evenly from end to end. */
enum { STRETCH_SIZE = 4096, STRETCH_COUNT = 128 };

typedef struct oracle {
  OSSL_LIB_CTX *library; /* of its own, so that Sable's provider cannot be the one that answers */
  OSSL_PROVIDER *providers[2];
  EVP_CIPHER *algorithm;
  EVP_CIPHER_CTX *context;
  sable_stream *cpu; /* these two stand in where libcrypto has been built without IDEA */
  sable_cipher *stand_in;
} oracle;

static int open_oracle(oracle *o, const bench_cipher_record *record) {
  const sable_cipher_info *info = record->info;
  o->library = OSSL_LIB_CTX_new();
  o->context = EVP_CIPHER_CTX_new();
  if (!o->library || !o->context)
    return CLI_FAIL("out of memory");
  o->providers[0] = OSSL_PROVIDER_load(o->library, "default");
  o->providers[1] = info->legacy ? OSSL_PROVIDER_load(o->library, "legacy") : NULL;
  o->algorithm = EVP_CIPHER_fetch(o->library, info->name, NULL);
  if (!o->algorithm && strcmp(info->name, "idea-ecb") == 0) {
    const sable_cipher_options options = {.struct_size = sizeof options, .no_padding = true};
    CLI_TRY(cli_check(sable_stream_open(&o->cpu, "cpu")));
    return cli_check(
        sable_cipher_create(&o->stand_in, info->name, record->key, info->key_size, &options));
  }
  if (!o->algorithm ||
      !EVP_CipherInit_ex2(o->context, o->algorithm, record->key, record->iv,
                          !record->workload->decrypt, NULL) ||
      !EVP_CIPHER_CTX_set_padding(o->context, 0))
    return CLI_FAIL("libcrypto has no %s to compare with", info->name);
  return CLI_DONE;
}

static void close_oracle(oracle *o) {
  sable_cipher_free(o->stand_in);
  sable_stream_free(o->cpu);
  EVP_CIPHER_CTX_free(o->context);
  EVP_CIPHER_free(o->algorithm);
  for (size_t i = 0; i < 2; i++)
    if (o->providers[i])
      (void)OSSL_PROVIDER_unload(o->providers[i]);
  OSSL_LIB_CTX_free(o->library);
}

static bool begin_part(const oracle *o, const bench_cipher_record *record, uint64_t index) {
  const uint64_t sector[2] = {index, 0};
  const uint8_t *iv = record->info->mode == SABLE_MODE_XTS
                          ? (const uint8_t *)sector
                          : record->in + index * record->info->block_size;
  return EVP_CipherInit_ex2(o->context, NULL, NULL, iv, -1, NULL);
}

static bool stretch_agrees(const oracle *o, const bench_cipher_record *record, size_t offset) {
  const bench_cipher *workload = record->workload;
  const size_t rest = workload->size - offset;
  const size_t size = rest < STRETCH_SIZE ? rest : STRETCH_SIZE;
  uint8_t expected[STRETCH_SIZE + EVP_MAX_BLOCK_LENGTH];
  int written = 0;
  bool computed = false;
  if (o->stand_in)
    computed =
        sable_cipher_encrypt(o->cpu, o->stand_in, sable_host_buffer(expected, size), NULL,
                             sable_host_buffer(record->in + offset, size), NULL, 0) == SABLE_OK;
  else if (!workload->part_size || offset % workload->part_size != 0 ||
           begin_part(o, record, offset / workload->part_size))
    computed = EVP_CipherUpdate(o->context, expected, &written, record->in + offset, (int)size) &&
               (size_t)written == size;
  return computed && memcmp(expected, record->out + offset, size) == 0;
}

static bool tag_agrees(const oracle *o, const bench_cipher_record *record) {
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  int written = 0;
  return EVP_CipherFinal_ex(o->context, tag, &written) &&
         EVP_CIPHER_CTX_ctrl(o->context, EVP_CTRL_AEAD_GET_TAG, sizeof tag, tag) > 0 &&
         memcmp(tag, record->tag, sizeof tag) == 0;
}

static void compare(bench_result *result, const oracle *o, const bench_cipher_record *record) {
  const size_t all = (record->workload->size + STRETCH_SIZE - 1) / STRETCH_SIZE;
  const bool sampled = record->info->mode == SABLE_MODE_ECB && all > STRETCH_COUNT;
  result->checked = true;
  for (size_t i = 0; i < (sampled ? STRETCH_COUNT : all); i++) {
    const size_t stretch = sampled ? i * (all - 1) / (STRETCH_COUNT - 1) : i;
    result->checked &= stretch_agrees(o, record, stretch * STRETCH_SIZE);
  }
  if (sampled)
    bench_describe(result, "; %d stretches of %d bytes, with both ends,", STRETCH_COUNT,
                   STRETCH_SIZE);
  else
    bench_describe(result, "; all output");
  if (record->info->mode == SABLE_MODE_GCM) {
    result->checked &= tag_agrees(o, record);
    bench_describe(result, " and the tag");
  }
  bench_describe(result, " compared with %s",
                 o->stand_in ? "Sable's CPU code, since libcrypto lacks IDEA" : "libcrypto");
}

int bench_cipher_check(bench_result *result, const bench_cipher_record *record) {
  oracle o = {0};
  const int status = open_oracle(&o, record);
  if (status == CLI_DONE)
    compare(result, &o, record);
  close_oracle(&o);
  return status;
}
