/* What makes a set weak. Security rests on each key's dimension and noise alone, so a key is sound
 * if it has at least the dimension and the noise of a published pair. */
#include <math.h>
#include <stdio.h>

#include "base/size.h"
#include "tfhe/params.h"

/* Failures that can be observed tell of the key, whatever bound the parameters state. */
enum { WORST_LOG2_FAILURE = -64 };

/* A binary key this short falls to meeting in the middle, whatever its noise. */
enum { LARGEST_TOY_DIMENSION = 64 };

/* No published pair has less noise than this, in units of a word's last bit. */
static const double least_deviation_in_units = 4;

/* The pairs that TFHE-rs 1.7 publishes for 128-bit security with binary keys, by dimension. */
static const struct {
  uint32_t dimension;
  uint32_t word_bits;
  sable_tfhe_noise noise;
} secure_pairs[] = {
    {760, 64, {.bound_log = 49}},          {805, 32, {.deviation = 5.8616e-6}},
    {879, 64, {.bound_log = 46}},          {918, 64, {.bound_log = 45}},
    {1024, 64, {.bound_log = 43}},         {1040, 64, {.bound_log = 42}},
    {1077, 64, {.bound_log = 41}},         {1117, 64, {.bound_log = 40}},
    {1536, 32, {.deviation = 9.3153e-10}}, {2048, 64, {.bound_log = 17}},
    {8192, 64, {.bound_log = 3}},
};

/* Infinite for a dimension that no noise makes secure. */
static double least_secure_variance(sable_lwe_shape key) {
  double least = INFINITY;
  for (size_t i = 0; i < SBL_COUNT_OF(secure_pairs); i++)
    if (secure_pairs[i].dimension <= key.dimension)
      least =
          fmin(least, sbl_tfhe_noise_variance(secure_pairs[i].noise, secure_pairs[i].word_bits));
  return fmax(least, pow(ldexp(least_deviation_in_units, -(int)key.word_bits), 2));
}

bool sbl_tfhe_key_is_secure(sable_lwe_shape key, sable_tfhe_noise noise) {
  return sbl_tfhe_noise_variance(noise, key.word_bits) >= least_secure_variance(key);
}

bool sbl_tfhe_set_is_toy(const sbl_tfhe_set *set) {
  return set->params.lwe_dimension <= LARGEST_TOY_DIMENSION;
}

static bool key_is_weak(sbl_tfhe_weakness *weakness, const char *dimension_name,
                        const char *noise_name, sable_lwe_shape key, sable_tfhe_noise noise) {
  const double needed = least_secure_variance(key);
  const double variance = sbl_tfhe_noise_variance(noise, key.word_bits);
  if (isinf(needed))
    (void)snprintf(weakness->reason, sizeof weakness->reason,
                   "%s is %u, too small for 128-bit security; raise it to %u or more",
                   dimension_name, key.dimension, secure_pairs[0].dimension);
  else if (variance < needed)
    (void)snprintf(weakness->reason, sizeof weakness->reason,
                   "%s has a deviation of 2^%.2f of the torus, and 128-bit security in dimension "
                   "%u needs 2^%.2f; raise the noise or the dimension",
                   noise_name, log2(variance) / 2, key.dimension, log2(needed) / 2);
  return variance < needed;
}

sbl_tfhe_weakness sbl_tfhe_find_weakness(const sbl_tfhe_set *set) {
  sbl_tfhe_weakness weakness = {""};
  if (key_is_weak(&weakness, "lwe_dimension", "lwe_noise", set->keyswitch.output,
                  sbl_tfhe_keyswitch_noise(&set->params)) ||
      key_is_weak(&weakness, "glwe_dimension * polynomial_size", "glwe_noise", set->keyswitch.input,
                  set->params.glwe_noise))
    return weakness;
  if (set->info.log2_failure > WORST_LOG2_FAILURE)
    (void)snprintf(weakness.reason, sizeof weakness.reason,
                   "a lookup would fail with probability 2^%.1f, above 2^%d; lower message_bits "
                   "or max_norm, raise polynomial_size or the levels",
                   set->info.log2_failure, WORST_LOG2_FAILURE);
  return weakness;
}
