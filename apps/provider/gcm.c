#include "gcm.h"

#include <string.h>

#include <openssl/crypto.h>

void gcm_free(void *state) {
  gcm_context *context = state;
  if (context)
    OPENSSL_clear_free(context->iv, context->iv_size);
  context_free(state, sizeof *context);
}

void *gcm_create(provider_state *provider, const cipher_algorithm *algorithm) {
  gcm_context *context = context_create(provider, algorithm, sizeof *context);
  if (!context || gcm_set_iv_size(context, context->base.info.iv_size))
    return context;
  gcm_free(context);
  return NULL;
}

void *gcm_copy(void *state) {
  const gcm_context *context = state;
  gcm_context *copy = context_copy(state, sizeof *copy);
  if (!copy)
    return NULL;
  copy->iv = OPENSSL_memdup(context->iv, context->iv_size);
  if (copy->iv)
    return copy;
  gcm_free(copy);
  return NULL;
}

bool gcm_set_iv_size(gcm_context *context, size_t size) {
  if (size == 0)
    return context_fail(&context->base, PROV_R_INVALID_IV_LENGTH, "the IV must not be empty");
  if (size == context->iv_size)
    return true;
  uint8_t *iv = OPENSSL_zalloc(size);
  if (!iv)
    return false;
  OPENSSL_clear_free(context->iv, context->iv_size);
  context->iv = iv;
  context->iv_size = size;
  context->has_fixed_iv = false;
  if (context->iv_state != IV_MISSING)
    context->iv_state = IV_SPENT;
  return true;
}

static int start(gcm_context *context, bool encrypting, const uint8_t *key, size_t key_size,
                 const uint8_t *iv, size_t iv_size, const OSSL_PARAM params[]) {
  cipher_context *base = &context->base;
  const bool turns = encrypting != base->encrypting;
  if (context->iv_state == IV_IN_USE && (key || turns))
    context->iv_state = IV_SPENT;
  /* A tag that was given for decryption stays, since it may come before the IV. */
  if (turns || (encrypting && iv))
    context->tag_size = 0;
  base->encrypting = encrypting;
  if (iv) {
    if (!gcm_set_iv_size(context, iv_size))
      return 0;
    memmove(context->iv, iv, iv_size);
    context->iv_state = IV_FRESH;
  }
  return (!key || context_set_key(base, key, key_size)) && gcm_set(context, params);
}

int gcm_start_encrypting(void *state, const uint8_t *key, size_t key_size, const uint8_t *iv,
                         size_t iv_size, const OSSL_PARAM params[]) {
  return start(state, true, key, key_size, iv, iv_size, params);
}

int gcm_start_decrypting(void *state, const uint8_t *key, size_t key_size, const uint8_t *iv,
                         size_t iv_size, const OSSL_PARAM params[]) {
  return start(state, false, key, key_size, iv, iv_size, params);
}

bool gcm_resume(gcm_context *context) {
  cipher_context *base = &context->base;
  if (!context_has_key(base))
    return false;
  if (context->iv_state == IV_IN_USE)
    return true;
  if (context->iv_state == IV_SPENT)
    return context_fail(base, PROV_R_CIPHER_OPERATION_FAILED, "the IV is spent; give a new one");
  /* As in OpenSSL, a sender without an IV gets a random one, if that is long enough to be safe. */
  if (context->iv_state == IV_MISSING) {
    if (!base->encrypting || context->iv_size < base->info.iv_size)
      return context_fail(base, PROV_R_INVALID_IV_LENGTH, "give an IV first");
    if (!context_random(base, context->iv, context->iv_size))
      return false;
  }
  if (!context_start(base, context->iv, context->iv_size))
    return false;
  context->iv_state = IV_IN_USE;
  if (base->encrypting) /* a counted IV begins a message without an init */
    context->tag_size = 0;
  return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is OpenSSL's
int gcm_finish(void *state, uint8_t *out, size_t *written, size_t out_size) {
  gcm_context *context = state;
  cipher_context *base = &context->base;
  (void)out, (void)out_size;
  *written = 0;
  if (!gcm_resume(context))
    return 0;
  if (!base->encrypting && !context->tag_size)
    return context_fail(base, PROV_R_TAG_NOT_SET, "give the tag before the final call");
  context->iv_state = IV_SPENT;
  if (!base->encrypting)
    return provider_check(base->provider, PROV_R_BAD_DECRYPT,
                          sable_cipher_check_tag(base->cipher, context->tag, context->tag_size));
  const sable_status status =
      sable_cipher_make_tag(base->cipher, context->tag, sizeof context->tag);
  context->tag_size = status == SABLE_OK ? sizeof context->tag : 0;
  return provider_check(base->provider, PROV_R_CIPHER_OPERATION_FAILED, status);
}

/* No input ends the message, and no output makes the input associated data. */
int gcm_one_shot(void *state, uint8_t *out, size_t *written, size_t out_size, const uint8_t *in,
                 size_t in_size) {
  gcm_context *context = state;
  cipher_context *base = &context->base;
  if (context->has_tls_header) {
    if (!in || in != out || out_size < in_size)
      return context_fail(base, PROV_R_CIPHER_OPERATION_FAILED,
                          "a TLS record is processed in place");
    return gcm_process_record(context, out, written, in_size);
  }
  if (!in)
    return gcm_finish(context, out, written, out_size);
  if (!gcm_resume(context))
    return 0;
  if (out)
    return context_update(base, out, written, out_size, in, in_size);
  *written = in_size;
  return provider_check(base->provider, PROV_R_CIPHER_OPERATION_FAILED,
                        sable_cipher_add_aad(base->cipher, in, in_size));
}

int gcm_update(void *state, uint8_t *out, size_t *written, size_t out_size, const uint8_t *in,
               size_t in_size) {
  *written = 0;
  return in_size == 0 || gcm_one_shot(state, out, written, out_size, in, in_size);
}
