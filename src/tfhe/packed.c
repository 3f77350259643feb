/* Packed blocks as bytes and as files. docs/file-format.md gives the layout. */
#include "tfhe/packed.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "tfhe/blocks.h"
#include "tfhe/dense.h"
#include "tfhe/params.h"
#include "tfhe/public_key.h"

#define BLOCKS_TAG SBL_TAG('B', 'L', 'K', 'S')

typedef struct header {
  uint32_t tag;
  uint32_t form;
  uint64_t count;
  double noise;
  sable_fingerprint fingerprint;
  uint8_t params[SBL_TFHE_PARAMS_SIZE];
} header;

_Static_assert(sizeof(header) == 120, "stored as it lies in memory, with the words aligned");

/* Of the seed or the layout, which comes before the blocks. */
static size_t preamble_size(sbl_tfhe_form form) {
  if (sbl_tfhe_form_has_rings(form))
    return sizeof(sbl_ring_layout);
  return form == SBL_TFHE_FORM_SEEDED ? sizeof(sable_seed) : 0;
}

static size_t blocks_size(const sable_tfhe_packed *packed, size_t count) {
  if (sbl_tfhe_form_has_rings(packed->form))
    return sbl_ring_groups_size(packed->layout, count);
  const sbl_tfhe_set *set = &packed->set;
  return sbl_size_multiply(packed->form == SBL_TFHE_FORM_SEEDED ? set->block.word_bits / 8
                                                                : set->info.block_size,
                           count);
}

size_t sbl_tfhe_packed_stored_size(const sable_tfhe_packed *packed) {
  return sbl_size_add(sizeof(header) + preamble_size(packed->form),
                      blocks_size(packed, packed->count));
}

/* A public key's blocks take two words each, and part of one more mask. */
size_t sbl_tfhe_packed_size_limit(const sbl_tfhe_set *set, size_t count) {
  const size_t block_size = sbl_size_max(set->info.block_size, 2 * sizeof(uint64_t));
  return sbl_size_add(sizeof(header) + sizeof(sbl_ring_layout) +
                          SBL_MAX_PUBLIC_SIZE * sizeof(uint64_t),
                      sbl_size_multiply(block_size, count));
}

sable_seed *sbl_tfhe_packed_seed(const sable_tfhe_packed *packed) {
  return packed->form == SBL_TFHE_FORM_SEEDED ? (sable_seed *)packed->payload : NULL;
}

uint8_t *sbl_tfhe_packed_words(const sable_tfhe_packed *packed, size_t first) {
  return packed->payload + preamble_size(packed->form) + blocks_size(packed, first);
}

/* Takes over `bytes`, which are aligned, even if it fails. */
static sable_status wrap(sable_tfhe_packed **packed, const sable_tfhe_packed *fields,
                         uint8_t *bytes) {
  *packed = bytes ? sbl_alloc(1, sizeof **packed) : NULL;
  if (!*packed) {
    sbl_free(bytes);
    return SABLE_ERROR_MEMORY;
  }
  **packed = *fields;
  (*packed)->bytes = bytes;
  (*packed)->payload = bytes + sizeof(header);
  return SABLE_OK;
}

sable_status sbl_tfhe_packed_create_in_rings(sable_tfhe_packed **packed, const sbl_owner *owner,
                                             const sbl_tfhe_set *set, sbl_tfhe_form form,
                                             sbl_ring_layout layout, size_t count, double noise) {
  *packed = NULL;
  SBL_TRY(sbl_tfhe_noise_check(set, noise));
  sable_tfhe_packed fields = {
      .owner = *owner, .set = *set, .form = form, .layout = layout, .count = count, .noise = noise};
  fields.size = sbl_tfhe_packed_stored_size(&fields);
  SBL_TRY(wrap(packed, &fields, sbl_alloc_aligned(fields.size)));
  header stored = {BLOCKS_TAG, form, count, noise, owner->fingerprint, {0}};
  memcpy(stored.params, owner->params, sizeof stored.params);
  memcpy((*packed)->bytes, &stored, sizeof stored);
  if (sbl_tfhe_form_has_rings(form))
    memcpy((*packed)->payload, &layout, sizeof layout);
  return SABLE_OK;
}

sable_status sbl_tfhe_packed_create(sable_tfhe_packed **packed, const sbl_owner *owner,
                                    const sbl_tfhe_set *set, sbl_tfhe_form form, size_t count,
                                    double noise) {
  return sbl_tfhe_packed_create_in_rings(packed, owner, set, form, (sbl_ring_layout){0}, count,
                                         noise);
}

sable_status sbl_tfhe_packed_finish(sable_tfhe_packed **packed, sable_status status) {
  if (status != SABLE_OK) {
    sable_tfhe_packed_free(*packed);
    *packed = NULL;
  }
  return status;
}

sable_status sbl_tfhe_packed_check(const sable_tfhe_packed *packed, const sbl_owner *owner,
                                   size_t first, size_t count) {
  if (!packed)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the packed blocks are NULL");
  SBL_TRY(sbl_owner_check(&packed->owner, owner, "the packed data"));
  if (first > packed->count || count > packed->count - first)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "%zu blocks from block %zu were asked for, but only %zu are packed", count,
                    first, packed->count);
  return SABLE_OK;
}

