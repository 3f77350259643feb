/* A level is three steps on all lanes: sum the operands, rotate, extract. Scratch keeps the samples
 * of every level, as runs in the order [sample][rotation]. */
#include "transcipher/aes/runner.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/words.h"
#include "torus/torus.h"

/* A centred switch rounds down, so its coefficient i stands for i + 1/2. */
static void encode_table(void *polynomial, const sbl_tfhe_set *set, const uint64_t *table,
                         size_t box_count) {
  const size_t size = set->params.polynomial_size;
  for (size_t i = 0; i < size; i++) {
    const size_t box = ((2 * i + set->params.centred) * box_count + size) / (2 * size);
    const uint64_t entry = box < box_count ? table[box] : -table[0];
    sbl_word_store(polynomial, i, set->params.word_bits, sbl_torus_word(set, entry));
  }
}

static uint32_t coefficient_of(uint32_t sample, uint32_t box_count, uint32_t polynomial_size) {
  return (2 * sample * polynomial_size + box_count) / (2 * box_count);
}

sable_status sbl_network_runner_init(sable_stream *stream, sbl_network_runner *runner,
                                     const sbl_network *network, const sable_server_key *key) {
  *runner = (sbl_network_runner){.stream = stream, .network = network};
  SBL_TRY(sbl_tfhe_rotation_init(stream, &runner->rotation, key));
  runner->rotation.keeps_accumulators = true;
  const sbl_tfhe_set *set = runner->rotation.set;
  const size_t size = sbl_tfhe_polynomials_size(set, sbl_network_rotation_count(network));
  char *polynomials = sbl_alloc_aligned(size);
  if (!polynomials)
    return SABLE_ERROR_MEMORY;
  size_t count = 0;
  for (size_t level = 0; level < network->level_count; level++)
    for (size_t i = 0; i < network->levels[level].rotation_count; i++)
      encode_table(polynomials + sbl_tfhe_polynomials_size(set, count++), set,
                   network->levels[level].tables[i], network->levels[level].box_count);
  const sable_status status =
      sbl_buffer_upload(stream, &runner->rotation.polynomials, polynomials, size);
  sbl_free(polynomials);
  return status;
}

void sbl_network_runner_free(sbl_network_runner *runner) {
  sable_buffer_free(runner->stream, &runner->rotation.polynomials);
}

/* The run of a level's first sample; or, past the last level, the number of runs. */
static size_t first_sample(const sbl_network *network, size_t level) {
  size_t count = 0;
  while (level-- > 0)
    count += (size_t)network->levels[level].sample_count * network->levels[level].rotation_count;
  return count;
}

static sable_glwe_shape accumulator_shape(const sbl_tfhe_set *set) {
  return sbl_bootstrap_ggsw_shape(&set->bootstrap).glwe;
}

size_t sbl_network_lane_size(const sbl_network_runner *runner) {
  const sbl_tfhe_set *set = runner->rotation.set;
  const size_t sample_count = first_sample(runner->network, runner->network->level_count);
  return sbl_lwe_size(set->block, sample_count + SBL_LEVEL_ROTATIONS) +
         sbl_lwe_size(set->keyswitch.output, SBL_LEVEL_ROTATIONS) +
         sbl_glwe_size(accumulator_shape(set), SBL_LEVEL_ROTATIONS);
}

typedef struct job {
  sbl_network_runner *runner;
  const sbl_tfhe_set *set;
  size_t lane_count;
  sable_buffer in;
  sable_buffer samples;
  sable_buffer operands;
  sable_buffer accumulators;
  sable_buffer table_indices; /* [rotation][lane] */
  sbl_combination *combinations;
  sbl_term *terms;
  uint32_t term_count;
} job;

static sable_buffer runs(const job *work, sable_buffer buffer, size_t first, size_t count) {
  return sbl_buffer_items(buffer, work->lane_count * work->set->info.block_size, first, count);
}

static void add_term(job *work, sable_buffer buffer, size_t run, int weight) {
  if (weight != 0)
    work->terms[work->term_count++] = (sbl_term){runs(work, buffer, run, 1).address, weight};
}

static void add_terms(job *work, const sbl_sum *sum) {
  const sbl_network *network = work->runner->network;
  for (size_t i = 0; i < network->input_count; i++)
    add_term(work, work->in, i, sum->inputs[i]);
  size_t run = 0;
  for (size_t level = 0; level < network->level_count; level++)
    for (size_t sample = 0; sample < network->levels[level].sample_count; sample++)
      for (size_t i = 0; i < network->levels[level].rotation_count; i++)
        add_term(work, work->samples, run++, sum->samples[level][i][sample]);
}

