/* The sizes and the origin of bare arrays, and blocks to and from them. */
#include "tfhe/raw.h"

#include "base/status.h"
#include "tfhe/blocks.h"
#include "tfhe/params.h"
#include "torus/torus.h"

sable_status sbl_tfhe_import_origin(sbl_tfhe_set *set, sbl_owner *owner,
                                    const sable_tfhe_params *params,
                                    const sable_fingerprint *fingerprint) {
  if (!params || !fingerprint)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an import needs the %s of its key, not NULL",
                    params ? "fingerprint" : "parameters");
  SBL_TRY(sbl_tfhe_set_create_for_keys(set, params));
  sbl_tfhe_set_to_owner(owner, set);
  owner->fingerprint = *fingerprint;
  return SABLE_OK;
}

sable_tfhe_raw_sizes sbl_tfhe_raw_sizes(const sbl_tfhe_set *set) {
  const size_t word_size = set->params.word_bits / 8;
  return (sable_tfhe_raw_sizes){.struct_size = sizeof(sable_tfhe_raw_sizes),
                                .large_key = set->keyswitch.input.dimension * word_size,
                                .small_key = set->keyswitch.output.dimension * word_size,
                                .keyswitch_key = sbl_keyswitch_raw_size(&set->keyswitch, false),
                                .bootstrap_key = sbl_bootstrap_raw_size(&set->bootstrap, false),
                                .block = set->info.block_size};
}

sable_status sable_tfhe_raw_sizes_of(sable_tfhe_raw_sizes *sizes, const sable_tfhe_params *params) {
  SBL_REQUIRE(sizes);
  SBL_REQUIRE(params);
  sbl_tfhe_set set;
  SBL_TRY(sbl_tfhe_set_create(&set, params));
  const sable_tfhe_raw_sizes ours = sbl_tfhe_raw_sizes(&set);
  return sbl_struct_write(sizes, &ours, sizeof ours);
}

sable_status sbl_tfhe_raw_check(const void *words, size_t size, size_t expected, const char *what) {
  if (size != expected)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the array for %s has %zu bytes; it must have %zu", what,
                    size, expected);
  if (size && !words)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the array for %s is NULL", what);
  return SABLE_OK;
}

sable_status sable_tfhe_blocks_import(sable_stream *stream, sable_tfhe_blocks **out,
                                      const sable_tfhe_params *params,
                                      const sable_fingerprint *fingerprint, const void *words,
                                      size_t size, double noise) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  sbl_tfhe_set set;
  sbl_owner owner;
  SBL_TRY(sbl_tfhe_import_origin(&set, &owner, params, fingerprint));
  if (size % set.info.block_size != 0)
    return SBL_FAIL(
        SABLE_ERROR_ARGUMENT,
        "%zu bytes are not whole ciphertexts, which have %zu bytes with these parameters", size,
        set.info.block_size);
  if (!(noise >= 0))
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the noise is %g; give 1 for the results of lookups",
                    noise);
  SBL_TRY(sbl_tfhe_blocks_create(stream, out, &owner, &set, size / set.info.block_size, noise));
  return sbl_tfhe_blocks_finish(out, sable_buffer_write(stream, (*out)->words, words, size));
}

sable_status sable_tfhe_blocks_export(sable_stream *stream, void *words, size_t size,
                                      const sable_tfhe_blocks *in) {
  SBL_TRY(sbl_tfhe_blocks_check(stream, in));
  SBL_TRY(sbl_tfhe_raw_check(words, size, in->words.size, "the ciphertexts"));
  SBL_TRY(sable_buffer_read(stream, words, size, in->words));
  return sable_stream_wait(stream);
}
