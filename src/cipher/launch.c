#include "cipher/launch.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "cipher/data.h"
#include "device/device.h"

enum { WIDE_BLOCK = 16 };

sable_status sbl_device_key_create(sable_stream *stream, sbl_device_key *key,
                                   const sbl_schedule *schedule) {
  key->schedule = schedule;
  return sbl_buffer_upload(stream, &key->tables, schedule->tables,
                           schedule->table_words * sizeof(uint32_t));
}

void sbl_device_key_free(sable_stream *stream, sbl_device_key *key) {
  sbl_scratch_free(stream, &key->tables);
}

/* Adds to `count` bytes, from `lowest` in steps of `direction`. */
static void add_to_bytes(uint8_t *lowest, ptrdiff_t direction, ptrdiff_t count, uint64_t amount) {
  for (ptrdiff_t i = 0; i < count; i++) {
    const uint64_t sum = lowest[i * direction] + (amount & 0xff);
    lowest[i * direction] = (uint8_t)sum;
    amount = (amount >> 8) + (sum >> 8);
  }
}

void sbl_counter_add(uint8_t counter[16], uint64_t amount, bool wraps_at_32) {
  add_to_bytes(counter + WIDE_BLOCK - 1, -1, wraps_at_32 ? 4 : WIDE_BLOCK, amount);
}

void sbl_sector_add(uint8_t sector[16], uint64_t amount) {
  add_to_bytes(sector, 1, WIDE_BLOCK, amount);
}

/* Completes the job from the key and runs it. `stride` is anything else that a block's address
 * is a multiple of. */
static sable_status run(sable_stream *stream, const sbl_device_key *key, sbl_cipher_job job,
                        size_t count, size_t stride) {
  const sbl_schedule *schedule = key->schedule;
  sbl_cipher_arguments *arguments = &job.arguments;
  const uintptr_t out_start = (uintptr_t)job.out - arguments->skip;
  const uintptr_t in_start = (uintptr_t)job.in - arguments->skip;
  job.program = schedule->program;
  job.decrypt = schedule->decrypt;
  job.tables = key->tables.address;
  arguments->count = (uint32_t)count;
  arguments->step_count += arguments->step_count == 0;
  arguments->aligned = (out_start | in_start | stride) % schedule->block_size == 0;
  arguments->round_count = schedule->round_count;
  memcpy(arguments->round_keys, schedule->round_keys, sizeof arguments->round_keys);
  const sable_status status = stream->device->cipher->run(stream, &job);
  sbl_wipe(arguments->round_keys, sizeof arguments->round_keys);
  return status;
}

static sbl_cipher_job job_at(enum sbl_kernel_mode mode, void *out, const void *in, size_t offset) {
  return (sbl_cipher_job){
      .out = (char *)out + offset, .in = (const char *)in + offset, .arguments.mode = mode};
}

sable_status sbl_launch_ecb(sable_stream *stream, const sbl_device_key *key, void *out,
                            const void *in, size_t size) {
  const size_t block_size = key->schedule->block_size;
  for (size_t done = 0; done < size; done += SBL_MAX_KERNEL_ITEMS * block_size) {
    const size_t count = sbl_size_min((size - done) / block_size, SBL_MAX_KERNEL_ITEMS);
    SBL_TRY(run(stream, key, job_at(SBL_KERNEL_ECB, out, in, done), count, 0));
  }
  return SABLE_OK;
}

/* Launches overlap by a block and go backwards, so that each mends the first block of the last. */
sable_status sbl_launch_cbc_decrypt(sable_stream *stream, const sbl_device_key *key, void *out,
                                    const void *in, size_t size, const uint8_t *iv) {
  const size_t block_size = key->schedule->block_size;
  for (size_t end = size / block_size; end > 0;) {
    const size_t first = end - sbl_size_min(end, SBL_MAX_KERNEL_ITEMS);
    sbl_cipher_job job = job_at(SBL_KERNEL_CBC_DECRYPT, out, in, first * block_size);
    memcpy(job.arguments.iv, iv, block_size);
    SBL_TRY(run(stream, key, job, end - first, 0));
    end = first ? first + 1 : 0;
  }
  return SABLE_OK;
}

