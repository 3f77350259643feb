#include "algorithms.h"

#include <string.h>

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include "gcm.h"
#include "plain.h"

#define DESCRIBE(symbol, family, name, aliases) {name, FAMILY_##family},
const cipher_algorithm algorithms[ALGORITHM_COUNT] = {ALL_ALGORITHMS(DESCRIBE)};

sable_status algorithm_describe(sable_cipher_info *info, const cipher_algorithm *algorithm) {
  const bool has_two_keys = strstr(algorithm->name, "DES-EDE-");
  const char *name = algorithm->name;
  if (has_two_keys)
    name = strstr(name, "CBC") ? "DES-EDE3-CBC" : "DES-EDE3-ECB";
  const sable_cipher_info *found = NULL;
  const sable_status status = sable_cipher_find(&found, name);
  if (status == SABLE_OK)
    *info = *found;
  if (has_two_keys)
    info->key_size = info->min_key_size = info->max_key_size = 16;
  return status;
}

static const OSSL_PARAM *list_constants(void *provider) {
  static const OSSL_PARAM list[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_MODE, NULL),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_BLOCK_SIZE, NULL),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_AEAD, NULL),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CUSTOM_IV, NULL),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CTS, NULL),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK, NULL),
                                    OSSL_PARAM_int(OSSL_CIPHER_PARAM_HAS_RAND_KEY, NULL),
                                    OSSL_PARAM_END};
  (void)provider;
  return list;
}

static int get_constants(const cipher_algorithm *algorithm, OSSL_PARAM params[]) {
  static const unsigned evp_modes[] = {[SABLE_MODE_ECB] = EVP_CIPH_ECB_MODE,
                                       [SABLE_MODE_CBC] = EVP_CIPH_CBC_MODE,
                                       [SABLE_MODE_CTR] = EVP_CIPH_CTR_MODE,
                                       [SABLE_MODE_XTS] = EVP_CIPH_XTS_MODE,
                                       [SABLE_MODE_GCM] = EVP_CIPH_GCM_MODE};
  sable_cipher_info info;
  if (algorithm_describe(&info, algorithm) != SABLE_OK)
    return 0;
  const bool is_gcm = info.mode == SABLE_MODE_GCM;
  return answer_number(params, OSSL_CIPHER_PARAM_MODE, evp_modes[info.mode]) &&
         answer_number(params, OSSL_CIPHER_PARAM_KEYLEN, info.key_size) &&
         answer_number(params, OSSL_CIPHER_PARAM_IVLEN, info.iv_size) &&
         answer_number(params, OSSL_CIPHER_PARAM_BLOCK_SIZE,
                       takes_whole_blocks(&info) ? info.block_size : 1) &&
         answer_number(params, OSSL_CIPHER_PARAM_AEAD, is_gcm) &&
         answer_number(params, OSSL_CIPHER_PARAM_CUSTOM_IV,
                       is_gcm || info.mode == SABLE_MODE_XTS) &&
         answer_number(params, OSSL_CIPHER_PARAM_CTS, false) &&
         answer_number(params, OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK, false) &&
         answer_number(params, OSSL_CIPHER_PARAM_HAS_RAND_KEY, is_des(algorithm));
}

/* OpenSSL does not tell these two entries which cipher it means, so each has its own pair. */
#define DEFINE_FUNCTIONS(kind, symbol)                                                             \
  static void *symbol##_create(void *provider) {                                                   \
    return kind##_create(provider, &algorithms[INDEX_##symbol]);                                   \
  }                                                                                                \
  static int symbol##_constants(OSSL_PARAM params[]) {                                             \
    return get_constants(&algorithms[INDEX_##symbol], params);                                     \
  }                                                                                                \
  static const OSSL_DISPATCH symbol##_functions[] = {                                              \
      ENTRY(CIPHER_NEWCTX, symbol##_create),                                                       \
      ENTRY(CIPHER_GET_PARAMS, symbol##_constants),                                                \
      ENTRY(CIPHER_GETTABLE_PARAMS, list_constants),                                               \
      ENTRY(CIPHER_DUPCTX, kind##_copy),                                                           \
      ENTRY(CIPHER_FREECTX, kind##_free),                                                          \
      ENTRY(CIPHER_ENCRYPT_INIT, kind##_start_encrypting),                                         \
      ENTRY(CIPHER_DECRYPT_INIT, kind##_start_decrypting),                                         \
      ENTRY(CIPHER_UPDATE, kind##_update),                                                         \
      ENTRY(CIPHER_FINAL, kind##_finish),                                                          \
      ENTRY(CIPHER_CIPHER, kind##_one_shot),                                                       \
      ENTRY(CIPHER_GET_CTX_PARAMS, kind##_get),                                                    \
      ENTRY(CIPHER_SET_CTX_PARAMS, kind##_set),                                                    \
      ENTRY(CIPHER_GETTABLE_CTX_PARAMS, kind##_gettable),                                          \
      ENTRY(CIPHER_SETTABLE_CTX_PARAMS, kind##_settable),                                          \
      {0, NULL}};

#define DEFINE_PLAIN(symbol, family, name, aliases) DEFINE_FUNCTIONS(plain, symbol)
#define DEFINE_GCM(symbol, family, name, aliases) DEFINE_FUNCTIONS(gcm, symbol)
PLAIN_ALGORITHMS(DEFINE_PLAIN)
GCM_ALGORITHMS(DEFINE_GCM)

#define OFFER(symbol, family, name, aliases)                                                       \
  {name aliases, "provider=sable", symbol##_functions, NULL},
const OSSL_ALGORITHM offered_ciphers[] = {ALL_ALGORITHMS(OFFER){NULL, NULL, NULL, NULL}};
