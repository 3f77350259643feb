/* A lookup is a keyswitch to the small key and a bootstrap to the large one. It begins with the
 * step that leaves the key which blocks rest under. */
#include "tfhe/lookup.h"

#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/keys.h"
#include "torus/torus.h"

size_t sbl_tfhe_lookup_width(const sable_stream *stream, const sbl_tfhe_set *set) {
  return stream->device->torus->bootstrap_width(stream, &set->bootstrap);
}

/* The tables and the ciphertexts of a chunk may each take a third of the budget, which leaves the
 * last third to the kernels. Whole multiples of the width keep the device full. */
size_t sbl_tfhe_chunk_size(const sable_stream *stream, const sbl_tfhe_set *set, size_t item_size,
                           size_t count) {
  const size_t fitting = sbl_size_max(stream->budget / 3 / item_size, 1);
  if (count <= fitting)
    return count;
  const size_t width = sbl_tfhe_lookup_width(stream, set);
  return fitting < width ? fitting : fitting - fitting % width;
}

sable_status sbl_tfhe_rotation_init(sable_stream *stream, sbl_tfhe_rotation *rotation,
                                    const sable_server_key *key) {
  *rotation = (sbl_tfhe_rotation){.table_count = 1};
  SBL_TRY(sbl_tfhe_server_key_set(&rotation->set, key));
  return sable_tfhe_server_key_raw(stream, &rotation->keyswitch, &rotation->bootstrap, key);
}

sable_status sbl_tfhe_rotate_switched(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      const sbl_tfhe_rotation *rotation, size_t count) {
  const sable_bootstrap_options options = {.struct_size = sizeof options,
                                           .input_bits = rotation->set->params.keyswitch_bits,
                                           .centred = rotation->set->params.centred,
                                           .method = rotation->method};
  return (rotation->keeps_accumulators ? sable_torus_blind_rotate : sable_torus_bootstrap)(
      stream, out, in, rotation->bootstrap, rotation->polynomials, rotation->table_count,
      rotation->table_indices, &options, count);
}

sable_status sbl_tfhe_rotate(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sbl_tfhe_rotation *rotation, size_t count) {
  if (rotation->set->params.under_small_key)
    return sbl_tfhe_rotate_switched(stream, out, in, rotation, count);
  sable_buffer switched;
  SBL_TRY(
      sable_buffer_alloc(stream, &switched, sbl_lwe_size(rotation->set->keyswitch.output, count)));
  sable_status status = sable_torus_keyswitch(stream, switched, in, rotation->keyswitch, count);
  if (status == SABLE_OK)
    status = sbl_tfhe_rotate_switched(stream, out, switched, rotation, count);
  sable_buffer_free(stream, &switched);
  return status;
}

typedef struct lookup {
  const sbl_tfhe_outputs *outputs;
  sable_buffer in;
  const sbl_tfhe_rotation *rotation;
  sable_buffer accumulators; /* of a chunk, if there are several outputs */
  sable_buffer samples;      /* of a chunk, if they have yet to be keyswitched */
} lookup;

static sable_glwe_shape accumulator_shape(const sbl_tfhe_set *set) {
  return (sable_glwe_shape){set->params.word_bits, set->params.glwe_dimension,
                            set->params.polynomial_size};
}

static sable_status look_up_chunk(sable_stream *stream, const lookup *job, size_t first,
                                  size_t count) {
  const sbl_tfhe_set *set = job->rotation->set;
  const bool switches = set->params.under_small_key;
  const sable_buffer in = sbl_buffer_items(job->in, set->info.block_size, first, count);
  sbl_tfhe_rotation rotation = *job->rotation;
  rotation.table_indices = sbl_buffer_items(rotation.table_indices, sizeof(uint32_t), first, count);
  rotation.keeps_accumulators = job->outputs->count > 1;
  if (rotation.keeps_accumulators)
    SBL_TRY(sbl_tfhe_rotate(stream, job->accumulators, in, &rotation, count));
  for (uint32_t i = 0; i < job->outputs->count; i++) {
    const sable_buffer out =
        sbl_buffer_items(job->outputs->buffers[i], set->info.block_size, first, count);
    const sable_buffer samples = switches ? job->samples : out;
    const sable_samples coefficient = {i * job->outputs->stride, 1, 1};
    SBL_TRY(rotation.keeps_accumulators
                ? sable_torus_sample_extract(stream, samples, job->accumulators, coefficient,
                                             accumulator_shape(set), count)
                : sbl_tfhe_rotate(stream, samples, in, &rotation, count));
    if (switches)
      SBL_TRY(sable_torus_keyswitch(stream, out, samples, rotation.keyswitch, count));
  }
  return SABLE_OK;
}

static sable_status look_up_chunks(sable_stream *stream, lookup *job, size_t count) {
  const sbl_tfhe_set *set = job->rotation->set;
  const bool switches = set->params.under_small_key;
  const size_t between_size =
      sbl_lwe_size(switches ? set->keyswitch.input : set->keyswitch.output, 1);
  const size_t accumulator_size = sbl_glwe_size(accumulator_shape(set), job->outputs->count > 1);
  const size_t chunk = sbl_tfhe_chunk_size(stream, set, between_size + accumulator_size, count);
  SBL_TRY(sable_buffer_alloc(stream, &job->accumulators, chunk * accumulator_size));
  SBL_TRY(sable_buffer_alloc(stream, &job->samples, switches ? chunk * between_size : 0));
  for (size_t first = 0; first < count; first += chunk)
    SBL_TRY(look_up_chunk(stream, job, first, sbl_size_min(chunk, count - first)));
  return SABLE_OK;
}

sable_status sbl_tfhe_lookup_into(sable_stream *stream, const sbl_tfhe_outputs *outputs,
                                  sable_buffer in, const sbl_tfhe_rotation *rotation,
                                  size_t count) {
  lookup job = {.outputs = outputs, .in = in, .rotation = rotation};
  const sable_status status = look_up_chunks(stream, &job, count);
  sable_buffer_free(stream, &job.samples);
  sable_buffer_free(stream, &job.accumulators);
  return status;
}

static sable_status check_buffers(const sable_stream *stream, const sbl_tfhe_set *set,
                                  sable_buffer out, sable_buffer in, size_t table_count,
                                  sable_buffer table_indices, size_t count) {
  const size_t size = sbl_lwe_size(set->block, count);
  SBL_TRY(sbl_buffer_check(stream, out, size, 1, "the lookup's output"));
  SBL_TRY(sbl_buffer_check(stream, in, size, 1, "the lookup's input"));
  if (table_count == 1 && table_indices.size == 0)
    return SABLE_OK;
  return sbl_buffer_check(stream, table_indices, count * sizeof(uint32_t), 1, "the table indices");
}

sable_status sbl_tfhe_lookup(sable_stream *stream, sable_buffer out, sable_buffer in,
                             const sable_server_key *key, sable_buffer polynomials,
                             size_t table_count, sable_buffer table_indices, size_t count) {
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_server_key_set(&set, key));
  if (count == 0)
    return SABLE_OK;
  SBL_TRY(check_buffers(stream, set, out, in, table_count, table_indices, count));
  sbl_tfhe_rotation rotation;
  SBL_TRY(sbl_tfhe_rotation_init(stream, &rotation, key));
  rotation.polynomials = polynomials;
  rotation.table_count = table_count;
  rotation.table_indices = table_indices;
  return sbl_tfhe_lookup_into(stream, &(sbl_tfhe_outputs){&out, 1, 0}, in, &rotation, count);
}
