/* GCM as TLS 1.2 and SSH use it: IVs of a fixed part and a counter, and whole records. */
#include <string.h>

#include <openssl/crypto.h>

#include "gcm.h"

enum {
  MIN_FIXED_SIZE = EVP_GCM_TLS_FIXED_IV_LEN,
  COUNTER_SIZE = EVP_GCM_TLS_EXPLICIT_IV_LEN,
  TAG_SIZE = EVP_GCM_TLS_TAG_LEN
};

/* The header ends with the size of what libssl holds; the size of the text is authenticated. */
bool gcm_set_tls_header(gcm_context *context, const uint8_t *header, size_t size) {
  const size_t overhead = context->base.encrypting ? COUNTER_SIZE : COUNTER_SIZE + TAG_SIZE;
  if (size != sizeof context->tls_header)
    return context_fail(&context->base, PROV_R_INVALID_AAD, "a TLS header has 13 bytes");
  const size_t record_size = (size_t)header[size - 2] << 8 | header[size - 1];
  if (record_size < overhead)
    return context_fail(&context->base, PROV_R_INVALID_AAD, "the record is too short");
  memcpy(context->tls_header, header, size);
  context->tls_header[size - 2] = (uint8_t)((record_size - overhead) >> 8);
  context->tls_header[size - 1] = (uint8_t)(record_size - overhead);
  context->has_tls_header = true;
  return true;
}

bool gcm_set_fixed_iv(gcm_context *context, const uint8_t *fixed, size_t size) {
  const size_t iv_size = context->iv_size;
  const bool is_whole = size == SIZE_MAX;
  if (iv_size < COUNTER_SIZE ||
      (!is_whole && (size < MIN_FIXED_SIZE || size > iv_size - COUNTER_SIZE)))
    return context_fail(&context->base, PROV_R_INVALID_IV_LENGTH,
                        "the IV must hold a fixed part of 4 bytes or more, and 8 more to count");
  memcpy(context->iv, fixed, is_whole ? iv_size : size);
  if (!is_whole && context->base.encrypting &&
      !context_random(&context->base, context->iv + size, iv_size - size))
    return false;
  context->has_fixed_iv = true;
  context->iv_state = IV_FRESH;
  return true;
}

static bool check_iv_end(const gcm_context *context, size_t size) {
  if (!context->has_fixed_iv)
    return context_fail(&context->base, PROV_R_INVALID_IV_LENGTH, "give the IV's fixed part first");
  return size <= context->iv_size ||
         context_fail(&context->base, PROV_R_INVALID_IV_LENGTH, "that is more than the IV holds");
}

static bool start_message(gcm_context *context) {
  context->iv_state = IV_FRESH;
  return gcm_resume(context);
}

bool gcm_generate_iv(gcm_context *context, uint8_t *end, size_t size) {
  if (!check_iv_end(context, size) || !start_message(context))
    return false;
  memcpy(end, context->iv + context->iv_size - size, size);
  for (size_t i = 1; i <= COUNTER_SIZE; i++)
    if (++context->iv[context->iv_size - i])
      break;
  return true;
}

bool gcm_receive_iv(gcm_context *context, const uint8_t *end, size_t size) {
  if (context->base.encrypting)
    return context_fail(&context->base, PROV_R_INVALID_STATE, "a sender counts its own IVs");
  if (!check_iv_end(context, size))
    return false;
  memcpy(context->iv + context->iv_size - size, end, size);
  return start_message(context);
}

static bool process_text(gcm_context *context, uint8_t *text, size_t size) {
  cipher_context *base = &context->base;
  size_t written = 0;
  return provider_check(
             base->provider, PROV_R_CIPHER_OPERATION_FAILED,
             sable_cipher_add_aad(base->cipher, context->tls_header, sizeof context->tls_header)) &&
         context_update(base, text, &written, size, text, size);
}

static bool seal_record(gcm_context *context, uint8_t *record, size_t text_size) {
  uint8_t *text = record + COUNTER_SIZE;
  return gcm_generate_iv(context, record, COUNTER_SIZE) && process_text(context, text, text_size) &&
         provider_check(context->base.provider, PROV_R_CIPHER_OPERATION_FAILED,
                        sable_cipher_make_tag(context->base.cipher, text + text_size, TAG_SIZE));
}

/* A forged record queues no error: libssl reports it, or for DTLS drops it in silence. */
static bool open_record(gcm_context *context, uint8_t *record, size_t text_size) {
  uint8_t *text = record + COUNTER_SIZE;
  if (gcm_receive_iv(context, record, COUNTER_SIZE) && process_text(context, text, text_size) &&
      sable_cipher_check_tag(context->base.cipher, text + text_size, TAG_SIZE) == SABLE_OK)
    return true;
  OPENSSL_cleanse(text, text_size);
  return false;
}

bool gcm_process_record(gcm_context *context, uint8_t *record, size_t *written, size_t size) {
  const bool encrypting = context->base.encrypting;
  context->has_tls_header = false;
  *written = 0;
  if (size < COUNTER_SIZE + TAG_SIZE)
    return context_fail(&context->base, PROV_R_INVALID_INPUT_LENGTH, "the record is too short");
  const size_t text_size = size - COUNTER_SIZE - TAG_SIZE;
  const bool done = encrypting ? seal_record(context, record, text_size)
                               : open_record(context, record, text_size);
  context->iv_state = IV_SPENT;
  if (done)
    *written = encrypting ? size : text_size;
  return done;
}
