#include "tfhe/arrival.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/lookup.h"
#include "tfhe/packed.h"
#include "tfhe/params.h"
#include "tfhe/ring_noise.h"
#include "torus/torus.h"

/* The published dimension, and one that keeps a toy set quick. */
enum { PUBLIC_SIZE = 2048, TOY_PUBLIC_SIZE = 256 };

static bool is_reliable(const sbl_part_design *design, const sbl_tfhe_set *set) {
  return sbl_failure_is_allowed(set, sbl_arrival_log2_failure(set, design));
}

/* The published 4x4 where it is good enough, and otherwise the set's own digits or finer ones. */
bool sbl_tfhe_arrival_design(sbl_part_design *design, const sbl_tfhe_set *set) {
  const sable_decomposition choices[] = {{4, 4}, set->params.keyswitch, {2, 10}};
  const bool toy = sbl_tfhe_set_is_toy(set) && set->keyswitch.input.dimension < PUBLIC_SIZE;
  *design = (sbl_part_design){.sort = SBL_PART_KEYSWITCH,
                              .keyswitch = {.input = {64, toy ? TOY_PUBLIC_SIZE : PUBLIC_SIZE},
                                            .output = set->keyswitch.output},
                              .noise = sbl_tfhe_keyswitch_noise(&set->params)};
  for (size_t i = 0; i < SBL_COUNT_OF(choices); i++) {
    design->keyswitch.decomposition = choices[i];
    if (is_reliable(design, set))
      return true;
  }
  return false;
}

static bool design_part(sbl_part_design *designs, const sbl_tfhe_set *set) {
  return sbl_tfhe_arrival_design(&designs[SBL_TFHE_ARRIVAL_PART], set);
}

static bool part_fits(const sbl_part_design *designs, const sbl_tfhe_set *set) {
  const sbl_part_design *design = &designs[SBL_TFHE_ARRIVAL_PART];
  const sable_keyswitch_shape *shape = &design->keyswitch;
  return shape->input.word_bits == 64 &&
         sbl_lwe_shapes_equal(shape->output, set->keyswitch.output) && is_reliable(design, set);
}

static sable_status generate_part(sbl_key_part *parts, const sbl_tfhe_secret_key *secret) {
  sbl_key_part *part = &parts[SBL_TFHE_ARRIVAL_PART];
  uint8_t *bits = NULL;
  sable_status status = sbl_ring_secret(&bits, part->design.keyswitch.input.dimension, secret,
                                        SBL_PUBLIC_SECRET_LABEL);
  if (status == SABLE_OK)
    status = sbl_keyswitch_part_generate(part, bits, secret->small_bits);
  sbl_secret_free(bits);
  return status;
}

const sbl_tfhe_feature sbl_tfhe_arrival_feature = {
    .purpose = "data that a public key has encrypted",
    .mend = "generate the server key from the secret key",
    .design = design_part,
    .fits = part_fits,
    .generate = generate_part};

static sable_buffer from_offset(sable_buffer buffer, size_t offset) {
  return sable_buffer_slice(buffer, offset, buffer.size - offset);
}

static sable_status find_keyswitch(sable_stream *stream, sbl_device_part *part,
                                   const sable_server_key *key, const sable_tfhe_packed *packed) {
  const sbl_part_design *design = NULL;
  SBL_TRY(sbl_tfhe_part_design(&design, key, SBL_TFHE_ARRIVAL_PART));
  if (design->keyswitch.input.dimension != packed->layout.polynomial_size)
    return SBL_FAIL(SABLE_ERROR_KEY,
                    "the data is from a public key of dimension %u, and the server key is for %u; "
                    "use keys that were made together",
                    packed->layout.polynomial_size, design->keyswitch.input.dimension);
  return sbl_tfhe_part_on_device(stream, part, key, SBL_TFHE_ARRIVAL_PART);
}

/* A group is the start of a GLWE ciphertext, and a block is one of its samples. Scratch holds that
 * ciphertext and then the samples. */
