#include "plain.h"

#include <string.h>

#include <openssl/crypto.h>
#include <openssl/prov_ssl.h>

void *plain_create(provider_state *provider, const cipher_algorithm *algorithm) {
  plain_context *context = context_create(provider, algorithm, sizeof *context);
  if (context)
    context->padding = true;
  return context;
}

void *plain_copy(void *state) {
  return context_copy(state, sizeof(plain_context));
}

void plain_free(void *state) {
  context_free(state, sizeof(plain_context));
}

/* ---- Position. A message starts at its first bytes, since key and IV come in any order. ---- */

static void step_counter(uint8_t counter[SABLE_CIPHER_MAX_BLOCK_SIZE], bool forward) {
  unsigned carry = forward;
  for (size_t i = SABLE_CIPHER_MAX_BLOCK_SIZE; i-- > 0; carry >>= 8) {
    carry += counter[i] + (forward ? 0U : 0xffU);
    counter[i] = (uint8_t)carry;
  }
}

sable_cipher_position plain_shown_position(const plain_context *context) {
  sable_cipher_position position = context->position;
  if (context->under_way)
    (void)sable_cipher_position_of(&position, context->base.cipher);
  if (position.offset)
    step_counter(position.iv, true);
  return position;
}

void plain_move_to(plain_context *context, sable_cipher_position shown) {
  if (shown.offset)
    step_counter(shown.iv, false);
  context->position = shown;
  context->under_way = false;
}

static bool resume(plain_context *context, bool padding) {
  cipher_context *base = &context->base;
  if (!context_has_key(base))
    return false;
  sable_cipher_set_padding(base->cipher, padding);
  if (!context->under_way)
    context->under_way =
        context_start(base, context->position.iv, base->info.iv_size) &&
        (!context->position.offset ||
         provider_check(base->provider, PROV_R_CIPHER_OPERATION_FAILED,
                        sable_cipher_set_position(base->cipher, &context->position)));
  return context->under_way;
}

/* ---- Initialisation ---- */

static bool set_key(cipher_context *base, const uint8_t *key, size_t key_size) {
  if (!context_set_key(base, key, key_size))
    return false;
  const size_t half = key_size / 2;
  if (base->info.mode != SABLE_MODE_XTS || !base->encrypting ||
      CRYPTO_memcmp(key, key + half, half) != 0)
    return true;
  context_drop_key(base);
  return context_fail(base, PROV_R_XTS_DUPLICATED_KEYS, "the key's halves must differ");
}

static int start(plain_context *context, bool encrypting, const uint8_t *key, size_t key_size,
                 const uint8_t *iv, size_t iv_size, const OSSL_PARAM params[]) {
  cipher_context *base = &context->base;
  const sable_cipher_mode mode = base->info.mode;
  const bool takes_iv = iv && mode != SABLE_MODE_ECB;
  if (takes_iv && iv_size != base->info.iv_size)
    return context_fail(base, PROV_R_INVALID_IV_LENGTH, "the IV must be one block");
  if (takes_iv) {
    memcpy(context->first_iv, iv, iv_size);
    context->has_iv = true;
  }
  /* Without a new IV, CBC returns to the first one; CTR goes on, so no keystream is used twice. */
  sable_cipher_position position = plain_shown_position(context);
  if (takes_iv || (mode == SABLE_MODE_CBC && context->has_iv))
    memcpy(position.iv, context->first_iv, sizeof position.iv);
  position.offset = 0;
  plain_move_to(context, position);
  base->encrypting = encrypting;
  return (!key || set_key(base, key, key_size)) && plain_set(context, params);
}

int plain_start_encrypting(void *state, const uint8_t *key, size_t key_size, const uint8_t *iv,
                           size_t iv_size, const OSSL_PARAM params[]) {
  return start(state, true, key, key_size, iv, iv_size, params);
}

int plain_start_decrypting(void *state, const uint8_t *key, size_t key_size, const uint8_t *iv,
                           size_t iv_size, const OSSL_PARAM params[]) {
  return start(state, false, key, key_size, iv, iv_size, params);
}

/* ---- Data ---- */

