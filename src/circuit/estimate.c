/* How long a program takes, and so which form of a circuit to run. docs/architecture.md gives the
 * sources of the rates. */
#include <math.h>

#include "base/size.h"
#include "base/status.h"
#include "circuit/program.h"
#include "device/device.h"
#include "tfhe/lookup.h"

/* Of the default set, in seconds. A round is as many lookups as run side by side. */
#define CPU_ROUND 13e-3
#define CPU_OVERHEAD 25e-6 /* of a round with any set; it shows only with the smallest */
#define GPU_ROUND 8.14e-3
#define GPU_PARTIAL_ROUND 9.5e-3 /* if the kernels for small batches took a whole round */
#define GPU_LATENCY 0.40e-3

/* A wide node's operand counts as this many lookups, and its batch as this many latencies. */
enum { WIDE_OPERAND_LOOKUPS = 4, WIDE_LATENCIES = 18 };

/* A second form is not built for less than this gain. */
#define WORTHWHILE_GAIN 1.1

typedef struct rates {
  size_t width;   /* lookups in a round */
  double round;   /* a full one */
  double latency; /* a round that is not full takes this, */
  double lookup;  /* and this for each of its lookups, but no longer than a full one */
} rates;

/* The butterflies of a classic bootstrap's transforms. */
static double butterflies(double lwe_dimension, double glwe_dimension, double levels, double size) {
  return lwe_dimension * (glwe_dimension + 1) * (levels + 1) * size * log2(size);
}

static double relative_work(const sable_tfhe_params *params) {
  return butterflies(params->lwe_dimension, params->glwe_dimension, params->bootstrap.level_count,
                     params->polynomial_size) /
         butterflies(920, 1, 1, 2048);
}

/* A simulation stands for the default set on the CPU. */
static rates rates_of(const sbl_engine *engine) {
  const double work = engine->set ? relative_work(&engine->set->params) : 1;
  if (!engine->set || engine->stream->device->kind == SABLE_DEVICE_CPU) {
    const double round = work * CPU_ROUND + CPU_OVERHEAD;
    return (rates){(size_t)engine->stream->thread_count, round, round, 0};
  }
  const size_t width = sbl_size_max(sbl_tfhe_lookup_width(engine->stream, engine->set), 1);
  const double steps = 4.0 / engine->set->params.group_size; /* the default takes 4 bits a step */
  return (rates){width, work * GPU_ROUND, work * steps * GPU_LATENCY,
                 work * GPU_PARTIAL_ROUND / (double)width};
}

static double lookups_of(const sbl_batch *batch) {
  const size_t operands = batch->kind == SBL_NODE_WIDE ? batch->operand_count : 0;
  return (double)(batch->result_count + WIDE_OPERAND_LOOKUPS * operands);
}

static double chunk_seconds(rates rate, const sbl_program *program, size_t lane_count) {
  double seconds = 0;
  for (size_t i = 0; lane_count > 0 && i < program->batch_count; i++) {
    const double lookups = lookups_of(&program->batches[i]) * (double)lane_count;
    const double rest = fmod(lookups, (double)rate.width);
    seconds += (lookups - rest) / (double)rate.width * rate.round;
    if (rest > 0)
      seconds += fmin(rate.latency + rest * rate.lookup, rate.round);
    if (program->batches[i].kind == SBL_NODE_WIDE && rate.latency < rate.round)
      seconds += WIDE_LATENCIES * rate.latency;
  }
  return seconds;
}

double sbl_engine_seconds(const sbl_engine *engine, const sbl_program *program, size_t lane_count) {
  const rates rate = rates_of(engine);
  const size_t chunk_lanes = sbl_engine_chunk_lanes(engine, program, 0);
  const size_t full_chunks = lane_count / chunk_lanes;
  return (double)full_chunks * chunk_seconds(rate, program, chunk_lanes) +
         chunk_seconds(rate, program, lane_count % chunk_lanes);
}

double sbl_engine_lookup_seconds(const sbl_engine *engine) {
  const rates rate = rates_of(engine);
  return rate.round / (double)rate.width;
}

/* Whether a run takes hardly longer than its lookups would in full rounds. */
static bool fills_device(const sbl_engine *engine, const sbl_program *program, size_t lane_count) {
  const rates rate = rates_of(engine);
  double lookups = 0;
  for (size_t i = 0; i < program->batch_count; i++)
    lookups += lookups_of(&program->batches[i]) * (double)lane_count;
  return sbl_engine_seconds(engine, program, lane_count) <=
         WORTHWHILE_GAIN * lookups / (double)rate.width * rate.round;
}

static sable_status compile_form(sbl_program **program, sbl_recipe *recipe, void *context,
                                 bool is_shallow) {
  sbl_circuit *circuit = NULL;
  *program = NULL;
  SBL_TRY(sbl_circuit_create(&circuit));
  if (is_shallow)
    sbl_circuit_prefer_shallow(circuit);
  recipe(circuit, context);
  const sable_status status = sbl_circuit_compile(program, circuit);
  sbl_circuit_free(circuit);
  return status;
}

sable_status sbl_engine_compile(const sbl_engine *engine, sbl_program **program, sbl_recipe *recipe,
                                void *context, size_t lane_count) {
  SBL_TRY(compile_form(program, recipe, context, false));
  if (!engine->set || fills_device(engine, *program, lane_count))
    return SABLE_OK;
  sbl_program *deep = *program;
  const sable_status status = compile_form(program, recipe, context, true);
  if (status == SABLE_OK && sbl_engine_seconds(engine, deep, lane_count) <=
                                sbl_engine_seconds(engine, *program, lane_count)) {
    sbl_program_free(*program);
    *program = deep;
  } else {
    sbl_program_free(deep);
  }
  return status;
}
