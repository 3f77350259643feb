#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_SIZE = 16384, POISON = 0xa5, WORDS_SHOWN = 3, ITEMS_SHOWN = 16 };

static char case_name[256];
static size_t fault_count;

void *zeroed(size_t count, size_t item_size) {
  void *memory = calloc(count + 1, item_size);
  if (!memory)
    abort();
  return memory;
}

fraction *random_fractions(size_t count, uint32_t word_bits, uint32_t rounded_bits) {
  fraction *words = zeroed(count, sizeof *words);
  const fraction tie = unit(rounded_bits) / 2;
  for (size_t i = 0; i < count; i++) {
    const uint64_t choice = test_random();
    const fraction any = test_random();
    const fraction edges[] = {0,   unit(1), unit(1) - tie, unit(1) + tie, -tie, (any & -tie) | tie,
                              tie, unit(2)};
    const fraction nudge = ((choice >> 8) % 3 - 1) * unit(word_bits);
    words[i] = (choice % 32 < 8 ? edges[choice % 32] + nudge : any) & -unit(word_bits);
  }
  return words;
}

fraction *repeat_items(const fraction *distinct, size_t distinct_count, size_t item_words,
                       size_t count) {
  fraction *items = zeroed(count * item_words, sizeof *items);
  for (size_t i = 0; i < count; i++)
    memcpy(items + i * item_words, distinct + i % distinct_count * item_words,
           item_words * sizeof *items);
  return items;
}

static void store_words(void *words, const fraction *fractions, size_t count, uint32_t word_bits) {
  if (word_bits == 64)
    memcpy(words, fractions, count * sizeof *fractions);
  else
    for (size_t i = 0; i < count; i++)
      ((uint32_t *)words)[i] = (uint32_t)(fractions[i] >> 32);
}

void fractions_from_words(fraction *fractions, const void *words, size_t count,
                          uint32_t word_bits) {
  if (word_bits == 64)
    memcpy(fractions, words, count * sizeof *fractions);
  else
    for (size_t i = 0; i < count; i++)
      fractions[i] = (fraction)((const uint32_t *)words)[i] << 32;
}

void *raw_key(size_t *size, const fraction *ciphertexts, size_t count, size_t item_words,
              size_t kept_words, uint32_t word_bits) {
  const size_t kept_size = kept_words * word_bits / 8;
  char *words = zeroed(count, kept_size);
  for (size_t i = 0; i < count; i++)
    store_words(words + i * kept_size, ciphertexts + (i + 1) * item_words - kept_words, kept_words,
                word_bits);
  *size = count * kept_size;
  return words;
}

void begin_case(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(case_name, sizeof case_name, format, arguments);
  va_end(arguments);
}

static void begin_fault(const char *what) {
  fault_count++;
  print_error("FAULT in %s: %s\n", case_name, what);
}

bool expect_done(sable_status status) {
  if (status == SABLE_OK && sable_stream_wait(test_stream) == SABLE_OK)
    return true;
  begin_fault(sable_last_error());
  return false;
}

/* Where the wrong words of a batch lie. They are added in order. */
typedef struct wrong_words {
  const char *what;
  size_t item_words;
  size_t count;
  size_t lowest;
  size_t highest;
  size_t item_count;
  size_t last_item;
  size_t first_items[ITEMS_SHOWN];
} wrong_words;

/* Gives whether this word is one of the first few, whose values the caller then prints. */
static bool add_wrong_word(wrong_words *wrong, size_t index) {
  const size_t item = index / wrong->item_words;
  const size_t word = index % wrong->item_words;
  if (wrong->count == 0)
    begin_fault(wrong->what);
  if (wrong->count == 0 || item != wrong->last_item) {
    if (wrong->item_count < ITEMS_SHOWN)
      wrong->first_items[wrong->item_count] = item;
    wrong->item_count++;
    wrong->last_item = item;
  }
  if (wrong->count == 0 || word < wrong->lowest)
    wrong->lowest = word;
  if (word > wrong->highest)
    wrong->highest = word;
  if (++wrong->count > WORDS_SHOWN)
    return false;
  print_error("  item %zu word %zu: ", item, word);
  return true;
}

static void summarise(const wrong_words *wrong, size_t count, double worst, double tolerance) {
  if (wrong->count == 0)
    return;
  print_error(
      "  %zu wrong among words %zu..%zu of %zu; worst 2^%.1f, allowed 2^%.1f; in %zu of %zu "
      "items:",
      wrong->count, wrong->lowest, wrong->highest, wrong->item_words, log2(worst), log2(tolerance),
      wrong->item_count, count);
  for (size_t i = 0; i < wrong->item_count && i < ITEMS_SHOWN; i++)
    print_error(" %zu", wrong->first_items[i]);
  print_error(" (the last is %zu)\n", wrong->last_item);
}

