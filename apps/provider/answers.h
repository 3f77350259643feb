/* Answers to a request for parameters. Each succeeds if the name was not asked for. */
#ifndef PROVIDER_ANSWERS_H
#define PROVIDER_ANSWERS_H

#include <stdbool.h>
#include <stdint.h>

#include <openssl/params.h>

static inline bool answer_number(OSSL_PARAM params[], const char *name, uint64_t value) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, name);
  return !param || OSSL_PARAM_set_uint64(param, value);
}

static inline bool answer_text(OSSL_PARAM params[], const char *name, const char *text) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, name);
  return !param || OSSL_PARAM_set_utf8_ptr(param, text);
}

/* As a copy or a pointer, whichever was asked for: so the bytes must outlive the call. */
static inline bool answer_bytes(OSSL_PARAM params[], const char *name, const void *bytes,
                                size_t size) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, name);
  if (!param)
    return true;
  return param->data_type == OSSL_PARAM_OCTET_PTR ? OSSL_PARAM_set_octet_ptr(param, bytes, size)
                                                  : OSSL_PARAM_set_octet_string(param, bytes, size);
}

#endif
