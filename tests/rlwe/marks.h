/* Marks secrets as undefined, so that Valgrind reports any branch or address that depends on one.
 * Linking this marks all that the library draws for keys and noise. */
#ifndef TESTS_RLWE_MARKS_H
#define TESTS_RLWE_MARKS_H

#include <valgrind/memcheck.h>

#include "sable/key.h"
#include "support/check.h"

#define mark_secret(array) VALGRIND_MAKE_MEM_UNDEFINED(array, sizeof(array))

/* Asserts that the marks have reached these bytes, which then count as public. */
void publish(const void *bytes, size_t size);

/* Saves the key, frees it and loads it again. Its `size` secret bytes are marked as they are read.
 */
void reload_secret_key(sable_secret_key **key, size_t size);

#endif
