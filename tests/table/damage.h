#ifndef TESTS_TABLE_DAMAGE_H
#define TESTS_TABLE_DAMAGE_H

#include "base/container.h"

/* A change to a file that leaves its checksums right, as a faulty writer would. */
typedef struct damage {
  size_t first_dropped; /* section */
  size_t dropped_count;
  size_t changed; /* section */
  size_t offset;
  uint8_t flipped_bits;
} damage;

/* Writes the changed copy in the tests' folder, and gives its path. */
const char *copy_damaged(const sbl_reader *reader, damage change);

#endif
