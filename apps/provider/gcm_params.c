/* The parameters of a context in GCM mode. */
#include <string.h>

#include <openssl/core_names.h>

#include "gcm.h"

const OSSL_PARAM *gcm_gettable(void *state, void *provider) {
  static const OSSL_PARAM list[] = {
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TAGLEN, NULL),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0),
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0),
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, NULL),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN, NULL, 0),
      OSSL_PARAM_END};
  (void)state, (void)provider;
  return list;
}

const OSSL_PARAM *gcm_settable(void *state, void *provider) {
  static const OSSL_PARAM list[] = {
      OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_IVLEN, NULL),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV, NULL, 0),
      OSSL_PARAM_END};
  (void)state, (void)provider;
  return list;
}

static bool holds_bytes(const gcm_context *context, const OSSL_PARAM *param) {
  return (param->data_type == OSSL_PARAM_OCTET_STRING && param->data) ||
         provider_fail(context->base.provider, PROV_R_FAILED_TO_GET_PARAMETER,
                       "sable: the parameter %s must be an octet string", param->key);
}

static bool check_tag_size(const gcm_context *context, size_t size) {
  return (size > 0 && size <= sizeof context->tag) ||
         context_fail(&context->base, PROV_R_INVALID_TAG, "a tag has at most 16 bytes, and not 0");
}

static bool answer_tag(OSSL_PARAM params[], const gcm_context *context) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_AEAD_TAG);
  if (!param)
    return true;
  if (!context->base.encrypting || !context->tag_size)
    return context_fail(&context->base, PROV_R_INVALID_TAG, "finish an encryption first");
  return check_tag_size(context, param->data_size) &&
         OSSL_PARAM_set_octet_string(param, context->tag, param->data_size);
}

static bool answer_iv(OSSL_PARAM params[], const char *name, const gcm_context *context) {
  return !OSSL_PARAM_locate(params, name) ||
         (context->iv_state != IV_MISSING &&
          answer_bytes(params, name, context->iv, context->iv_size));
}

/* EVP_CTRL_GCM_IV_GEN asks for the whole IV with any size that is out of range. */
static bool answer_generated_iv(OSSL_PARAM params[], gcm_context *context) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN);
  if (!param)
    return true;
  const bool is_part = param->data_size > 0 && param->data_size < context->iv_size;
  param->return_size = is_part ? param->data_size : context->iv_size;
  return holds_bytes(context, param) && gcm_generate_iv(context, param->data, param->return_size);
}

int gcm_get(void *state, OSSL_PARAM params[]) {
  gcm_context *context = state;
  return answer_number(params, OSSL_CIPHER_PARAM_KEYLEN, context->base.key_size) &&
         answer_number(params, OSSL_CIPHER_PARAM_IVLEN, context->iv_size) &&
         answer_number(params, OSSL_CIPHER_PARAM_AEAD_TAGLEN,
                       context->tag_size ? context->tag_size : sizeof context->tag) &&
         answer_number(params, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, EVP_GCM_TLS_TAG_LEN) &&
         answer_iv(params, OSSL_CIPHER_PARAM_IV, context) &&
         answer_iv(params, OSSL_CIPHER_PARAM_UPDATED_IV, context) && answer_tag(params, context) &&
         answer_generated_iv(params, context);
}

static bool set_tag(gcm_context *context, const uint8_t *tag, size_t size) {
  if (context->base.encrypting)
    return context_fail(&context->base, PROV_R_INVALID_TAG, "only decryption takes a tag");
  if (!check_tag_size(context, size))
    return false;
  memcpy(context->tag, tag, size);
  context->tag_size = size;
  return true;
}

static bool set_bytes(gcm_context *context, const OSSL_PARAM params[], const char *name,
                      bool set(gcm_context *, const uint8_t *, size_t)) {
  const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
  return !param || (holds_bytes(context, param) && set(context, param->data, param->data_size));
}

int gcm_set(void *state, const OSSL_PARAM params[]) {
  gcm_context *context = state;
  const OSSL_PARAM *iv_param = OSSL_PARAM_locate_const(params, OSSL_CIPHER_PARAM_AEAD_IVLEN);
  size_t iv_size = 0;
  if (iv_param && !(OSSL_PARAM_get_size_t(iv_param, &iv_size) && gcm_set_iv_size(context, iv_size)))
    return 0;
  return set_bytes(context, params, OSSL_CIPHER_PARAM_AEAD_TAG, set_tag) &&
         set_bytes(context, params, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, gcm_set_tls_header) &&
         set_bytes(context, params, OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, gcm_set_fixed_iv) &&
         set_bytes(context, params, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV, gcm_receive_iv);
}
