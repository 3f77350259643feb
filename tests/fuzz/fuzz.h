/* What the fuzz targets share. run.sh builds and runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "sable/sable.h"
#include "support/check.h"

typedef size_t fuzz_mutator(uint8_t *bytes, size_t size, size_t capacity);

typedef struct fuzz_target {
  const char *name;
  void (*set_up)(void); /* also writes the seeds */
  void (*run)(const uint8_t *bytes, size_t size);
  fuzz_mutator *mutate;
} fuzz_target;

extern const fuzz_target fuzz_keys, fuzz_arrays, fuzz_tables, fuzz_results, fuzz_sql, fuzz_csv,
    fuzz_numbers, fuzz_seal;

/* ---- driver.c ---- */

/* Aborts, and so makes a finding, unless the condition holds. */
#define REQUIRE(condition) fuzz_require((condition), #condition, __FILE__, __LINE__)
void fuzz_require(bool holds, const char *condition, const char *file, int line);

/* Whether a call took its input. A refusal must have a message, and not be for lack of memory. */
bool accepted(sable_status status);

/* The path for a new seed. It lasts until the next call. */
const char *next_seed(void);

/* A seed for a target whose first byte holds choices. */
void add_seed(uint8_t choices, const void *bytes, size_t size);

/* Gives the path of a file with these bytes, which the next call replaces. */
const char *as_file(const void *bytes, size_t size);

/* In memory of just that size, up to any zero byte. The caller frees it. */
char *as_text(const uint8_t *bytes, size_t size);

/* ---- mutate.c ---- */

fuzz_mutator LLVMFuzzerMutate;

/* For Sable's files: changes one part, and then repairs sizes and checksums. */
fuzz_mutator mutate_container;

/* For SEAL's: changes what follows one of the headers, and not the long arrays between them. */
fuzz_mutator mutate_seal;

/* ---- owners.c: tiny keys of each scheme, with a table ---- */

enum { TFHE, BFV_OWNER, CKKS_OWNER, OWNER_COUNT };

typedef struct key_owner {
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
  const char *table_path;
  sable_table *table;
  sable_table *parameters; /* NULL but under TFHE */
} key_owner;

extern key_owner owners[OWNER_COUNT];
void owners_create(void);
void owners_create_tables(void);

/* Writes the owner's table again, to this path. */
void encrypt_table(const char *path, int owner, bool with_public_key);

/* The owner for the scheme that a file names, or NULL if it is no file of Sable's. */
const key_owner *owner_of(sable_file_kind *kind, const char *path);

/* Decrypts a result and reads all of its answer. */
void read_result(const sable_result *result, const key_owner *owner);
sable_answer_receiver read_answer;

#endif
