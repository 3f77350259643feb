/* Launches the programs of backends/portable/cipher. Each direction of a round function is one
 * kernel that chooses the mode as it runs, because it is built while the user waits. */
#include "opencl/cipher/kernels.h"

#include "base/size.h"
#include "base/status.h"
#include "opencl/program.h"

/* OpenCL does not say how many groups a GPU's unit holds. This is a multiple of 1, 2, 3, 4, 6
 * and 8, so that the last wave is a full one. */
enum { GPU_GROUPS_PER_UNIT = 24, CPU_GROUPS_PER_UNIT = 2 };

_Static_assert(sizeof(sbl_cipher_arguments) <= SBL_OPENCL_MOST_ARGUMENT_BYTES, "too large");

#define PROGRAM(name, options)                                                                     \
  {                                                                                                \
    "run_cipher", options, {                                                                       \
      "dialect.cl", "cipher_arguments.h", "common.cl", "aes_columns.cl", (#name ".cl"),            \
          "modes.cl", "entry.cl"                                                                   \
    }                                                                                              \
  }
#define ROUND_FUNCTION(name, thread_items, item_threads)                                           \
  {{PROGRAM(name, "-DDECRYPT=0"), PROGRAM(name, "-DDECRYPT=1")}, thread_items, item_threads},

static const struct round_function {
  sbl_opencl_program directions[2];
  size_t thread_items;
  size_t item_threads;
} round_functions[] = {SBL_CIPHER_PROGRAMS(ROUND_FUNCTION)};

static size_t most_groups(const sable_device *device) {
  const size_t unit_count = ((const sbl_opencl_device *)device->state)->unit_count;
  return unit_count * (device->is_gpu ? GPU_GROUPS_PER_UNIT : CPU_GROUPS_PER_UNIT);
}

static sable_status run(sable_stream *stream, const sbl_cipher_job *job) {
  const sbl_opencl_device *device = stream->device->state;
  const struct round_function *function = &round_functions[job->program];
  const size_t tile_count = sbl_divide_up(job->arguments.count * function->item_threads,
                                          device->group_size * function->thread_items);
  const void *const addresses[] = {job->out, job->in, job->extra, job->offsets, job->tables};
  const sbl_opencl_launch launch = {.program = &function->directions[job->decrypt],
                                    .group_count =
                                        sbl_size_min(tile_count, most_groups(stream->device)),
                                    .addresses = addresses,
                                    .address_count = SBL_COUNT_OF(addresses),
                                    .arguments = &job->arguments,
                                    .arguments_size = sizeof job->arguments};
  return sbl_opencl_run(stream, &launch);
}

#define GHASH_PROGRAM(options)                                                                     \
  {                                                                                                \
    "run_ghash", options, {                                                                        \
      "dialect.cl", "cipher_arguments.h", "common.cl", "ghash.cl", "ghash_entry.cl"                \
    }                                                                                              \
  }

static sable_status ghash(sable_stream *stream, const sbl_ghash_job *job) {
  static const sbl_opencl_program programs[] = {GHASH_PROGRAM("-DWITH_TABLE=0"),
                                                GHASH_PROGRAM("-DWITH_TABLE=1")};
  const sbl_opencl_device *device = stream->device->state;
  if (device->group_size != SBL_GHASH_THREADS)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "GCM needs groups of %d threads, which %s lacks; use another device",
                    SBL_GHASH_THREADS, stream->device->name);
  const void *const addresses[] = {job->sums, job->in};
  const sbl_opencl_launch launch = {.program = &programs[job->with_table],
                                    .group_count = job->group_count,
                                    .addresses = addresses,
                                    .address_count = SBL_COUNT_OF(addresses),
                                    .arguments = &job->arguments,
                                    .arguments_size = sizeof job->arguments};
  return sbl_opencl_run(stream, &launch);
}

const sbl_cipher_kernels sbl_opencl_cipher_kernels = {.run = run, .ghash = ghash};
