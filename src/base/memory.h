/* Host memory. Every allocation of the library goes through here. A function that returns NULL
 * has set the message, so its caller returns SABLE_ERROR_MEMORY. */
#ifndef SBL_BASE_MEMORY_H
#define SBL_BASE_MEMORY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SBL_ALIGNMENT = 64 };

/* `count` zeroed items. Not NULL for a count of 0. */
void *sbl_alloc(size_t count, size_t item_size);

/* Bytes that are aligned to SBL_ALIGNMENT and not cleared. */
void *sbl_alloc_aligned(size_t size);

/* Gives an array room for `count` items, doubling `*capacity` as needed; new items are zero.
 * On failure the old array is untouched. */
void *sbl_grow(void *items, size_t *capacity, size_t count, size_t item_size);

/* A terminated copy of `length` bytes. */
char *sbl_copy_text(const char *text, size_t length);

void sbl_free(void *memory);

/* Zeroed, aligned memory for secrets, which is wiped when it is freed. NULL may be freed. */
void *sbl_secret_alloc(size_t count, size_t item_size);
void sbl_secret_free(void *memory);

/* Clears memory in a way that the compiler keeps. */
void sbl_wipe(void *memory, size_t size);

#ifdef __cplusplus
}
#endif
#endif
