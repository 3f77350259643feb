#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <openssl/crypto.h>

#include "base/size.h"
#include "base/status.h"

enum { HUGE_PAGE = 2 << 20, FIRST_CAPACITY = 8 };

/* Nothing this large exists, and sanitizers abort rather than refuse it. */
static const size_t impossible_size = (size_t)1 << 40;

static void *checked(void *memory, size_t size) {
  if (!memory)
    sbl_set_error("out of host memory: could not allocate %zu bytes", size);
  return memory;
}

void *sbl_alloc(size_t count, size_t item_size) {
  const size_t size = sbl_size_max(sbl_size_multiply(count, item_size), 1);
  return checked(size < impossible_size ? calloc(1, size) : NULL, size);
}

void *sbl_alloc_aligned(size_t size) {
  const size_t alignment = size >= 4 * (size_t)HUGE_PAGE ? HUGE_PAGE : SBL_ALIGNMENT;
  void *memory = NULL;
  if (size >= impossible_size || posix_memalign(&memory, alignment, sbl_size_max(size, 1)) != 0)
    return checked(NULL, size);
  if (alignment == HUGE_PAGE) /* keys are streamed whole, again and again */
    (void)madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

void *sbl_grow(void *items, size_t *capacity, size_t count, size_t item_size) {
  if (items && count <= *capacity)
    return items;
  const size_t grown =
      sbl_size_max(count, sbl_size_max(sbl_size_multiply(*capacity, 2), FIRST_CAPACITY));
  const size_t size = sbl_size_max(sbl_size_multiply(grown, item_size), 1);
  char *moved = checked(size < impossible_size ? realloc(items, size) : NULL, size);
  if (moved) {
    memset(moved + *capacity * item_size, 0, size - *capacity * item_size);
    *capacity = grown;
  }
  return moved;
}

char *sbl_copy_text(const char *text, size_t length) {
  char *copy = sbl_alloc(sbl_size_add(length, 1), 1);
  if (copy && length)
    memcpy(copy, text, length);
  return copy;
}

void sbl_free(void *memory) {
  free(memory);
}

/* The size is kept in front of the secret, so that freeing can wipe all of it. */
void *sbl_secret_alloc(size_t count, size_t item_size) {
  const size_t size = sbl_size_add(sbl_size_multiply(count, item_size), SBL_ALIGNMENT);
  char *block = sbl_alloc_aligned(size);
  if (!block)
    return NULL;
  memset(block, 0, size);
  memcpy(block, &size, sizeof size);
  return block + SBL_ALIGNMENT;
}

void sbl_secret_free(void *memory) {
  if (!memory)
    return;
  char *block = (char *)memory - SBL_ALIGNMENT;
  size_t size = 0;
  memcpy(&size, block, sizeof size);
  sbl_wipe(block, size);
  free(block);
}

void sbl_wipe(void *memory, size_t size) {
  OPENSSL_cleanse(memory, size);
}
