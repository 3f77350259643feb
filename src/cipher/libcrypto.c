/* A fetch from the program's library context could find Sable's own provider, and come back here.
 * So the ciphers are taken from a private one, which lasts as long as the process. */
#include "cipher/libcrypto.h"

#include <pthread.h>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "base/libcrypto_failure.h"
#include "base/status.h"

static OSSL_LIB_CTX *library;

/* Never read: kept so that leak checkers see their owner. */
static OSSL_PROVIDER *volatile providers[2];

static void load_default(void) {
  library = OSSL_LIB_CTX_new();
  if (library)
    providers[SBL_HOST_DEFAULT] = OSSL_PROVIDER_load(library, "default");
}

/* OPENSSL_MODULES may name a folder that holds only Sable's provider. */
static void load_legacy(void) {
  ERR_set_mark();
  OSSL_PROVIDER *legacy = OSSL_PROVIDER_load(library, "legacy");
  if (!legacy &&
      OSSL_PROVIDER_set_default_search_path(library, OPENSSL_info(OPENSSL_INFO_MODULES_DIR)))
    legacy = OSSL_PROVIDER_load(library, "legacy");
  providers[SBL_HOST_LEGACY] = legacy;
  ERR_pop_to_mark();
}

static sable_status fetch(EVP_CIPHER **fetched, const char *name, sbl_cipher_host host) {
  static pthread_once_t default_once = PTHREAD_ONCE_INIT;
  static pthread_once_t legacy_once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&default_once, load_default);
  if (!library)
    return SBL_FAIL(SABLE_ERROR_MEMORY, "out of host memory: could not start libcrypto");
  if (host == SBL_HOST_LEGACY)
    (void)pthread_once(&legacy_once, load_legacy);
  errno = 0;
  *fetched = EVP_CIPHER_fetch(library, name, NULL);
  if (!*fetched && errno == ENOMEM)
    return sbl_libcrypto_failure("load a cipher");
  if (!*fetched)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "libcrypto has no %s for the CPU; install OpenSSL's %s provider", name,
                    host == SBL_HOST_LEGACY ? "legacy" : "default");
  return SABLE_OK;
}

sable_status sbl_libcrypto_status(const sable_cipher *cipher, bool succeeded) {
  if (succeeded)
    return SABLE_OK;
  if (errno == ENOMEM)
    return sbl_libcrypto_failure("run a cipher");
  const char *reason = ERR_reason_error_string(ERR_peek_last_error());
  return SBL_FAIL(SABLE_ERROR_SYSTEM, "libcrypto failed at %s: %s", cipher->algorithm->info.name,
                  reason ? reason : "it gave no reason");
}

static bool set_key(EVP_CIPHER_CTX *evp, const EVP_CIPHER *fetched, const sable_cipher *cipher,
                    int encrypt) {
  const bool takes_iv_size = EVP_CIPHER_get_mode(fetched) == EVP_CIPH_GCM_MODE;
  return EVP_CipherInit_ex2(evp, fetched, NULL, NULL, encrypt, NULL) &&
         EVP_CIPHER_CTX_set_key_length(evp, (int)cipher->key_size) > 0 &&
         (!takes_iv_size ||
          EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_SET_IVLEN, SBL_WIDE_BLOCK, NULL) > 0) &&
         EVP_CipherInit_ex2(evp, NULL, cipher->key, NULL, encrypt, NULL);
}

static sable_status create_context(sable_cipher *cipher, sbl_key_use use) {
  const sbl_algorithm *algorithm = cipher->algorithm;
  EVP_CIPHER *fetched = NULL;
  SBL_TRY(fetch(&fetched, use == SBL_USE_AUXILIARY ? algorithm->ecb_name : algorithm->info.name,
                algorithm->host));
  EVP_CIPHER_CTX *evp = EVP_CIPHER_CTX_new();
  const bool ready = evp && set_key(evp, fetched, cipher, use != SBL_USE_DECRYPT);
  EVP_CIPHER_free(fetched);
  if (ready)
    cipher->cache.contexts[use].evp = evp;
  else
    EVP_CIPHER_CTX_free(evp);
  return sbl_libcrypto_status(cipher, ready);
}

sable_status sbl_libcrypto_context(sable_cipher *cipher, sbl_host_context **context,
                                   sbl_key_use use) {
  *context = &cipher->cache.contexts[use];
  return (*context)->evp ? SABLE_OK : create_context(cipher, use);
}
