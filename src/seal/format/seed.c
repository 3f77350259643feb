#include "seal/format/objects.h"

sable_status sbl_seal_expand(uint64_t *words, const sbl_seal_params *params, uint32_t level,
                             const sbl_seal_seed *seed) {
  uint64_t counter = 0;
  for (size_t i = 0; i < sbl_seal_word_count(params, level); i += SBL_SEAL_BLOCK_WORDS)
    SBL_TRY(sbl_seal_generate(words + i, seed, counter++));

  /* Words that would bias the residues are replaced, in order, from the blocks that follow. */
  uint64_t spare[SBL_SEAL_BLOCK_WORDS];
  size_t taken = SBL_SEAL_BLOCK_WORDS;
  for (uint32_t limb = 0; limb <= level; limb++) {
    const uint64_t prime = params->primes[limb];
    const uint64_t limit = UINT64_MAX - UINT64_MAX % prime - 1;
    for (const uint64_t *end = words + params->size; words < end; words++) {
      while (*words >= limit) {
        if (taken == SBL_SEAL_BLOCK_WORDS) {
          SBL_TRY(sbl_seal_generate(spare, seed, counter++));
          taken = 0;
        }
        *words = spare[taken++];
      }
      *words %= prime;
    }
  }
  return SABLE_OK;
}
