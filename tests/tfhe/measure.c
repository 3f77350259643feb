#include "measure.h"

#include <math.h>
#include <string.h>

/* How far a key's own noise and weight may be from the average that the model takes. */
static const double key_spread = 0.05;

sable_tfhe_params affordable_params(const char *name) {
  sable_tfhe_params params = named_params(name);
#ifdef __SANITIZE_ADDRESS__
  params.lwe_dimension = 24;
  params.allow_insecure = true;
#endif
  return params;
}

/* Whether about as many groups have a bit set as on average. */
static bool is_typical(const uint8_t *bits, size_t count, size_t group_size) {
  double set_count = 0;
  for (size_t i = 0; i < count; i += group_size)
    set_count += memchr(bits + i, 1, group_size) != NULL;
  const double expected = (double)count / (double)group_size * (1 - ldexp(1, -(int)group_size));
  return fabs(set_count - expected) <= fmax(0.5, expected / 100);
}

key_pair typical_keys(const sable_tfhe_params *params) {
  key_pair pair = {0};
  const uint8_t *large = NULL;
  const uint8_t *small = NULL;
  do {
    sable_secret_key_free(pair.secret);
    assert_ok(sable_tfhe_secret_key_generate(&pair.secret, params));
    assert_ok(sable_tfhe_secret_key_raw(&large, &small, pair.secret));
  } while (!is_typical(large, (size_t)params->glwe_dimension * params->polynomial_size, 1) ||
           !is_typical(small, params->lwe_dimension, params->group_size));
  assert_ok(sable_tfhe_server_key_generate(&pair.server, pair.secret, NULL));
  return pair;
}

double squared(uint64_t error) {
  return pow(ldexp((double)(int64_t)error, -64), 2);
}

/* The first step works on a clear table, and adds little. The FFT's term covers every kernel. */
double bootstrap_slack(const sable_tfhe_params *params) {
  const sable_tfhe_params_info model = params_info(params);
  const double steps = model.bootstrap_variance - model.bootstrap_table_variance;
  return steps * params->group_size / params->lwe_dimension + model.bootstrap_fft_variance / 2;
}

bool agrees(const char *term, double measured, double modelled, double slack, size_t count) {
  const double room = 5 * sqrt(2 / (double)count) + key_spread;
  const bool agreed =
      measured <= modelled * exp(room) && measured >= (modelled - slack) / exp(room);
  print_message("  %-15s measured 2^%.2f, modelled 2^%.2f%s\n", term, log2(measured),
                log2(modelled), agreed ? "" : "  OUT OF BOUNDS");
  return agreed;
}