void expect_close(const char *what, const fraction *actual, const fraction *expected, size_t count,
                  size_t item_words, fraction tolerance) {
  wrong_words wrong = {.what = what, .item_words = item_words};
  double worst = 0;
  for (size_t i = 0; i < count * item_words; i++) {
    const fraction difference = actual[i] - expected[i];
    const fraction distance = difference > unit(1) ? -difference : difference;
    if (distance <= tolerance)
      continue;
    worst = fmax(worst, ldexp((double)distance, -64));
    if (add_wrong_word(&wrong, i))
      print_error("%016jx, expected %016jx\n", (uintmax_t)actual[i], (uintmax_t)expected[i]);
  }
  summarise(&wrong, count, worst, ldexp((double)tolerance, -64));
}

void expect_near(const char *what, const double *actual, const double *expected, size_t count,
                 size_t item_words, double tolerance) {
  wrong_words wrong = {.what = what, .item_words = item_words};
  double worst = 0;
  for (size_t i = 0; i < count * item_words; i++) {
    const double distance = fabs(actual[i] - expected[i]);
    if (distance <= tolerance)
      continue;
    worst = fmax(worst, distance);
    if (add_wrong_word(&wrong, i))
      print_error("%.17g, expected %.17g\n", actual[i], expected[i]);
  }
  summarise(&wrong, count, worst, tolerance);
}

void assert_no_faults(void) {
  const size_t count = fault_count;
  fault_count = 0;
  assert_int_equal(count, 0);
}

static guarded guarded_create(const fraction *fractions, size_t word_count, uint32_t word_bits,
                              size_t alignment) {
  const size_t front = GUARD_SIZE + alignment;
  const size_t size = word_count * word_bits / 8;
  guarded zone = {.front_size = front, .word_bits = word_bits, .word_count = word_count};
  assert_ok(sable_buffer_alloc(test_stream, &zone.whole, front + size + GUARD_SIZE));
  zone.buffer = sable_buffer_slice(zone.whole, front, size);
  uint8_t *bytes = memset(zeroed(zone.whole.size, 1), POISON, zone.whole.size);
  if (fractions)
    store_words(bytes + front, fractions, word_count, word_bits);
  assert_ok(sable_buffer_write(test_stream, zone.whole, bytes, zone.whole.size));
  free(bytes);
  return zone;
}

guarded guarded_output(size_t word_count, uint32_t word_bits) {
  return guarded_create(NULL, word_count, word_bits, word_bits / 8);
}

guarded guarded_selectors(size_t size) {
  return guarded_create(NULL, size / 8, 64, 64);
}

guarded guarded_input(const fraction *fractions, size_t word_count, uint32_t word_bits) {
  return guarded_create(fractions, word_count, word_bits, word_bits / 8);
}

static size_t count_damage(const uint8_t *guard, size_t size) {
  size_t count = 0;
  for (size_t i = 0; i < size; i++)
    count += guard[i] != POISON;
  return count;
}

fraction *guarded_finish(guarded *zone, const char *what) {
  const size_t front = zone->front_size;
  uint8_t *bytes = zeroed(zone->whole.size, 1);
  assert_ok(sable_buffer_read(test_stream, bytes, zone->whole.size, zone->whole));
  assert_ok(sable_stream_wait(test_stream));
  const size_t before = count_damage(bytes, front);
  const size_t after = count_damage(bytes + front + zone->buffer.size, GUARD_SIZE);
  if (before + after > 0) {
    begin_fault(what);
    print_error("  %zu bytes were written before the buffer, and %zu after it\n", before, after);
  }
  fraction *fractions = zeroed(zone->word_count, sizeof *fractions);
  fractions_from_words(fractions, bytes + front, zone->word_count, zone->word_bits);
  free(bytes);
  sable_buffer_free(test_stream, &zone->whole);
  return fractions;
}

void guarded_discard(guarded *zone, const char *what) {
  free(guarded_finish(zone, what));
}

void guarded_expect(guarded *zone, const char *what, const fraction *expected, size_t item_words) {
  fraction *actual = guarded_finish(zone, what);
  expect_close(what, actual, expected, zone->word_count / item_words, item_words, 0);
  free(actual);
}
