/* Batches of CBC messages. */
#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/host.h"
#include "cipher/staging.h"

typedef struct cbc_batch {
  const sbl_device_key *key;
  size_t block_size;
  sable_buffer ivs;
  const size_t *sizes; /* NULL if all are the longest */
  size_t longest;
  size_t count;
  size_t next; /* the first message that has not been launched */
} cbc_batch;

static size_t size_at(const cbc_batch *batch, size_t index) {
  return batch->sizes ? batch->sizes[index] : batch->longest;
}

/* Checks the sizes against the input's, and finds the longest. */
static sable_status measure(cbc_batch *batch, size_t in_size) {
  size_t total = 0;
  if (!batch->sizes && batch->count) {
    batch->longest = in_size / batch->count;
    total = batch->longest * batch->count;
  }
  size_t all_bits = batch->longest;
  for (size_t i = 0; batch->sizes && i < batch->count; i++) {
    total = sbl_size_add(total, batch->sizes[i]);
    batch->longest = sbl_size_max(batch->longest, batch->sizes[i]);
    all_bits |= batch->sizes[i];
  }
  if (total != in_size)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the input's %zu bytes are not %zu messages of %s",
                    in_size, batch->count, batch->sizes ? "those sizes" : "one size");
  if (all_bits % batch->block_size)
    return SBL_FAIL(SABLE_ERROR_DATA, "a batch's messages must be whole blocks of %zu bytes",
                    batch->block_size);
  return SABLE_OK;
}

static sable_status run_on_host(sable_cipher *cipher, const cbc_batch *batch, bool decrypt,
                                uint8_t *out, const uint8_t *in) {
  const uint8_t *ivs = batch->ivs.address;
  for (size_t i = 0, done = 0; i < batch->count; done += size_at(batch, i++)) {
    sbl_mode_state state = {.decrypt = decrypt};
    memcpy(state.position.iv, ivs + i * batch->block_size, batch->block_size);
    if (size_at(batch, i))
      SBL_TRY(sbl_host_transform(cipher, &state, out + done, in + done, size_at(batch, i)));
  }
  return SABLE_OK;
}

/* ---- On a GPU ---- */

/* As many of the next messages as fit in `*size` bytes, which becomes their total. */
static sbl_messages take_messages(const cbc_batch *batch, size_t *size) {
  if (!batch->sizes)
    return (sbl_messages){.count = *size / batch->longest, .longest = batch->longest};
  sbl_messages messages = {0};
  size_t total = 0;
  for (size_t i = batch->next; i < batch->count && batch->sizes[i] <= *size - total; i++) {
    total += batch->sizes[i];
    messages.longest = sbl_size_max(messages.longest, batch->sizes[i]);
    messages.count++;
  }
  *size = total;
  return messages;
}

static size_t cut(void *context, size_t most) {
  (void)take_messages(context, &most);
  return most;
}

static sable_status upload_offsets(sable_stream *stream, sable_buffer *buffer, const size_t *sizes,
                                   size_t count) {
  uint64_t *offsets = sbl_alloc(count + 1, sizeof *offsets);
  if (!offsets)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    offsets[i + 1] = offsets[i] + sizes[i];
  const sable_status status =
      sbl_buffer_upload(stream, buffer, offsets, (count + 1) * sizeof *offsets);
  sbl_free(offsets);
  return status;
}

/* Leaves the copy empty if the kernel can read the IVs where they are. */
static sable_status copy_ivs(sable_stream *stream, sable_buffer *copy, sable_buffer ivs) {
  if (!ivs.device)
    return sbl_buffer_upload(stream, copy, ivs.address, ivs.size);
  if ((uintptr_t)ivs.address % SBL_WIDE_BLOCK == 0)
    return SABLE_OK;
  SBL_TRY(sable_buffer_alloc(stream, copy, ivs.size));
  return sable_buffer_copy(stream, *copy, ivs);
}

static sable_status launch(void *context, const sbl_piece *piece) {
  cbc_batch *batch = context;
  size_t size = piece->size;
  sbl_messages messages = take_messages(batch, &size);
  const sable_buffer ivs = sbl_data_part(batch->ivs, batch->next * batch->block_size,
                                         messages.count * batch->block_size);
  sable_buffer copied_ivs = {0};
  sable_buffer offsets = {0};
  sable_status status = copy_ivs(piece->stream, &copied_ivs, ivs);
  if (status == SABLE_OK && batch->sizes)
    status = upload_offsets(piece->stream, &offsets, batch->sizes + batch->next, messages.count);
  messages.ivs = copied_ivs.address ? copied_ivs.address : ivs.address;
  messages.offsets = offsets.address;
  if (status == SABLE_OK)
    status = sbl_launch_cbc_messages(piece->stream, batch->key, piece->out, piece->in, &messages);
  sable_buffer_free(piece->stream, &offsets);
  sable_buffer_free(piece->stream, &copied_ivs);
  batch->next += messages.count;
  return status;
}

static sable_status run_on_device(sable_stream *stream, sable_cipher *cipher, cbc_batch *batch,
                                  bool decrypt, sable_buffer out, sable_buffer in) {
  const sbl_staged_work work = {.unit = batch->longest,
                                .staging_size = cipher->options.staging_size,
                                .context = batch,
                                .cut = cut,
                                .launch = launch};
  SBL_TRY(sbl_cipher_device_key(stream, cipher, &batch->key, sbl_use_of(decrypt)));
  const sable_status status = sbl_stage(stream, &work, out, in);
  /* After a failure too, a copy from the caller's IVs may be queued. */
  const sable_status waited = batch->ivs.device ? SABLE_OK : sable_stream_wait(stream);
  return status == SABLE_OK ? waited : status;
}

sable_status sable_cipher_batch(sable_stream *stream, sable_cipher *cipher, sable_buffer out,
                                sable_cipher_direction direction, sable_buffer in, sable_buffer ivs,
                                const size_t *sizes, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(cipher);
  SBL_TRY(sbl_check_direction(direction));
  const sable_cipher_info *info = &cipher->algorithm->info;
  if (info->mode != SABLE_MODE_CBC)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a batch takes CBC, not %s", info->name);
  cbc_batch batch = {.block_size = info->block_size, .ivs = ivs, .sizes = sizes, .count = count};
  SBL_TRY(measure(&batch, in.size));
  SBL_TRY(sbl_data_admit(stream, &batch.ivs, sbl_size_multiply(count, info->block_size),
                         "the buffer of IVs"));
  SBL_TRY(sbl_data_admit(stream, &in, in.size, "the input"));
  SBL_TRY(sbl_data_admit(stream, &out, in.size, "the output"));
  if (out.device == batch.ivs.device && sbl_buffers_overlap(out, out.size, ivs, batch.ivs.size))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the output overlaps the IVs");
  if (in.size == 0)
    return SABLE_OK;
  SBL_TRY(sbl_data_settle(stream, out, &in));
  const bool decrypt = direction == SABLE_DECRYPT;
  return sbl_on_cpu(stream) ? run_on_host(cipher, &batch, decrypt, out.address, in.address)
                            : run_on_device(stream, cipher, &batch, decrypt, out, in);
}