static sable_status compute_sums(job *work, sable_buffer out, const sbl_sum *sums, size_t count) {
  work->term_count = 0;
  for (size_t i = 0; i < count; i++) {
    const uint32_t first = work->term_count;
    add_terms(work, &sums[i]);
    work->combinations[i] = (sbl_combination){runs(work, out, i, 1).address,
                                              sbl_torus_word(work->set, sums[i].constant), first,
                                              work->term_count - first};
  }
  return sbl_lwe_combine(work->runner->stream, work->combinations, count, work->terms,
                         work->term_count, work->set->block, work->lane_count);
}

static sable_status run_level(job *work, size_t index, size_t first_table) {
  sbl_network_runner *runner = work->runner;
  const sbl_network_level *level = &runner->network->levels[index];
  const sable_glwe_shape shape = accumulator_shape(work->set);
  const size_t count = level->rotation_count * work->lane_count;
  sbl_tfhe_rotation rotation = runner->rotation;
  rotation.table_count = level->rotation_count;
  rotation.table_indices = work->table_indices;
  rotation.polynomials = sbl_buffer_items(rotation.polynomials, sbl_polynomial_bytes(shape),
                                          first_table, level->rotation_count);
  SBL_TRY(compute_sums(work, work->operands, level->operands, level->rotation_count));
  SBL_TRY(sbl_tfhe_rotate(runner->stream, work->accumulators, work->operands, &rotation, count));
  runner->rotation_count += count;
  size_t run = first_sample(runner->network, index);
  for (uint32_t i = 0; i < level->sample_count; i++, run += level->rotation_count) {
    const sable_samples sample = {coefficient_of(i, level->box_count, shape.polynomial_size), 1, 1};
    SBL_TRY(sable_torus_sample_extract(runner->stream,
                                       runs(work, work->samples, run, level->rotation_count),
                                       work->accumulators, sample, shape, count));
  }
  return SABLE_OK;
}

static sable_status upload_table_indices(job *work) {
  const size_t count = SBL_LEVEL_ROTATIONS * work->lane_count;
  uint32_t *indices = sbl_alloc(count, sizeof *indices);
  if (!indices)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    indices[i] = (uint32_t)(i / work->lane_count);
  const sable_status status = sbl_buffer_upload(work->runner->stream, &work->table_indices, indices,
                                                count * sizeof *indices);
  sbl_free(indices);
  return status;
}

static sable_status allocate(job *work, size_t sum_count) {
  sable_stream *stream = work->runner->stream;
  const sbl_network *network = work->runner->network;
  const size_t sample_count = first_sample(network, network->level_count);
  const size_t widest = SBL_LEVEL_ROTATIONS * work->lane_count;
  sum_count = sbl_size_max(sum_count, SBL_LEVEL_ROTATIONS);
  work->combinations = sbl_alloc(sum_count, sizeof *work->combinations);
  work->terms = sbl_alloc(sum_count * (network->input_count + sample_count), sizeof *work->terms);
  if (!work->combinations || !work->terms)
    return SABLE_ERROR_MEMORY;
  SBL_TRY(sable_buffer_alloc(stream, &work->samples,
                             sbl_lwe_size(work->set->block, sample_count * work->lane_count)));
  SBL_TRY(sable_buffer_alloc(stream, &work->operands, sbl_lwe_size(work->set->block, widest)));
  SBL_TRY(sable_buffer_alloc(stream, &work->accumulators,
                             sbl_glwe_size(accumulator_shape(work->set), widest)));
  return upload_table_indices(work);
}

static sable_status run_job(job *work, sable_buffer out, const sbl_sum *sums, size_t sum_count) {
  const sbl_network *network = work->runner->network;
  SBL_TRY(allocate(work, sum_count));
  size_t first_table = 0;
  for (size_t level = 0; level < network->level_count; level++) {
    SBL_TRY(run_level(work, level, first_table));
    first_table += network->levels[level].rotation_count;
  }
  return compute_sums(work, out, sums, sum_count);
}

sable_status sbl_network_run(sbl_network_runner *runner, sable_buffer out, const sbl_sum *sums,
                             size_t sum_count, sable_buffer in, size_t lane_count) {
  job work = {.runner = runner, .set = runner->rotation.set, .lane_count = lane_count, .in = in};
  const sable_status status = run_job(&work, out, sums, sum_count);
  sable_buffer_free(runner->stream, &work.table_indices);
  sable_buffer_free(runner->stream, &work.accumulators);
  sable_buffer_free(runner->stream, &work.operands);
  sable_buffer_free(runner->stream, &work.samples);
  sbl_free(work.terms);
  sbl_free(work.combinations);
  return status;
}