sable_status sbl_launch_ctr(sable_stream *stream, const sbl_device_key *key, void *out,
                            const void *in, size_t size, const uint8_t counter[16], size_t skip,
                            bool wraps_at_32) {
  for (size_t done = 0; done < size;) {
    sbl_cipher_job job = job_at(SBL_KERNEL_CTR, out, in, done);
    sbl_cipher_arguments *arguments = &job.arguments;
    arguments->skip = (uint32_t)((skip + done) % WIDE_BLOCK);
    arguments->size =
        sbl_size_min(arguments->skip + size - done, (size_t)SBL_MAX_KERNEL_ITEMS * WIDE_BLOCK);
    arguments->wraps_at_32 = wraps_at_32;
    memcpy(arguments->iv, counter, WIDE_BLOCK);
    sbl_counter_add((uint8_t *)arguments->iv, (skip + done) / WIDE_BLOCK, wraps_at_32);
    SBL_TRY(run(stream, key, job, sbl_divide_up(arguments->size, WIDE_BLOCK), 0));
    done += arguments->size - arguments->skip;
  }
  return SABLE_OK;
}

sable_status sbl_launch_cbc_messages(sable_stream *stream, const sbl_device_key *key, void *out,
                                     const void *in, const sbl_messages *messages) {
  const size_t block_size = key->schedule->block_size;
  if (messages->longest / block_size > SBL_MAX_KERNEL_ITEMS)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "a message of a batch has more than 2^30 blocks");
  for (size_t done = 0; messages->longest && done < messages->count; done += SBL_MAX_KERNEL_ITEMS) {
    sbl_cipher_job job =
        job_at(SBL_KERNEL_CBC_MESSAGES, out, in, messages->offsets ? 0 : done * messages->longest);
    job.extra = (char *)messages->ivs + done * block_size;
    job.offsets = messages->offsets ? messages->offsets + done : NULL;
    job.arguments.has_offsets = messages->offsets != NULL;
    job.arguments.size = messages->longest;
    job.arguments.step_count = (uint32_t)(messages->longest / block_size);
    SBL_TRY(run(stream, key, job, sbl_size_min(messages->count - done, SBL_MAX_KERNEL_ITEMS), 0));
  }
  return SABLE_OK;
}

static size_t segment_count(size_t sector_size) {
  return sbl_divide_up(sector_size, (size_t)SBL_SEGMENT_BLOCKS * WIDE_BLOCK);
}

static sable_status run_sectors(sable_stream *stream, const sbl_device_key *key,
                                const sbl_device_key *tweak_key, sbl_cipher_job job, size_t count) {
  const size_t sector_size = job.arguments.size;
  const size_t stretch_count = sbl_divide_up(segment_count(sector_size), SBL_STRETCH_SEGMENTS);
  SBL_TRY(run(stream, tweak_key, job, count * stretch_count, sector_size));
  job.arguments.mode = SBL_KERNEL_XTS;
  SBL_TRY(run(stream, key, job, count * (sector_size / WIDE_BLOCK), sector_size));
  job.arguments.mode = SBL_KERNEL_XTS_TAILS;
  return sector_size % WIDE_BLOCK ? run(stream, key, job, count, sector_size) : SABLE_OK;
}

sable_status sbl_launch_xts(sable_stream *stream, const sbl_device_key *key,
                            const sbl_device_key *tweak_key, void *out, const void *in,
                            size_t sector_size, size_t sector_count,
                            const uint8_t first_sector[16]) {
  const size_t tweak_bytes = segment_count(sector_size) * WIDE_BLOCK;
  const size_t most = sbl_size_min(SBL_MAX_KERNEL_ITEMS / (sector_size / WIDE_BLOCK),
                                   sbl_size_max(stream->budget / tweak_bytes, 1));
  sable_buffer tweaks;
  SBL_TRY(sable_buffer_alloc(stream, &tweaks, sbl_size_min(most, sector_count) * tweak_bytes));
  sable_status status = SABLE_OK;
  for (size_t done = 0; status == SABLE_OK && done < sector_count; done += most) {
    sbl_cipher_job job = job_at(SBL_KERNEL_XTS_TWEAKS, out, in, done * sector_size);
    job.extra = tweaks.address;
    job.arguments.size = sector_size;
    memcpy(job.arguments.iv, first_sector, WIDE_BLOCK);
    sbl_sector_add((uint8_t *)job.arguments.iv, done);
    status = run_sectors(stream, key, tweak_key, job, sbl_size_min(most, sector_count - done));
  }
  sbl_scratch_free(stream, &tweaks);
  return status;
}
