#include "tls_padding.h"

#include <limits.h>

enum { MAX_PADDING_SIZE = 256 };

/* Hides a value from the optimiser, which would turn a mask into a branch, or fold a secret into a
 * loop's counter and so into its addresses. */
static size_t opaque(size_t value) {
  __asm__("" : "+r"(value));
  return value;
}

/* All ones if a < b, for numbers far below SIZE_MAX. */
static size_t mask_below(size_t a, size_t b) {
  return opaque(0 - ((opaque(a) - opaque(b)) >> (sizeof a * CHAR_BIT - 1)));
}

static size_t mask_equal(size_t a, size_t b) {
  return mask_below(opaque(a) ^ opaque(b), 1);
}

bool tls_strip_padding(size_t *text_size, uint8_t *mac, size_t mac_size, const uint8_t *record,
                       size_t size, size_t ssl3_block_size) {
  const size_t room = size - mac_size;
  const size_t longest = room < MAX_PADDING_SIZE ? room : MAX_PADDING_SIZE;
  const size_t last = record[size - 1];

  size_t good = mask_below(last, longest);
  if (ssl3_block_size)
    good &= mask_below(last, ssl3_block_size);
  else
    for (size_t i = 0; i < longest; i++)
      good &= mask_below(last, i) | mask_equal(record[size - 1 - i], last);

  /* Every place where the MAC could lie is read. */
  for (size_t i = 0; i < longest; i++) {
    const uint8_t *candidate = record + room - 1 - i;
    const uint8_t is_here = (uint8_t)(good & mask_equal(i, last));
    for (size_t j = 0; j < mac_size; j++)
      mac[j] = (uint8_t)((mac[j] & ~is_here) | (candidate[j] & is_here));
  }
  *text_size = room - (good & (last + 1));
  return good & 1;
}