/* A public key's blocks fill whole rings of one polynomial, and are bootstrapped as they arrive. */
static bool read_layout(sable_tfhe_packed *fields, const uint8_t *bytes) {
  if (fields->size < sizeof(header) + sizeof fields->layout)
    return false;
  memcpy(&fields->layout, bytes + sizeof(header), sizeof fields->layout);
  const sbl_ring_layout layout = fields->layout;
  if (fields->form == SBL_TFHE_FORM_DENSE)
    return sbl_tfhe_dense_layout_fits(&fields->set, layout);
  return sbl_ring_layout_is_valid(layout) &&
         (fields->form != SBL_TFHE_FORM_PUBLIC ||
          (layout.glwe_dimension == 1 && layout.group_size == layout.polynomial_size &&
           layout.kept_bits == 64 && fields->noise == 1));
}

/* Checks the bytes, and fills in all fields but the two that point to them. */
static sable_status read_header(sable_tfhe_packed *fields, const void *bytes, size_t size,
                                const char *what) {
  header stored = {0};
  if (size >= sizeof stored)
    memcpy(&stored, bytes, sizeof stored);
  if (stored.tag != BLOCKS_TAG)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is cut short, or does not hold TFHE blocks", what);
  if (stored.form < SBL_TFHE_FORM_WHOLE || stored.form > SBL_TFHE_FORM_DENSE)
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "%s holds blocks in form %u; it is damaged, or needs a newer version of Sable",
                    what, stored.form);
  *fields = (sable_tfhe_packed){
      .owner = {SABLE_SCHEME_TFHE, stored.fingerprint, sizeof stored.params, {0}},
      .form = (sbl_tfhe_form)stored.form,
      .count = stored.count,
      .noise = stored.noise,
      .size = size};
  memcpy(fields->owner.params, stored.params, sizeof stored.params);
  SBL_TRY(sbl_tfhe_set_of_owner(&fields->set, &fields->owner, what));
  if (sbl_tfhe_form_has_rings(fields->form) && !read_layout(fields, bytes))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: its blocks have no valid layout", what);
  if (size != sbl_tfhe_packed_stored_size(fields))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: %zu bytes are not the size of %zu blocks",
                    what, size, fields->count);
  if (sbl_tfhe_noise_check(&fields->set, fields->noise) != SABLE_OK)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%s is damaged: its blocks cannot have noise %g", what,
                    fields->noise);
  return SABLE_OK;
}

sable_status sable_tfhe_packed_from_bytes(sable_tfhe_packed **packed, const void *bytes,
                                          size_t size) {
  SBL_REQUIRE(packed);
  *packed = NULL;
  SBL_REQUIRE(bytes);
  sable_tfhe_packed fields;
  SBL_TRY(read_header(&fields, bytes, size, "the packed data"));
  SBL_TRY(wrap(packed, &fields, sbl_alloc_aligned(size)));
  memcpy((*packed)->bytes, bytes, size);
  return SABLE_OK;
}

static sable_status read_file(sable_tfhe_packed **packed, const sbl_reader *reader) {
  if (reader->section_count != 1)
    return SBL_DAMAGED(reader, "it does not hold one array of blocks");
  uint8_t *bytes = NULL;
  size_t size = 0;
  SBL_TRY(sbl_reader_load(reader, &bytes, &size, 0, BLOCKS_TAG, SIZE_MAX));
  sable_tfhe_packed fields;
  sable_status status = read_header(&fields, bytes, size, reader->path);
  if (status == SABLE_OK && sbl_owner_check(&fields.owner, &reader->owner, "") != SABLE_OK)
    status = SBL_DAMAGED(reader, "its blocks and its header name different keys");
  if (status == SABLE_OK)
    return wrap(packed, &fields, bytes);
  sbl_free(bytes);
  return status;
}

sable_status sbl_tfhe_packed_load_as(sable_tfhe_packed **packed, const char *path,
                                     sable_file_kind kind) {
  sbl_reader *reader = NULL;
  SBL_TRY(sbl_reader_open_kind(&reader, path, kind));
  const sable_status status = read_file(packed, reader);
  sbl_reader_free(reader);
  return status;
}

sable_status sable_tfhe_packed_load(sable_tfhe_packed **packed, const char *path) {
  SBL_REQUIRE(packed);
  *packed = NULL;
  SBL_REQUIRE(path);
  return sbl_tfhe_packed_load_as(packed, path, SABLE_FILE_CIPHERTEXTS);
}

static sable_status write_blocks(sbl_writer *writer, const void *object) {
  const sable_tfhe_packed *packed = object;
  return sbl_writer_add(writer, BLOCKS_TAG, packed->bytes, packed->size);
}

sable_status sbl_tfhe_packed_save_as(const sable_tfhe_packed *packed, const char *path,
                                     sable_file_kind kind) {
  return sbl_file_save(path, kind, &packed->owner, false, write_blocks, packed);
}

sable_status sable_tfhe_packed_save(const sable_tfhe_packed *packed, const char *path) {
  SBL_REQUIRE(packed);
  SBL_REQUIRE(path);
  return sbl_tfhe_packed_save_as(packed, path, SABLE_FILE_CIPHERTEXTS);
}

void sable_tfhe_packed_free(sable_tfhe_packed *packed) {
  if (packed)
    sbl_free(packed->bytes);
  sbl_free(packed);
}

size_t sable_tfhe_packed_count(const sable_tfhe_packed *packed) {
  return packed ? packed->count : 0;
}

const void *sable_tfhe_packed_bytes(const sable_tfhe_packed *packed) {
  return packed ? packed->bytes : NULL;
}

size_t sable_tfhe_packed_size(const sable_tfhe_packed *packed) {
  return packed ? packed->size : 0;
}
