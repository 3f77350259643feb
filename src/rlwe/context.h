/* Checked parameters, with all that follows from them. */
#ifndef SBL_RLWE_CONTEXT_H
#define SBL_RLWE_CONTEXT_H

#include "base/key.h"
#include "device/basis.h"
#include "sable/rlwe.h"

typedef struct sbl_rlwe_scheme sbl_rlwe_scheme;

/* It never changes once the scheme has prepared it. */
struct sable_rlwe_context {
  const sbl_rlwe_scheme *scheme;
  sable_rlwe_params params; /* `allow_insecure` says whether they are insecure */
  sbl_owner owner;          /* their bytes, with a fingerprint of zeros */
  sable_ring *ring;         /* with the primes in the order of `params` */
  size_t limb_size;         /* in bytes */
  sable_basis modulus;
  sable_basis special;
  uint32_t top_level; /* the scheme's `prepare` may lower it, and keep the levels above to itself */
  sable_basis level_bases[SABLE_RLWE_MAX_LEVELS];
  double level_bits[SABLE_RLWE_MAX_LEVELS];       /* log2 of each level's modulus */
  double switch_variances[SABLE_RLWE_MAX_LEVELS]; /* as sbl_rlwe_switch_variance gives them */

  /* The scheme's `prepare` may set these two. */
  uint32_t lane_count; /* the ciphertexts of one vector: 1, or one for each plaintext prime */
  void *scheme_data;   /* one block from sbl_alloc, which is freed with the context */

  size_t references; /* these two are for context.c */
  sable_rlwe_context *next;
};

/* These give the one context with these parameters, to be released. The first takes a caller's
 * struct and wants the opt-in. The second takes a file's bytes, and `what` names the file. */
sable_status sbl_rlwe_context_of_params(const sable_rlwe_context **context,
                                        const sable_rlwe_params *params);
sable_status sbl_rlwe_context_of_owner(const sable_rlwe_context **context, const sbl_owner *owner,
                                       const char *what);

const sable_rlwe_context *sbl_rlwe_context_retain(const sable_rlwe_context *context);
void sbl_rlwe_context_release(const sable_rlwe_context *context); /* NULL is allowed */

/* Refuses NULL, and a context of another scheme. */
sable_status sbl_rlwe_context_check(const sable_rlwe_context *context, sable_scheme scheme);

/* Borrowed from a key of any kind. NULL for NULL and for a scheme outside this layer. */
const sable_rlwe_context *sbl_rlwe_key_context(const sbl_key *key);

/* ---- For choosing parameters ---- */

/* log2 of the product of `count` primes, from `first` on. */
double sbl_rlwe_prime_bits(const sable_rlwe_params *params, uint32_t first, uint32_t count);

#endif
