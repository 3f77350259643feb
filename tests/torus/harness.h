/* Device buffers between guard zones, and comparisons that report a fault and carry on, so that
 * one run shows every shape that fails. */
#ifndef TESTS_TORUS_HARNESS_H
#define TESTS_TORUS_HARNESS_H

#include "reference.h"
#include "support/check.h"

/* ---- Host memory, which the caller frees ---- */

void *zeroed(size_t count, size_t item_size);

/* Words of this size. About one in four lies at or next to 0, one half, or a point where
 * rounding to `rounded_bits` ties. */
fraction *random_fractions(size_t count, uint32_t word_bits, uint32_t rounded_bits);

/* `count` items, of which number i is distinct item i modulo `distinct_count`. */
fraction *repeat_items(const fraction *distinct, size_t distinct_count, size_t item_words,
                       size_t count);

void fractions_from_words(fraction *fractions, const void *words, size_t count, uint32_t word_bits);

/* A key as its creation takes it, and its `*size` in bytes. Each of the `count` ciphertexts has
 * `item_words` words, of which the last `kept_words` are kept. */
void *raw_key(size_t *size, const fraction *ciphertexts, size_t count, size_t item_words,
              size_t kept_words, uint32_t word_bits);

/* ---- Reports ---- */

/* Names the case in the reports that follow. */
void begin_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports a call that failed, or whose work did. */
bool expect_done(sable_status status);

/* Reports the words that differ by more than `tolerance`, in a batch of `count` items. */
void expect_close(const char *what, const fraction *actual, const fraction *expected, size_t count,
                  size_t item_words, fraction tolerance);

/* The same for doubles. */
void expect_near(const char *what, const double *actual, const double *expected, size_t count,
                 size_t item_words, double tolerance);

/* Fails the test if anything has been reported since the last call. */
void assert_no_faults(void);

/* ---- Buffers on the test's device. They are aligned as calls require, and no more. ---- */

typedef struct guarded {
  sable_buffer buffer;
  sable_buffer whole;
  size_t front_size;
  uint32_t word_bits;
  size_t word_count;
} guarded;

/* Filled with a pattern that no result has. */
guarded guarded_output(size_t word_count, uint32_t word_bits);
guarded guarded_selectors(size_t size);
guarded guarded_input(const fraction *fractions, size_t word_count, uint32_t word_bits);

/* Reports damage to the guard zones, frees the buffer, and gives its words. */
fraction *guarded_finish(guarded *zone, const char *what);

/* Finishes a buffer whose words the test cannot judge. */
void guarded_discard(guarded *zone, const char *what);

/* Finishes a buffer that must hold exactly these words. */
void guarded_expect(guarded *zone, const char *what, const fraction *expected, size_t item_words);

#endif
