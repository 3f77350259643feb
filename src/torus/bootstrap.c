#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "torus/key_upload.h"
#include "torus/operands.h"
#include "torus/torus.h"

static const char key_name[] = "bootstrap key";

static sable_status convert(sable_stream *stream, const void *key, const void *piece,
                            size_t first_step, size_t step_count) {
  return stream->device->torus->bootstrap_key_convert(stream, key, piece, first_step, step_count);
}

static sable_status fill_key(sable_stream *stream, sable_bootstrap_key *key, const sable_seed *seed,
                             const void *words, size_t size) {
  const sable_bootstrap_shape *shape = &key->shape;
  SBL_TRY(sbl_bootstrap_shape_check(shape));
  SBL_TRY(sbl_key_check_size(size, sbl_bootstrap_raw_size(shape, seed), seed, key_name));
  const size_t step_count = sbl_bootstrap_step_count(shape);
  const sbl_raw_key raw = {
      .name = key_name,
      .seed = seed,
      .words = words,
      .unit_count = step_count,
      .unit_multiple = 1,
      .ciphertexts_per_unit = sbl_bootstrap_ciphertext_count(shape) / step_count,
      .word_bits = shape->word_bits,
      .mask_words = shape->glwe_dimension * shape->polynomial_size,
      .body_words = shape->polynomial_size,
  };
  const size_t device_size = stream->device->torus->bootstrap_key_size(stream->device, shape);
  return sbl_key_upload(stream, &key->words, device_size, &raw, convert, key);
}

sable_status sable_bootstrap_key_create(sable_stream *stream, sable_bootstrap_key **key,
                                        const sable_bootstrap_shape *shape, const sable_seed *seed,
                                        const void *words, size_t size) {
  SBL_REQUIRE(key);
  *key = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(shape);
  SBL_REQUIRE(words);
  sable_bootstrap_key *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  sable_status status = sbl_struct_read(&made->shape, sizeof made->shape, shape);
  if (status == SABLE_OK)
    status = fill_key(stream, made, seed, words, size);
  if (status == SABLE_OK)
    *key = made;
  else
    sable_bootstrap_key_free(made);
  return status;
}

void sable_bootstrap_key_free(sable_bootstrap_key *key) {
  if (!key)
    return;
  sable_buffer_free(NULL, &key->words);
  sbl_free(key);
}

static sable_status check_switch_options(const sable_bootstrap_options *options,
                                         const sable_bootstrap_shape *shape) {
  if (options->centred && shape->group_size != 1)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "the centred modulus switch needs a group size of 1, and this key's is %u",
                    shape->group_size);
  const uint32_t size_log = (uint32_t)__builtin_ctz(shape->polynomial_size);
  if (options->interleave_log > size_log)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "interleave_log is %u; with a polynomial_size of %u it must be at most %u",
                    options->interleave_log, shape->polynomial_size, size_log);
  return sbl_word_bits_check(options->input_bits, "input_bits");
}

/* Puts the options, with their defaults, into the job. */
static sable_status read_options(sbl_bootstrap_job *job, const sable_bootstrap_options *given,
                                 bool extracts) {
  const sable_bootstrap_shape *shape = &job->key->shape;
  sable_bootstrap_options options;
  SBL_TRY(sbl_struct_read(&options, sizeof options, given));
  if (options.input_bits == 0)
    options.input_bits = shape->word_bits;
  SBL_TRY(check_switch_options(&options, shape));
  if ((unsigned)options.method > SABLE_BOOTSTRAP_THROUGHPUT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "method is %d; use a value of sable_bootstrap_method",
                    (int)options.method);
  job->input_bits = options.input_bits;
  job->centred = options.centred;
  job->interleave_log = options.interleave_log;
  job->method = options.method;
  if (!extracts)
    return SABLE_OK;
  job->sample_count = options.sample_count ? options.sample_count : 1;
  job->sample_stride = options.sample_stride ? options.sample_stride : 1;
  return sbl_samples_check((sable_samples){0, job->sample_count, job->sample_stride},
                           shape->polynomial_size);
}

static sbl_operand output_operand(sable_buffer out, const sbl_bootstrap_job *job) {
  const sable_glwe_shape glwe = sbl_bootstrap_ggsw_shape(&job->key->shape).glwe;
  if (job->sample_count == 0)
    return sbl_glwe_operand("out", out, glwe, job->count);
  return sbl_lwe_operand("out", out, sbl_sample_shape(glwe),
                         sbl_size_multiply(job->count, job->sample_count));
}

/* Checks the buffers and runs the job, which lacks only their addresses. */
static sable_status run(sable_stream *stream, sable_buffer out, sable_buffer in,
                        sable_buffer tables, sable_buffer table_indices, sbl_bootstrap_job job) {
  const sable_bootstrap_shape *shape = &job.key->shape;
  SBL_TRY(sbl_key_check_device(stream, job.key->words, key_name));
  if (job.count == 0)
    return SABLE_OK;
  if (job.table_count == 0 || job.table_count > UINT32_MAX)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "table_count is %zu; it must be from 1 to 2^32 - 1",
                    job.table_count);

  const sable_lwe_shape input = {job.input_bits, shape->input_dimension};
  const bool indexed = table_indices.size != 0;
  const sbl_operand inputs[] = {sbl_lwe_operand("in", in, input, job.count),
                                sbl_word_operand("tables", tables, shape->word_bits,
                                                 job.table_count * shape->polynomial_size),
                                sbl_word_operand("table_indices", table_indices, 32, job.count)};
  SBL_TRY(sbl_operands_check(stream, output_operand(out, &job), inputs,
                             SBL_COUNT_OF(inputs) - !indexed));
  job.out = out.address;
  job.in = in.address;
  job.tables = tables.address;
  job.table_indices = indexed ? table_indices.address : NULL;
  return stream->device->torus->bootstrap(stream, &job);
}

sable_status sable_torus_bootstrap(sable_stream *stream, sable_buffer out, sable_buffer in,
                                   const sable_bootstrap_key *key, sable_buffer tables,
                                   size_t table_count, sable_buffer table_indices,
                                   const sable_bootstrap_options *options, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  sbl_bootstrap_job job = {.key = key, .table_count = table_count, .count = count};
  SBL_TRY(read_options(&job, options, true));
  return run(stream, out, in, tables, table_indices, job);
}

sable_status sable_torus_blind_rotate(sable_stream *stream, sable_buffer out, sable_buffer in,
                                      const sable_bootstrap_key *key, sable_buffer tables,
                                      size_t table_count, sable_buffer table_indices,
                                      const sable_bootstrap_options *options, size_t count) {
  SBL_REQUIRE(stream);
  SBL_REQUIRE(key);
  sbl_bootstrap_job job = {.key = key, .table_count = table_count, .count = count};
  SBL_TRY(read_options(&job, options, false));
  return run(stream, out, in, tables, table_indices, job);
}
