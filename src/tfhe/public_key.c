/* A public key's life and its file. */
#include "tfhe/public_key.h"

#include "base/memory.h"
#include "base/status.h"
#include "tfhe/arrival.h"
#include "tfhe/glwe_secret.h"
#include "tfhe/params.h"
#include "tfhe/ring_noise.h"
#include "torus/torus.h"

#define SHAPE_TAG SBL_TAG('R', 'I', 'N', 'G')
#define BODY_TAG SBL_TAG('B', 'O', 'D', 'Y')

typedef struct stored_shape {
  uint32_t polynomial_size;
  uint32_t noise_bound_log;
  sable_seed seed;
} stored_shape;

static const sable_tfhe_noise public_noise = {.bound_log = SBL_PUBLIC_NOISE_LOG};

static sable_status write_key(sbl_writer *writer, const sbl_key *common) {
  const sbl_tfhe_public_key *key = (const sbl_tfhe_public_key *)common;
  const stored_shape shape = {key->polynomial_size, SBL_PUBLIC_NOISE_LOG, key->seed};
  SBL_TRY(sbl_writer_add(writer, SHAPE_TAG, &shape, sizeof shape));
  return sbl_writer_add(writer, BODY_TAG, key->body, key->polynomial_size * sizeof *key->body);
}

static void free_key(sbl_key *common) {
  sbl_free(common);
}

static const sbl_key_operations operations = {
    .kind = SABLE_FILE_PUBLIC_KEY, .write = write_key, .free = free_key};

typedef sable_status key_filler(sbl_tfhe_public_key *key, const void *source);

static sable_status create(sable_public_key **handle, const sbl_owner *owner, key_filler *fill,
                           const void *source) {
  sbl_tfhe_public_key *key = sbl_alloc(1, sizeof *key);
  if (!key)
    return SABLE_ERROR_MEMORY;
  key->handle.common = (sbl_key){&operations, *owner};
  const sable_status status = fill(key, source);
  if (status == SABLE_OK)
    *handle = &key->handle;
  else
    sbl_free(key);
  return status;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is an sbl_polynomial_source */
static void add_zero(uint64_t *polynomial, const void *context, size_t index) {
  (void)polynomial;
  (void)context;
  (void)index;
}

static sable_status generate(sbl_tfhe_public_key *key, const void *source) {
  const sbl_tfhe_secret_key *secret = source;
  sbl_part_design arrival;
  if (!sbl_tfhe_arrival_design(&arrival, &secret->set))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "the parameters \"%s\" leave no room for the noise of a public key; use a "
                    "named set",
                    secret->set.info.name);
  key->set = secret->set;
  key->polynomial_size = arrival.keyswitch.input.dimension;
  uint8_t *bits = NULL;
  sable_status status =
      sbl_ring_secret(&bits, key->polynomial_size, secret, SBL_PUBLIC_SECRET_LABEL);
  const sbl_glwe_secret ring = {64, 1, key->polynomial_size, public_noise, bits};
  if (status == SABLE_OK)
    status = sbl_glwe_encrypt_seeded(&key->seed, key->body, &ring, add_zero, NULL, 1);
  sbl_secret_free(bits);
  return status;
}

sable_status sable_tfhe_public_key_generate(sable_public_key **key,
                                            const sable_secret_key *secret) {
  SBL_REQUIRE(key);
  *key = NULL;
  const sbl_tfhe_secret_key *opened = NULL;
  SBL_TRY(sbl_tfhe_secret_key_open(&opened, secret));
  return create(key, &secret->common.owner, generate, opened);
}

static sable_status read_sections(sbl_tfhe_public_key *key, const void *source) {
  const sbl_reader *reader = source;
  stored_shape shape;
  SBL_TRY(sbl_tfhe_set_of_owner(&key->set, &reader->owner, reader->path));
  SBL_TRY(sbl_reader_read(reader, &shape, sizeof shape, 0, SHAPE_TAG));
  if (reader->section_count != 2 || shape.noise_bound_log != SBL_PUBLIC_NOISE_LOG ||
      shape.polynomial_size > SBL_MAX_PUBLIC_SIZE ||
      sbl_polynomial_size_check(shape.polynomial_size) != SABLE_OK)
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "%s has a shape that Sable %s does not know; it is damaged, or needs a newer "
                    "version",
                    reader->path, sable_version());
  if (!sbl_tfhe_set_is_toy(&key->set) &&
      !sbl_tfhe_key_is_secure((sable_lwe_shape){64, shape.polynomial_size}, public_noise))
    return SBL_FAIL(SABLE_ERROR_INSECURE,
                    "%s has dimension %u, too small for 128-bit security; make the key again",
                    reader->path, shape.polynomial_size);
  key->polynomial_size = shape.polynomial_size;
  key->seed = shape.seed;
  return sbl_reader_read(reader, key->body, shape.polynomial_size * sizeof *key->body, 1, BODY_TAG);
}

sable_status sbl_tfhe_public_key_read(sable_public_key **key, const sbl_reader *reader) {
  return create(key, &reader->owner, read_sections, reader);
}

sable_status sable_tfhe_public_key_params(sable_tfhe_params *params, const sable_public_key *key) {
  SBL_REQUIRE(params);
  const sbl_tfhe_set *set = NULL;
  SBL_TRY(sbl_tfhe_encrypting_key_set(&set, (const sbl_key *)key, SABLE_FILE_PUBLIC_KEY));
  return sbl_struct_write(params, &set->params, sizeof set->params);
}
