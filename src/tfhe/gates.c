/* Bootstrapped gates (Chillotti, Gama, Georgieva and Izabachene, ePrint 2018/421). A gate is a sum
 * of its operands that lies in the first half of the torus exactly if the result is true, and a
 * bootstrap with a flat table, which gives 1/8 there and -1/8 in the second half. */
#include <math.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/booleans.h"
#include "tfhe/keys.h"
#include "tfhe/lookup.h"
#include "tfhe/words.h"
#include "torus/torus.h"

/* weight * (left + right) + eighths / 8, which stays |weight| / 8 from the ends of its half. */
static const struct {
  int weight;
  int eighths;
} gate_sums[] = {
    [SABLE_GATE_AND] = {1, -1},  [SABLE_GATE_OR] = {1, 1},    [SABLE_GATE_XOR] = {2, 2},
    [SABLE_GATE_NAND] = {-1, 1}, [SABLE_GATE_NOR] = {-1, -1}, [SABLE_GATE_XNOR] = {-2, -2}};

/* `noise` is the sum of the operands' bounds, which holds even if they are related. */
static double log2_gate_failure(const sbl_tfhe_set *set, sable_gate gate, double noise) {
  const double weight = fabs((double)gate_sums[gate].weight);
  return sbl_tfhe_log2_failure(set, weight / 8, weight * noise);
}

/* Either of two ands may fail. */
static double log2_mux_failure(const sbl_tfhe_set *set, double noise) {
  return log2_gate_failure(set, SABLE_GATE_AND, noise) + 1;
}

sable_status sable_tfhe_gates_describe(sable_tfhe_gates_info *info,
                                       const sable_tfhe_params *params) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(params);
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create(&set, params));
  const double noise = sbl_tfhe_mux_noise(&set);
  const sable_tfhe_gates_info ours = {
      .log2_and_failure = log2_gate_failure(&set, SABLE_GATE_AND, 2 * noise),
      .log2_xor_failure = log2_gate_failure(&set, SABLE_GATE_XOR, 2 * noise),
      .log2_mux_failure = log2_mux_failure(&set, 2 * noise),
      .mux_variance = noise * noise * set.info.result_variance};
  return sbl_struct_write(info, &ours, sizeof ours);
}

static sable_status check_operands(const sable_stream *stream, const sbl_tfhe_set **set,
                                   const sable_server_key *key,
                                   const sable_tfhe_blocks *const *operands, size_t operand_count) {
  SBL_TRY(sbl_tfhe_server_key_set(set, key));
  for (size_t i = 0; i < operand_count; i++) {
    SBL_TRY(sbl_tfhe_blocks_check(stream, operands[i]));
    SBL_TRY(sbl_owner_check(&operands[i]->owner, &key->common.owner, "the array of bits"));
    if (operands[i]->count != operands[0]->count)
      return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                      "the operands have %zu and %zu bits; they must have the same count",
                      operands[0]->count, operands[i]->count);
  }
  return SABLE_OK;
}

/* An insecure set promises nothing. */
static sable_status check_failure(const sbl_tfhe_set *set, double log2_failure) {
  if (log2_failure > sbl_tfhe_log2_failure_bound(set) && !set->info.insecure)
    return SBL_FAIL(SABLE_ERROR_NOISE,
                    "the gate would fail with probability 2^%.1f, above the set's 2^%d; clear its "
                    "operands' noise with a lookup first, or use the set \"boolean\"",
                    log2_failure, sbl_tfhe_log2_failure_bound(set));
  return SABLE_OK;
}

static sable_status upload_flat_table(sable_stream *stream, sable_buffer *table,
                                      const sbl_tfhe_set *set) {
  const size_t size = sbl_tfhe_polynomials_size(set, 1);
  void *words = sbl_alloc_aligned(size);
  if (!words)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < set->params.polynomial_size; i++)
    sbl_word_store(words, i, set->params.word_bits, sbl_tfhe_eighths(set, 1));
  const sable_status status = sbl_buffer_upload(stream, table, words, size);
  sbl_free(words);
  return status;
}

static sable_status run_gate(sable_stream *stream, const sable_tfhe_blocks *out,
                             const sable_server_key *key, sable_gate gate,
                             const sable_tfhe_blocks *const operands[2]) {
  const sbl_term terms[] = {{operands[0]->words.address, gate_sums[gate].weight},
                            {operands[1]->words.address, gate_sums[gate].weight}};
  const sbl_combination sum = {out->words.address,
                               sbl_tfhe_eighths(&out->set, gate_sums[gate].eighths), 0, 2};
  SBL_TRY(sbl_lwe_combine(stream, &sum, 1, terms, 2, out->set.block, out->count));
  sable_buffer table = {0};
  SBL_TRY(upload_flat_table(stream, &table, &out->set));
  const sable_status status =
      sbl_tfhe_lookup(stream, out->words, out->words, key, table, 1, (sable_buffer){0}, out->count);
  sable_buffer_free(stream, &table);
  return status;
}

