#include "seal/context.h"

#include <string.h>

#include "base/memory.h"
#include "base/size.h"

enum { DEFAULT_MAX_GALOIS_KEYS = 64, SLOT_GENERATOR = 3 };

/* A product rounds one factor to the auxiliary modulus, which adds a noise of up to 2^7 there. With
 * these bits to spare, that is below the noise of any ciphertext. Its primes have nearly 61 bits,
 * so they are none of SEAL's. */
static uint32_t auxiliary_count(const sbl_seal_params *params, uint32_t level) {
  enum { SPARE_BITS = 8, PRIME_BITS = 61 };
  return (uint32_t)sbl_divide_up(params->bits[level] + SPARE_BITS, PRIME_BITS);
}

sable_basis sbl_seal_auxiliary_basis(const sable_seal_context *context, uint32_t level) {
  return sable_basis_range(context->params.prime_count, auxiliary_count(&context->params, level));
}

static sable_status create_ring(sable_seal_context *context) {
  const sbl_seal_params *params = &context->params;
  uint64_t primes[SABLE_RING_MAX_PRIMES];
  uint32_t count = params->prime_count;
  memcpy(primes, params->primes, count * sizeof *primes);
  if (sbl_seal_is_bfv(params)) {
    const uint32_t auxiliary = auxiliary_count(params, params->top_level);
    SBL_TRY(sable_ring_find_primes(primes + count, auxiliary, params->size, sbl_prime_limit(64)));
    count += auxiliary;
    const uint64_t plain = params->plain_modulus;
    if (plain % (2 * (uint64_t)params->size) == 1 && sbl_is_prime(plain)) {
      context->plain_basis = sable_basis_range(count, 1);
      primes[count++] = plain;
    }
  }
  const sable_ring_params ring = {sizeof ring, params->size, 64, SLOT_GENERATOR, count, primes};
  return sable_ring_create(&context->ring, &ring);
}

static sable_status load(sable_seal_context **context, sbl_seal_input input,
                         const sable_seal_options *options) {
  SBL_REQUIRE(context);
  *context = NULL;
  sable_seal_options ours;
  SBL_TRY(sbl_struct_read(&ours, sizeof ours, options));
  sable_seal_context *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->references = 1;
  made->max_galois_keys = ours.max_galois_keys ? ours.max_galois_keys : DEFAULT_MAX_GALOIS_KEYS;
  sable_status status = sbl_seal_read_params(&made->params, input, ours.allow_insecure);
  if (status == SABLE_OK)
    status = create_ring(made);
  if (status == SABLE_OK)
    *context = made;
  else
    sable_seal_context_free(made);
  return status;
}

sable_status sable_seal_context_load(sable_seal_context **context, size_t *used, const void *bytes,
                                     size_t size, const sable_seal_options *options) {
  return sbl_seal_loaded(used, load(context, (sbl_seal_input){bytes, size, used}, options));
}

sable_seal_context *sbl_seal_context_retain(const sable_seal_context *context) {
  sable_seal_context *shared = (sable_seal_context *)context;
  __atomic_add_fetch(&shared->references, 1, __ATOMIC_RELAXED);
  return shared;
}

void sable_seal_context_free(sable_seal_context *context) {
  if (!context || __atomic_sub_fetch(&context->references, 1, __ATOMIC_ACQ_REL) != 0)
    return;
  sable_ring_free(context->ring);
  sbl_free(context);
}

static const sbl_seal_id *id_of(const sable_seal_context *context) {
  return &context->params.ids[sbl_seal_key_level(&context->params)];
}

sable_status sbl_seal_contexts_check(const sable_seal_context *left,
                                     const sable_seal_context *right) {
  if (memcmp(id_of(left), id_of(right), sizeof(sbl_seal_id)) != 0)
    return SBL_FAIL(SABLE_ERROR_KEY, "these objects of SEAL's were made for different parameters");
  return SABLE_OK;
}

sable_status sbl_seal_scheme_check(const sable_seal_context *context, sable_scheme scheme,
                                   const char *call) {
  const bool is_bfv = sbl_seal_is_bfv(&context->params);
  if (context->params.scheme != scheme)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "%s is for %s, and these parameters are for %s", call,
                    is_bfv ? "CKKS" : "BFV", is_bfv ? "BFV" : "CKKS");
  return SABLE_OK;
}

sable_status sable_seal_context_describe(sable_seal_context_info *info,
                                         const sable_seal_context *context) {
  SBL_REQUIRE(info);
  SBL_REQUIRE(context);
  const sbl_seal_params *params = &context->params;
  const uint32_t bfv_slots = sbl_seal_has_batching(context) ? params->size : 0;
  const sable_seal_context_info ours = {.struct_size = sizeof ours,
                                        .scheme = params->scheme,
                                        .polynomial_size = params->size,
                                        .slot_count =
                                            sbl_seal_is_bfv(params) ? bfv_slots : params->size / 2,
                                        .top_level = params->top_level,
                                        .lowest_level = params->lowest_level,
                                        .prime_count = params->prime_count,
                                        .primes = params->primes,
                                        .plain_modulus = params->plain_modulus,
                                        .modulus_bits = params->bits[sbl_seal_key_level(params)],
                                        .insecure = params->insecure};
  return sbl_struct_write(info, &ours, sizeof ours);
}
