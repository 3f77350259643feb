/* A scenario uses the library as a program would, but repeats each call until it succeeds, while
 * one allocation after another fails. Its answers therefore come from a stream, keys and objects
 * that have lived through all of those failures. */
#ifndef TESTS_FAULTS_SCENARIO_H
#define TESTS_FAULTS_SCENARIO_H

#include "base/size.h"
#include "sable/sable.h"
#include "support/check.h"

/* Each failure must be SABLE_ERROR_MEMORY, with a message that says so. */
#define TRY(call) ATTEMPT(call, NULL)

/* The call also creates `handle`, which each failure must set to NULL. It is freed at the end. */
#define MAKE(handle, call) (ATTEMPT(call, &(handle)), KEEP(handle))

#define KEEP(handle) keep(handle, (void (*)(void))FREE_FUNCTION(handle))

#define ATTEMPT(call, output)                                                                      \
  __extension__({                                                                                  \
    do                                                                                             \
      attempt_begin(output);                                                                       \
    while (attempt_failed(call, __FILE__, __LINE__));                                              \
  })

/* clang-format off */
#define FREED(name) sable_##name *: sable_##name##_free // NOLINT(bugprone-macro-parentheses)
#define FREE_FUNCTION(handle) _Generic(handle, \
  FREED(stream), FREED(event), FREED(secret_key), FREED(public_key), FREED(server_key), \
  FREED(tfhe_blocks), FREED(tfhe_packed), FREED(tfhe_booleans), FREED(lookup_bits), \
  FREED(lookup_selectors), FREED(lookup_pages), FREED(integers), FREED(expression), \
  FREED(schema), FREED(table), FREED(query), FREED(partial), FREED(result), FREED(answer), \
  FREED(vectors), FREED(plaintexts), FREED(ckks_matrix), FREED(ckks_function), \
  FREED(ckks_evaluator), FREED(wrapped_key), FREED(transcipher), FREED(cipher), \
  FREED(packing_key), \
  FREED(seal_context), FREED(seal_public_key), FREED(seal_relin_keys), FREED(seal_galois_keys), \
  FREED(seal_plaintext), FREED(seal_ciphertext))
/* clang-format on */

void attempt_begin(void *handle);
bool attempt_failed(sable_status status, const char *file, int line);
void keep(void *object, void (*free_object)(void));

typedef struct key_set {
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
} key_set;

/* Keys of the set "insecure-test". */
key_set make_tfhe_keys(const sable_tfhe_key_options *options);
key_set make_rlwe_keys(const sable_rlwe_params *params, const sable_rlwe_key_options *options);
key_set through_files(key_set keys);

/* Queries a table's file, and compares the answer's CSV. */
void expect_answer(key_set keys, const char *path, const char *sql, const char *csv);

/* clang-format off */
#define SCENARIOS(X) \
  X(runtime) X(ciphers) X(tfhe_blocks) X(tfhe_raw) X(gates) X(wide_lookups) X(integers) \
  X(expressions) X(transciphering) X(tfhe_tables) X(tfhe_queries) X(bfv_tables) X(ckks_tables) \
  X(bfv_vectors) X(ckks_vectors) X(matrices) X(functions) X(bootstrap) X(seal_bfv) X(seal_ckks)
/* clang-format on */

#define DECLARE_SCENARIO(name) void scenario_##name(void);
SCENARIOS(DECLARE_SCENARIO)

#endif
