/* The parameters of a context in ECB, CBC, CTR or XTS mode. */
#include <string.h>

#include <openssl/core_names.h>

#include "plain.h"

const OSSL_PARAM *plain_gettable(void *state, void *provider) {
  static const OSSL_PARAM list[] = {OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
                                    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, NULL),
                                    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, NULL),
                                    OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),
                                    OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0),
                                    OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, NULL, 0),
                                    OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_RANDOM_KEY, NULL, 0),
                                    OSSL_PARAM_END};
  (void)state, (void)provider;
  return list;
}

const OSSL_PARAM *plain_settable(void *state, void *provider) {
  static const OSSL_PARAM list[] = {OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
                                    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, NULL),
                                    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, NULL),
                                    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_TLS_VERSION, NULL),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, NULL),
                                    OSSL_PARAM_END};
  (void)state, (void)provider;
  return list;
}

static uint8_t with_odd_parity(uint8_t byte) {
  return (uint8_t)(byte ^ 1 ^ __builtin_parity(byte));
}

static bool answer_random_key(OSSL_PARAM params[], const cipher_context *base) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_RANDOM_KEY);
  if (!param || !is_des(base->algorithm))
    return true;
  /* EVP_CTRL_RAND_KEY passes 0 for the size, and promises room for a key. */
  if (param->data_type != OSSL_PARAM_OCTET_STRING || !param->data ||
      (param->data_size && param->data_size < base->key_size))
    return context_fail(base, PROV_R_OUTPUT_BUFFER_TOO_SMALL, "randkey needs room for a key");
  uint8_t *key = param->data;
  if (!context_random(base, key, base->key_size))
    return false;
  for (size_t i = 0; i < base->key_size; i++)
    key[i] = with_odd_parity(key[i]);
  param->return_size = base->key_size;
  return true;
}

int plain_get(void *state, OSSL_PARAM params[]) {
  plain_context *context = state;
  const size_t iv_size = context->base.info.iv_size;
  const sable_cipher_position position = plain_shown_position(context);
  memcpy(context->shown_iv, position.iv, sizeof position.iv);
  const bool answered =
      answer_number(params, OSSL_CIPHER_PARAM_KEYLEN, context->base.key_size) &&
      answer_number(params, OSSL_CIPHER_PARAM_IVLEN, iv_size) &&
      answer_number(params, OSSL_CIPHER_PARAM_PADDING, context->padding) &&
      answer_number(params, OSSL_CIPHER_PARAM_NUM, position.offset) &&
      answer_bytes(params, OSSL_CIPHER_PARAM_IV, context->first_iv, iv_size) &&
      answer_bytes(params, OSSL_CIPHER_PARAM_UPDATED_IV, context->shown_iv, iv_size) &&
      answer_bytes(params, OSSL_CIPHER_PARAM_TLS_MAC, context->tls_mac, context->tls_mac_size);
  if (!answered)
    return context_fail(&context->base, PROV_R_FAILED_TO_SET_PARAMETER,
                        "a parameter has the wrong type or too little room");
  return answer_random_key(params, &context->base);
}

/* Leaves the value alone if the parameter is not there. */
static bool read_number(const cipher_context *base, size_t *value, const OSSL_PARAM params[],
                        const char *name, size_t least, size_t most) {
  const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
  size_t given = 0;
  if (!param)
    return true;
  if (!OSSL_PARAM_get_size_t(param, &given) || given < least || given > most)
    return provider_fail(base->provider, PROV_R_FAILED_TO_GET_PARAMETER,
                         "sable: %s: %s must be a number from %zu to %zu", base->algorithm->name,
                         name, least, most);
  *value = given;
  return true;
}

static bool set_offset(plain_context *context, const OSSL_PARAM params[]) {
  const sable_cipher_info *info = &context->base.info;
  if (info->mode != SABLE_MODE_CTR || !OSSL_PARAM_locate_const(params, OSSL_CIPHER_PARAM_NUM))
    return true;
  sable_cipher_position position = plain_shown_position(context);
  if (!read_number(&context->base, &position.offset, params, OSSL_CIPHER_PARAM_NUM, 0,
                   info->block_size - 1))
    return false;
  plain_move_to(context, position);
  return true;
}

int plain_set(void *state, const OSSL_PARAM params[]) {
  plain_context *context = state;
  cipher_context *base = &context->base;
  size_t padding = context->padding;
  size_t tls_version = context->tls_version;
  const bool read =
      read_number(base, &base->key_size, params, OSSL_CIPHER_PARAM_KEYLEN, base->info.min_key_size,
                  base->info.max_key_size) &&
      read_number(base, &padding, params, OSSL_CIPHER_PARAM_PADDING, 0, SIZE_MAX) &&
      read_number(base, &tls_version, params, OSSL_CIPHER_PARAM_TLS_VERSION, 0, UINT16_MAX) &&
      read_number(base, &context->tls_mac_size, params, OSSL_CIPHER_PARAM_TLS_MAC_SIZE, 0,
                  TLS_MAX_MAC_SIZE);
  context->padding = padding != 0;
  context->tls_version = (unsigned)tls_version;
  return read && set_offset(context, params);
}
