#include "tfhe/ring_pack.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/packed.h"
#include "torus/operands.h"
#include "torus/torus.h"

enum { STAGING_BYTES = 32 << 20 };

typedef struct packing_job {
  sable_tfhe_packed *packed;
  sable_glwe_shape ring;
  sbl_device_part keyswitch; /* NULL if blocks are packed as they are */
  sbl_device_part packing;
  sable_buffer switched;
  sable_buffer rings;
  uint8_t *staging;
} packing_job;

/* `first` is the first block of a group. */
static sable_status pack_chunk(sable_stream *stream, const packing_job *job, sable_buffer in,
                               size_t first, size_t count) {
  const sbl_tfhe_set *set = &job->packed->set;
  const sbl_ring_layout layout = job->packed->layout;
  const size_t group_count = sbl_divide_up(count, layout.group_size);
  sable_buffer blocks =
      sable_buffer_slice(in, sbl_lwe_size(set->block, first), sbl_lwe_size(set->block, count));
  if (job->keyswitch.keyswitch) {
    SBL_TRY(sable_torus_keyswitch(stream, job->switched, blocks, job->keyswitch.keyswitch, count));
    blocks = job->switched;
  }
  SBL_TRY(
      sable_torus_pack(stream, job->rings, blocks, job->packing.packing, layout.group_size, count));
  SBL_TRY(
      sable_buffer_read(stream, job->staging, sbl_glwe_size(job->ring, group_count), job->rings));
  SBL_TRY(sable_stream_wait(stream));
  for (size_t group = 0; group < group_count; group++) {
    const size_t start = group * layout.group_size;
    sbl_ring_group_store(sbl_tfhe_packed_words(job->packed, first + start),
                         job->staging + sbl_glwe_size(job->ring, group), job->ring.word_bits,
                         layout, sbl_size_min(layout.group_size, count - start));
  }
  return SABLE_OK;
}

typedef struct chunking {
  size_t blocks;
  size_t switched_size; /* of a chunk, in bytes */
  size_t rings_size;
} chunking;

static chunking plan_chunks(const sable_stream *stream, const sbl_part_design *design,
                            sbl_ring_layout layout, bool switches, size_t count) {
  const size_t switched_size = switches ? sbl_lwe_size(design->packing.input, 1) : 0;
  const size_t ring_size = sbl_glwe_size(design->packing.output, 1);
  const size_t fitting = sbl_size_min(stream->budget / 2, STAGING_BYTES) /
                         (switched_size * layout.group_size + ring_size);
  const size_t blocks = sbl_size_min(count, sbl_size_max(fitting, 1) * layout.group_size);
  return (chunking){blocks, switched_size * blocks,
                    ring_size * sbl_divide_up(blocks, layout.group_size)};
}

size_t sbl_ring_pack_scratch(const sable_stream *stream, const sbl_part_design *design,
                             sbl_ring_layout layout, bool switches, size_t count) {
  if (count == 0)
    return 0;
  const chunking chunk = plan_chunks(stream, design, layout, switches, count);
  const size_t ring_size = sbl_glwe_size(design->packing.output, 1);
  const size_t unsummed =
      sbl_chunk_capacity(stream, ring_size, chunk.blocks); /* sable_torus_pack's */
  return chunk.switched_size + chunk.rings_size + unsummed * ring_size;
}

static sable_status pack_all(sable_stream *stream, packing_job *job, sable_buffer in,
                             chunking chunk) {
  const size_t count = job->packed->count;
  SBL_TRY(sable_buffer_alloc(stream, &job->switched, chunk.switched_size));
  SBL_TRY(sable_buffer_alloc(stream, &job->rings, chunk.rings_size));
  job->staging = sbl_alloc_aligned(chunk.rings_size);
  if (!job->staging)
    return SABLE_ERROR_MEMORY;
  for (size_t first = 0; first < count; first += chunk.blocks)
    SBL_TRY(pack_chunk(stream, job, in, first, sbl_size_min(chunk.blocks, count - first)));
  return SABLE_OK;
}

sable_status sbl_ring_pack(sable_stream *stream, sable_tfhe_packed *packed,
                           const sable_server_key *key, sbl_tfhe_part part, bool switches,
                           sable_buffer in) {
  if (packed->count == 0)
    return sable_stream_wait(stream);
  const sbl_part_design *design = NULL;
  SBL_TRY(sbl_tfhe_part_design(&design, key, part));
  packing_job job = {.packed = packed, .ring = design->packing.output};
  if (switches)
    SBL_TRY(sbl_tfhe_part_on_device(stream, &job.keyswitch, key, SBL_TFHE_KEYSWITCH_PART));
  SBL_TRY(sbl_tfhe_part_on_device(stream, &job.packing, key, part));
  const sable_status status = pack_all(
      stream, &job, in, plan_chunks(stream, design, packed->layout, switches, packed->count));
  sable_buffer_free(stream, &job.switched);
  sable_buffer_free(stream, &job.rings);
  sbl_free(job.staging);
  return status;
}
