/* One bootstrap: slots to coefficients, a switch to the sparse secret, the modulus raise, the
 * switch back, coefficients to slots, and the sine. */
#ifndef SBL_CKKS_BOOTSTRAP_CIRCUIT_H
#define SBL_CKKS_BOOTSTRAP_CIRCUIT_H

#include "ckks/bootstrap/layout.h"
#include "rlwe/keys.h"

/* The sine is made for `unit_range` and the first matrices for `widest_range`. Any range between
 * them by a power of two then costs only an integer factor on the way in, and one on the way out.
 */
typedef struct sbl_bootstrap_circuit {
  const sbl_rlwe_server_key *key;
  uint32_t slot_count;
  double unit_range;
  double widest_range;
  sable_ckks_matrix *to_coefficients[SBL_BOOTSTRAP_STAGE_COUNT]; /* both by the stage's index */
  sable_ckks_matrix *to_slots[SBL_BOOTSTRAP_STAGE_COUNT];
  sable_ckks_function *sine;
  double fit_error;   /* as sbl_bootstrap_sine_create gives it */
  double other_noise; /* bound on that of all steps but the sine, as a share of the range */
} sbl_bootstrap_circuit;

/* `range` is from 1 to SBL_BOOTSTRAP_LARGEST_RANGE. Free the circuit after a failure too. */
#define SBL_BOOTSTRAP_LARGEST_RANGE 0x1p20
sable_status sbl_bootstrap_circuit_create(sable_stream *stream, sbl_bootstrap_circuit *circuit,
                                          const sbl_rlwe_server_key *key, uint32_t slot_count,
                                          double range);
void sbl_bootstrap_circuit_free(sbl_bootstrap_circuit *circuit);

/* What a call takes for granted. */
typedef struct sbl_bootstrap_promise {
  double range; /* no real or imaginary part is larger */
  bool real;
  bool exact; /* the input's errors are not to count */
} sbl_bootstrap_promise;

/* `in` belongs to the key, has two parts and slots that fit, and is at the entry level or above. */
sable_status sbl_bootstrap_run(sable_stream *stream, sbl_rlwe_array **out,
                               const sbl_bootstrap_circuit *circuit, const sbl_rlwe_array *in,
                               sbl_bootstrap_promise promise);

#endif
