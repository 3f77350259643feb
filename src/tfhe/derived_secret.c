#include <openssl/evp.h>
#include <string.h>

#include "base/libcrypto_failure.h"
#include "base/status.h"
#include "tfhe/secret_key.h"

sable_status sbl_tfhe_derive_bits(uint8_t *bits, size_t count, const sbl_tfhe_secret_key *key,
                                  const char *label) {
  const uint64_t stored_count = count;
  EVP_MD_CTX *hash = EVP_MD_CTX_new();
  const bool done = hash && EVP_DigestInit_ex(hash, EVP_shake256(), NULL) &&
                    EVP_DigestUpdate(hash, label, strlen(label) + 1) &&
                    EVP_DigestUpdate(hash, &stored_count, sizeof stored_count) &&
                    EVP_DigestUpdate(hash, key->large_bits, key->set.keyswitch.input.dimension) &&
                    EVP_DigestUpdate(hash, key->small_bits, key->set.keyswitch.output.dimension) &&
                    EVP_DigestFinalXOF(hash, bits, count);
  EVP_MD_CTX_free(hash); /* which wipes its state */
  if (!done)
    return sbl_libcrypto_failure("compute SHAKE256");
  for (size_t i = 0; i < count; i++)
    bits[i] &= 1;
  return SABLE_OK;
}
