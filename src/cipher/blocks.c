/* ECB and CBC over pieces of any size, and PKCS #7 padding. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/message.h"

static size_t block_size_of(const sable_cipher *cipher) {
  return cipher->algorithm->info.block_size;
}

/* Until the message ends, any block that is to be decrypted may be the one with the padding. */
size_t sbl_blocks_update_size(const sable_cipher *cipher, size_t in_size) {
  const size_t total = sbl_size_add(cipher->message.held_size, in_size);
  const bool keeps_last = cipher->message.state.decrypt && !cipher->options.no_padding;
  return (total - (keeps_last && total)) & -block_size_of(cipher);
}

static sable_status transform_block(sable_stream *stream, sable_cipher *cipher,
                                    sbl_mode_state *state, uint8_t *block) {
  const sable_buffer data = sbl_host_data(block, block_size_of(cipher));
  return sbl_transform(stream, cipher, state, data, data);
}

/* The input is a head that completes the held block, a body, and a tail to hold. Head and tail are
 * read before anything is written, since the output may overlap them. */
static sable_status run_blocks(sable_stream *stream, sable_cipher *cipher, uint8_t *first,
                               sable_buffer out, sable_buffer in) {
  sbl_message *message = &cipher->message;
  const size_t first_size = message->held_size ? block_size_of(cipher) : 0;
  const size_t head = first_size - message->held_size;
  const size_t body = out.size - first_size;
  if (first_size) {
    memcpy(first, message->held, sizeof message->held);
    SBL_TRY(sbl_data_read(stream, first + message->held_size, sbl_data_part(in, 0, head)));
    SBL_TRY(transform_block(stream, cipher, &message->state, first));
  }
  message->held_size = in.size - head - body;
  SBL_TRY(sbl_data_read(stream, message->held, sbl_data_part(in, head + body, message->held_size)));
  const sable_buffer body_out = sbl_data_part(out, first_size, body);
  sable_buffer body_in = sbl_data_part(in, head, body);
  SBL_TRY(sbl_data_settle(stream, body_out, &body_in));
  SBL_TRY(sbl_transform(stream, cipher, &message->state, body_out, body_in));
  return sbl_data_write(stream, sbl_data_part(out, 0, first_size), first);
}

sable_status sbl_blocks_update(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               sable_buffer in) {
  sbl_message *message = &cipher->message;
  if (out.size == 0) {
    SBL_TRY(sbl_data_read(stream, message->held + message->held_size, in));
    message->held_size += in.size;
    return SABLE_OK;
  }
  uint8_t first[SBL_WIDE_BLOCK];
  const bool uses_first = message->held_size > 0;
  const sable_status status = run_blocks(stream, cipher, first, out, in);
  if (uses_first)
    sbl_wipe(first, sizeof first);
  return status;
}

sable_status sbl_blocks_check_size(const sable_cipher *cipher, size_t size) {
  const bool decrypt = cipher->message.state.decrypt;
  const bool padding = !cipher->options.no_padding;
  const size_t block_size = block_size_of(cipher);
  if (size % block_size && (decrypt || !padding))
    return SBL_FAIL(SABLE_ERROR_DATA, "the data is not whole blocks of %zu bytes: %s", block_size,
                    decrypt ? "it is cut short, or of another cipher" : "it needs padding");
  if (size == 0 && decrypt && padding)
    return SBL_FAIL(SABLE_ERROR_DATA, "the data is empty, but padding fills at least one block");
  return SABLE_OK;
}

/* All ones if left < right, for small numbers. */
static uint32_t below(uint32_t left, uint32_t right) {
  return -((left - right) >> 31);
}

/* The number of padding bytes, or 0 if they are wrong. No branch depends on the block. */
static size_t padding_size(const uint8_t *block, uint32_t block_size) {
  const uint32_t count = block[block_size - 1];
  uint32_t wrong = below(block_size, count) & 1;
  for (uint32_t i = 0; i < block_size; i++)
    wrong |= below(i, count) & (block[block_size - 1 - i] ^ count);
  return count & below(wrong, 1);
}

/* Works on a copy of the message, which a refusal of `out` can then leave as it was. */
static sable_status finish_block(sable_stream *stream, sable_cipher *cipher, sbl_message *ended,
                                 sable_buffer out, size_t *written) {
  const size_t block_size = block_size_of(cipher);
  const size_t missing = block_size - ended->held_size;
  memset(ended->held + ended->held_size, (int)missing, missing);
  SBL_TRY(transform_block(stream, cipher, &ended->state, ended->held));
  size_t size = block_size;
  if (ended->state.decrypt && !cipher->options.no_padding) {
    size -= padding_size(ended->held, (uint32_t)block_size);
    if (size == block_size)
      return SBL_FAIL(
          SABLE_ERROR_DATA,
          "bad padding: the key or the IV is wrong, or the data is damaged or unpadded");
  }
  SBL_TRY(sbl_data_admit(stream, &out, size, "the output"));
  SBL_TRY(sbl_data_write(stream, out, ended->held));
  cipher->message.state = ended->state;
  *written = size;
  return SABLE_OK;
}

sable_status sbl_blocks_finish(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                               size_t *written) {
  const size_t held_size = cipher->message.held_size;
  SBL_TRY(sbl_blocks_check_size(cipher, held_size));
  if (cipher->options.no_padding && held_size == 0) /* else it was switched off just now */
    return SABLE_OK;
  sbl_message ended = cipher->message;
  const sable_status status = finish_block(stream, cipher, &ended, out, written);
  sbl_wipe(&ended, sizeof ended);
  return status;
}