static sable_status switch_piece(sable_stream *stream, sable_buffer out, sable_buffer scratch,
                                 const sable_keyswitch_key *keyswitch,
                                 const sable_tfhe_packed *packed, size_t first, size_t count) {
  const sable_glwe_shape shape = sbl_ring_shape(packed->layout, 64);
  const sable_samples range = {(uint32_t)(first % shape.polynomial_size), (uint32_t)count, 1};
  const sable_buffer samples = from_offset(scratch, sbl_glwe_size(shape, 1));
  SBL_TRY(sable_buffer_write(stream, scratch, sbl_tfhe_packed_words(packed, first - range.first),
                             sbl_ring_groups_size(packed->layout, range.first + count)));
  SBL_TRY(sable_torus_sample_extract(stream, samples, scratch, range, shape, 1));
  return sable_torus_keyswitch(stream, out, samples, keyswitch, count);
}

sable_status sbl_tfhe_arrival_switch(sable_stream *stream, sable_buffer out,
                                     const sable_server_key *key, const sable_tfhe_packed *packed,
                                     size_t first, size_t count) {
  sbl_device_part part;
  SBL_TRY(find_keyswitch(stream, &part, key, packed));
  const sable_glwe_shape shape = sbl_ring_shape(packed->layout, 64);
  const size_t size = shape.polynomial_size;
  const size_t sample_size = sbl_lwe_size(sbl_sample_shape(shape), 1);
  const size_t fitting = sbl_size_max(stream->budget / 3 / sample_size, 1);
  const size_t piece = sbl_size_min(fitting, sbl_size_min(count, size));
  sable_buffer scratch = {0};
  sable_status status =
      sable_buffer_alloc(stream, &scratch, sbl_glwe_size(shape, 1) + piece * sample_size);
  for (size_t done = 0; done < count && status == SABLE_OK;) {
    const size_t left_in_group = size - (first + done) % size;
    const size_t length = sbl_size_min(piece, sbl_size_min(count - done, left_in_group));
    status =
        switch_piece(stream, from_offset(out, sbl_lwe_size(packed->set.keyswitch.output, done)),
                     scratch, part.keyswitch, packed, first + done, length);
    done += length;
  }
  sable_buffer_free(stream, &scratch);
  return status;
}

/* All of a lookup that comes after a keyswitch to the small key. */
static sable_status refresh(sable_stream *stream, sable_buffer out, sable_buffer switched,
                            const sbl_tfhe_rotation *rotation, size_t count) {
  return rotation->set->params.under_small_key
             ? sbl_tfhe_lookup_into(stream, &(sbl_tfhe_outputs){&out, 1, 0}, switched, rotation,
                                    count)
             : sbl_tfhe_rotate_switched(stream, out, switched, rotation, count);
}

sable_status sbl_tfhe_arrive(sable_stream *stream, sable_buffer out, const sable_server_key *key,
                             const sable_tfhe_packed *packed, size_t first, size_t count) {
  const sbl_tfhe_set *set = &packed->set;
  const size_t switched_size = sbl_lwe_size(set->keyswitch.output, 1);
  const size_t chunk = sbl_tfhe_chunk_size(stream, set, switched_size, count);
  sbl_tfhe_rotation rotation;
  sable_buffer switched = {0};
  SBL_TRY(sbl_tfhe_rotation_init(stream, &rotation, key));
  SBL_TRY(sbl_tfhe_identity_upload(stream, &rotation.polynomials, set));
  sable_status status = sable_buffer_alloc(stream, &switched, chunk * switched_size);
  for (size_t done = 0; done < count && status == SABLE_OK; done += chunk) {
    const size_t length = sbl_size_min(chunk, count - done);
    status = sbl_tfhe_arrival_switch(stream, switched, key, packed, first + done, length);
    if (status == SABLE_OK)
      status = refresh(stream, from_offset(out, sbl_lwe_size(set->block, done)), switched,
                       &rotation, length);
  }
  sable_buffer_free(stream, &switched);
  sable_buffer_free(stream, &rotation.polynomials);
  return status;
}