sable_status sable_tfhe_booleans_gate(sable_stream *stream, sable_tfhe_booleans **out,
                                      const sable_server_key *key, sable_gate gate,
                                      const sable_tfhe_booleans *left,
                                      const sable_tfhe_booleans *right) {
  SBL_TRY(sbl_booleans_begin(out));
  if ((size_t)gate >= SBL_COUNT_OF(gate_sums))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "there is no gate number %d; use a sable_gate",
                    (int)gate);
  const sable_tfhe_blocks *operands[] = {sbl_booleans_as_blocks(left),
                                         sbl_booleans_as_blocks(right)};
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(check_operands(stream, &set, key, operands, SBL_COUNT_OF(operands)));
  SBL_TRY(
      check_failure(set, log2_gate_failure(set, gate, operands[0]->noise + operands[1]->noise)));
  sable_tfhe_blocks *made = NULL;
  SBL_TRY(sbl_tfhe_blocks_create(stream, &made, &key->common.owner, set, operands[0]->count, 1));
  return sbl_booleans_finish(out, &made, run_gate(stream, made, key, gate, operands));
}

enum { CONDITION, IF_TRUE, IF_FALSE, MUX_OPERAND_COUNT };

typedef struct mux {
  const sable_tfhe_blocks *out;
  const sable_tfhe_blocks *const *operands;
  sbl_tfhe_rotation rotation;
  sable_buffer sums;    /* of a chunk's two ands, one run after the other */
  sable_buffer rotated; /* their results under the large key, and room for a third run */
} mux;

/* (condition and if_true) or (not condition and if_false). At most one side is true, so the or is
 * their sum plus 1/8, and needs no bootstrap. */
static sable_status mux_chunk(sable_stream *stream, const mux *job, size_t first, size_t count) {
  const sbl_tfhe_set *set = &job->out->set;
  const size_t block_size = set->info.block_size;
  const char *in[MUX_OPERAND_COUNT];
  for (size_t i = 0; i < MUX_OPERAND_COUNT; i++)
    in[i] = (const char *)job->operands[i]->words.address + first * block_size;
  char *sums = job->sums.address;
  const sbl_term and_terms[] = {
      {in[CONDITION], 1}, {in[IF_TRUE], 1}, {in[CONDITION], -1}, {in[IF_FALSE], 1}};
  const sbl_combination ands[] = {{sums, sbl_tfhe_eighths(set, -1), 0, 2},
                                  {sums + count * block_size, sbl_tfhe_eighths(set, -1), 2, 2}};
  SBL_TRY(sbl_lwe_combine(stream, ands, 2, and_terms, 4, set->block, count));
  SBL_TRY(sbl_tfhe_rotate(stream, job->rotated, job->sums, &job->rotation, 2 * count));

  const size_t run_size = sbl_lwe_size(set->keyswitch.input, count);
  const sable_buffer out = sbl_buffer_items(job->out->words, block_size, first, count);
  const bool switches = set->params.under_small_key;
  const sable_buffer joined = switches ? sbl_buffer_items(job->rotated, run_size, 2, 1) : out;
  const char *rotated = job->rotated.address;
  const sbl_term sides[] = {{rotated, 1}, {rotated + run_size, 1}};
  const sbl_combination either = {joined.address, sbl_tfhe_eighths(set, 1), 0, 2};
  SBL_TRY(sbl_lwe_combine(stream, &either, 1, sides, 2, set->keyswitch.input, count));
  return switches ? sable_torus_keyswitch(stream, out, joined, job->rotation.keyswitch, count)
                  : SABLE_OK;
}

static sable_status mux_chunks(sable_stream *stream, mux *job, const sable_server_key *key) {
  const sbl_tfhe_set *set = &job->out->set;
  const size_t count = job->out->count;
  if (count == 0)
    return SABLE_OK;
  const size_t sums_size = 2 * set->info.block_size;
  const size_t rotated_size = sbl_lwe_size(set->keyswitch.input, 3);
  const size_t chunk = sbl_tfhe_chunk_size(stream, set, sums_size + rotated_size, count);
  SBL_TRY(sbl_tfhe_rotation_init(stream, &job->rotation, key));
  SBL_TRY(upload_flat_table(stream, &job->rotation.polynomials, set));
  SBL_TRY(sable_buffer_alloc(stream, &job->sums, chunk * sums_size));
  SBL_TRY(sable_buffer_alloc(stream, &job->rotated, chunk * rotated_size));
  for (size_t first = 0; first < count; first += chunk)
    SBL_TRY(mux_chunk(stream, job, first, sbl_size_min(chunk, count - first)));
  return SABLE_OK;
}

sable_status sable_tfhe_booleans_mux(sable_stream *stream, sable_tfhe_booleans **out,
                                     const sable_server_key *key,
                                     const sable_tfhe_booleans *condition,
                                     const sable_tfhe_booleans *if_true,
                                     const sable_tfhe_booleans *if_false) {
  SBL_TRY(sbl_booleans_begin(out));
  const sable_tfhe_blocks *operands[] = {sbl_booleans_as_blocks(condition),
                                         sbl_booleans_as_blocks(if_true),
                                         sbl_booleans_as_blocks(if_false)};
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(check_operands(stream, &set, key, operands, MUX_OPERAND_COUNT));
  const double noise =
      operands[CONDITION]->noise + fmax(operands[IF_TRUE]->noise, operands[IF_FALSE]->noise);
  SBL_TRY(check_failure(set, log2_mux_failure(set, noise)));
  sable_tfhe_blocks *made = NULL;
  SBL_TRY(sbl_tfhe_blocks_create(stream, &made, &key->common.owner, set, operands[0]->count,
                                 sbl_tfhe_mux_noise(set)));
  mux job = {.out = made, .operands = operands};
  const sable_status status = mux_chunks(stream, &job, key);
  sable_buffer_free(stream, &job.rotated);
  sable_buffer_free(stream, &job.sums);
  sable_buffer_free(stream, &job.rotation.polynomials);
  return sbl_booleans_finish(out, &made, status);
}
