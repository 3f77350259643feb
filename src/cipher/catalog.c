#include "cipher/catalog.h"

#include <strings.h>

#include "base/size.h"
#include "base/status.h"

#define WIDE(name, mode, key_size, iv_size, expand, ecb_name)                                      \
  {                                                                                                \
    {name, SABLE_MODE_##mode, 16, key_size, key_size, key_size, iv_size, false}, SBL_HOST_DEFAULT, \
        expand, ecb_name                                                                           \
  }

#define ECB_CBC_CTR(stem, key_size, expand)                                                        \
  WIDE(stem "-ecb", ECB, key_size, 0, expand, NULL),                                               \
      WIDE(stem "-cbc", CBC, key_size, 16, expand, NULL),                                          \
      WIDE(stem "-ctr", CTR, key_size, 16, expand, NULL)

#define GCM(stem, key_size) WIDE(stem "-gcm", GCM, key_size, 12, NULL, stem "-ecb")

#define NARROW(name, mode, key_size, least, most, iv_size, host, expand)                           \
  {                                                                                                \
    {name, SABLE_MODE_##mode, 8, key_size, least, most, iv_size, true}, SBL_HOST_##host, expand,   \
        NULL                                                                                       \
  }

#define OLD(stem, key_size, least, most, host, expand)                                             \
  NARROW(stem "-ecb", ECB, key_size, least, most, 0, host, expand),                                \
      NARROW(stem "-cbc", CBC, key_size, least, most, 8, host, expand)

static const sbl_algorithm algorithms[] = {
    ECB_CBC_CTR("aes-128", 16, NULL),
    WIDE("aes-128-xts", XTS, 32, 16, NULL, NULL),
    GCM("aes-128", 16),
    ECB_CBC_CTR("aes-192", 24, NULL),
    GCM("aes-192", 24),
    ECB_CBC_CTR("aes-256", 32, NULL),
    WIDE("aes-256-xts", XTS, 64, 16, NULL, NULL),
    GCM("aes-256", 32),
    ECB_CBC_CTR("camellia-128", 16, sbl_expand_camellia),
    ECB_CBC_CTR("camellia-192", 24, sbl_expand_camellia),
    ECB_CBC_CTR("camellia-256", 32, sbl_expand_camellia),
    OLD("bf", 16, 1, 72, LEGACY, sbl_expand_blowfish),
    OLD("cast5", 16, 5, 16, LEGACY, sbl_expand_cast5),
    OLD("des", 8, 8, 8, LEGACY, sbl_expand_des),
    OLD("des-ede3", 24, 24, 24, DEFAULT, sbl_expand_des),
    OLD("idea", 16, 16, 16, IDEA, sbl_expand_idea),
};

size_t sable_cipher_count(void) {
  return SBL_COUNT_OF(algorithms);
}

const sable_cipher_info *sable_cipher_at(size_t index) {
  return index < SBL_COUNT_OF(algorithms) ? &algorithms[index].info : NULL;
}

sable_status sbl_algorithm_find(const sbl_algorithm **algorithm, const char *name) {
  for (size_t i = 0; i < SBL_COUNT_OF(algorithms); i++)
    if (strcasecmp(algorithms[i].info.name, name) == 0) {
      *algorithm = &algorithms[i];
      return SABLE_OK;
    }
  return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                  "'%s' is no cipher; join aes-N, camellia-N (N is 128, 192 or 256), bf, cast5, "
                  "des, des-ede3 or idea to a mode, as in aes-256-gcm or bf-cbc",
                  name);
}

sable_status sable_cipher_find(const sable_cipher_info **info, const char *name) {
  SBL_REQUIRE(info);
  *info = NULL;
  SBL_REQUIRE(name);
  const sbl_algorithm *algorithm = NULL;
  SBL_TRY(sbl_algorithm_find(&algorithm, name));
  *info = &algorithm->info;
  return SABLE_OK;
}

sbl_key_expansion *sbl_algorithm_expansion(const sbl_algorithm *algorithm,
                                           sable_aes_variant variant) {
  static sbl_key_expansion *const aes[] = {
      [SABLE_AES_TABLES] = sbl_expand_aes_tables,
      [SABLE_AES_FOUR_THREADS] = sbl_expand_aes_four_threads,
      [SABLE_AES_BITSLICED] = sbl_expand_aes_bitsliced,
  };
  return algorithm->expand ? algorithm->expand : aes[variant];
}