static bool check_data_unit(const plain_context *context, size_t size) {
  const cipher_context *base = &context->base;
  if (!context->has_iv)
    return context_fail(base, PROV_R_INVALID_IV_LENGTH, "give an IV first");
  if (size < base->info.block_size)
    return context_fail(base, PROV_R_INVALID_INPUT_LENGTH, "a data unit has at least 16 bytes");
  return size <= SABLE_CIPHER_MAX_SECTOR_SIZE ||
         context_fail(base, PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE, "a data unit has at most 16 MiB");
}

int plain_one_shot(void *state, uint8_t *out, size_t *written, size_t out_size, const uint8_t *in,
                   size_t in_size) {
  plain_context *context = state;
  cipher_context *base = &context->base;
  if (takes_whole_blocks(&base->info) && in_size % base->info.block_size)
    return context_fail(base, PROV_R_INVALID_INPUT_LENGTH, "this call takes whole blocks");
  if (base->info.mode == SABLE_MODE_XTS && !check_data_unit(context, in_size))
    return 0;
  return resume(context, false) && context_update(base, out, written, out_size, in, in_size);
}

static bool encrypt_record(plain_context *context, uint8_t *record, size_t *written,
                           size_t capacity, size_t size) {
  const size_t block_size = context->base.info.block_size;
  const size_t padding_size = block_size - size % block_size;
  if (capacity - size < padding_size)
    return context_fail(&context->base, PROV_R_OUTPUT_BUFFER_TOO_SMALL, "no room for the padding");
  memset(record + size, (int)padding_size - 1, padding_size);
  return plain_one_shot(context, record, written, capacity, record, size + padding_size);
}

/* The size that is reported leaves out an explicit IV, but the text stays behind it: libssl
 * steps over the IV itself. */
static bool decrypt_record(plain_context *context, uint8_t *record, size_t *written, size_t size) {
  const size_t block_size = context->base.info.block_size;
  const bool is_ssl3 = context->tls_version == SSL3_VERSION;
  const size_t iv_size = is_ssl3 || context->tls_version == TLS1_VERSION ? 0 : block_size;
  const size_t mac_size = context->tls_mac_size;
  if (size <= iv_size + mac_size)
    return context_fail(&context->base, PROV_R_INVALID_INPUT_LENGTH, "the record is too short");
  if (!plain_one_shot(context, record, written, size, record, size) ||
      (mac_size && !context_random(&context->base, context->tls_mac, mac_size)))
    return false;
  const bool well_padded = tls_strip_padding(written, context->tls_mac, mac_size, record + iv_size,
                                             size - iv_size, is_ssl3 ? block_size : 0);
  /* With a MAC inside, bad padding must look like a bad MAC: the random one stays. */
  if (mac_size)
    return true;
  return well_padded || context_fail(&context->base, PROV_R_BAD_DECRYPT, "the padding is bad");
}

int plain_update(void *state, uint8_t *out, size_t *written, size_t out_size, const uint8_t *in,
                 size_t in_size) {
  plain_context *context = state;
  cipher_context *base = &context->base;
  if (!takes_whole_blocks(&base->info))
    return plain_one_shot(context, out, written, out_size, in, in_size);
  if (!context->tls_version)
    return resume(context, context->padding) &&
           context_update(base, out, written, out_size, in, in_size);
  if (!in || in != out || out_size < in_size || !context->padding)
    return context_fail(base, PROV_R_CIPHER_OPERATION_FAILED,
                        "a TLS record is padded, and is processed in place");
  return base->encrypting ? encrypt_record(context, out, written, out_size, in_size)
                          : decrypt_record(context, out, written, in_size);
}

int plain_finish(void *state, uint8_t *out, size_t *written, size_t out_size) {
  plain_context *context = state;
  cipher_context *base = &context->base;
  *written = 0;
  if (!takes_whole_blocks(&base->info))
    return context_has_key(base);
  if (context->tls_version)
    return context_fail(base, PROV_R_CIPHER_OPERATION_FAILED, "TLS records have no final call");
  if (!resume(context, context->padding))
    return 0;
  const bool finished = context_finish(base, out, written, out_size);
  /* A program may go on without another init, and the chain goes on with it. */
  if (finished)
    plain_move_to(context, plain_shown_position(context));
  return finished;
}
