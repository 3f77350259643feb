/* Sums the squares of the slots that a client of Microsoft SEAL encrypted, under BFV or CKKS.
 * The request is what the client saved to one stream: its parameters, its relinearization keys,
 * its Galois keys and a ciphertext. The answer is a ciphertext with the sum in every slot.
 * Usage: seal_server REQUEST ANSWER [DEVICE], by default "auto". */
#include <stdio.h>
#include <stdlib.h>

#include <sable/seal.h>

typedef struct request {
  sable_seal_context *context;
  sable_seal_relin_keys *relin;
  sable_seal_galois_keys *galois;
  sable_seal_ciphertext *values;
} request;

/* SABLE_OK is 0, so a call that fails is true. */
static bool load(sable_stream *stream, request *job, const char *bytes, size_t size) {
  const char *end = bytes + size;
  size_t used = 0;
  if (sable_seal_context_load(&job->context, &used, bytes, size, NULL))
    return false;
  bytes += used;
  if (sable_seal_relin_keys_load(&job->relin, &used, job->context, bytes, (size_t)(end - bytes)))
    return false;
  bytes += used;
  if (sable_seal_galois_keys_load(&job->galois, &used, job->context, bytes, (size_t)(end - bytes)))
    return false;
  bytes += used;
  return !sable_seal_ciphertext_load(stream, &job->values, NULL, job->context, bytes,
                                     (size_t)(end - bytes));
}

static bool sum_squares(sable_stream *stream, sable_seal_ciphertext **sum, const request *job) {
  sable_seal_context_info info = {.struct_size = sizeof info};
  bool failed = sable_seal_context_describe(&info, job->context) ||
                sable_seal_multiply_relinearize(stream, sum, job->relin, job->values, job->values);
  for (uint32_t step = 1; step < info.slot_count && !failed; step *= 2) {
    sable_seal_ciphertext *before = *sum;
    sable_seal_ciphertext *moved = NULL;
    *sum = NULL;
    /* Only BFV has N slots, in two rows. */
    failed = (step == info.polynomial_size / 2
                  ? sable_seal_swap_rows(stream, &moved, job->galois, before)
                  : sable_seal_rotate(stream, &moved, job->galois, before, step)) ||
             sable_seal_add(stream, sum, before, moved);
    sable_seal_ciphertext_free(moved);
    sable_seal_ciphertext_free(before);
  }
  return !failed;
}

/* NULL if it cannot be read. */
static char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return NULL;
  const long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char *bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
  if (bytes)
    *size = fread(bytes, 1, (size_t)length, file);
  (void)fclose(file);
  return bytes;
}

static bool write_file(const char *path, const char *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  const bool written = file && fwrite(bytes, 1, size, file) == size;
  return file && fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
  if (argc < 3) {
    (void)fprintf(stderr, "usage: seal_server REQUEST ANSWER [DEVICE]\n");
    return 2;
  }
  size_t size = 0;
  char *bytes = read_file(argv[1], &size);
  if (!bytes) {
    perror(argv[1]);
    return 1;
  }

  /* The answer is smaller than the keys, so the request's memory can hold it. */
  sable_stream *stream = NULL;
  request job = {0};
  sable_seal_ciphertext *sum = NULL;
  bool failed = sable_stream_open(&stream, argc > 3 ? argv[3] : "auto") ||
                !load(stream, &job, bytes, size) || !sum_squares(stream, &sum, &job) ||
                sable_seal_ciphertext_save(stream, bytes, size, &size, sum, SABLE_SEAL_ZSTD);
  if (failed) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
  } else if (!write_file(argv[2], bytes, size)) {
    perror(argv[2]);
    failed = true;
  }

  sable_seal_ciphertext_free(sum);
  sable_seal_ciphertext_free(job.values);
  sable_seal_galois_keys_free(job.galois);
  sable_seal_relin_keys_free(job.relin);
  sable_seal_context_free(job.context);
  sable_stream_free(stream);
  free(bytes);
  return failed;
}
