/* Memory of every kind that a cipher takes, between guard zones. */
#ifndef TESTS_CIPHER_MEMORY_H
#define TESTS_CIPHER_MEMORY_H

#include "sable/cipher.h"
#include "support/check.h"

typedef enum memory_kind { ORDINARY, PINNED, ON_DEVICE, MEMORY_KIND_COUNT } memory_kind;

typedef struct guarded {
  memory_kind kind;
  sable_buffer whole;
  sable_buffer data;
} guarded;

/* `data` starts `misalignment` bytes after a multiple of 16. */
guarded guarded_alloc(memory_kind kind, size_t size, size_t misalignment);

/* Frees it, and tells whether nothing outside `data` was written. */
bool guarded_free(guarded *memory);

/* This works on the host and on the test's device alike. */
void put_bytes(sable_buffer to, const void *from, size_t size);
bool holds_bytes(sable_buffer data, const void *expected, size_t size); /* prints where not */

sable_buffer part_of(sable_buffer data, size_t offset, size_t size);
size_t random_below(size_t bound);

#endif
