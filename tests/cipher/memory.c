#include "cipher/memory.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_SIZE = 64, MOST_GUARD = GUARD_SIZE + 16, GUARD_BYTE = 0xa5, PINNED_SLOTS = 2 };

/* Pinning takes milliseconds, so pinned memory is kept for the next case. */
static struct {
  void *address;
  size_t size;
  bool taken;
} pinned[PINNED_SLOTS];

static void free_pinned(void) {
  for (size_t i = 0; i < PINNED_SLOTS; i++)
    sable_pinned_free(sable_stream_device(test_stream), pinned[i].address);
}

static void *take_pinned(size_t size) {
  if (!pinned[0].address)
    (void)atexit(free_pinned);
  const size_t slot = pinned[0].taken;
  if (pinned[slot].size < size) {
    sable_device *device = sable_stream_device(test_stream);
    sable_pinned_free(device, pinned[slot].address);
    assert_ok(sable_pinned_alloc(device, &pinned[slot].address, size));
    pinned[slot].size = size;
  }
  pinned[slot].taken = true;
  return pinned[slot].address;
}

sable_buffer part_of(sable_buffer data, size_t offset, size_t size) {
  return sable_buffer_slice(data, offset, size);
}

size_t random_below(size_t bound) {
  return test_random() % bound;
}

void put_bytes(sable_buffer to, const void *from, size_t size) {
  if (to.device)
    assert_ok(sable_buffer_write(test_stream, to, from, size));
  else if (size)
    memcpy(to.address, from, size);
}

static void get_bytes(void *to, sable_buffer from, size_t size) {
  if (from.device) {
    assert_ok(sable_buffer_read(test_stream, to, size, from));
    assert_ok(sable_stream_wait(test_stream));
  } else if (size) {
    memcpy(to, from.address, size);
  }
}

bool holds_bytes(sable_buffer data, const void *expected, size_t size) {
  uint8_t *actual = test_malloc(size + 1);
  get_bytes(actual, data, size);
  size_t equal = 0;
  while (equal < size && actual[equal] == ((const uint8_t *)expected)[equal])
    equal++;
  if (equal < size)
    print_error("byte %zu of %zu is wrong\n", equal, size);
  test_free(actual);
  return equal == size;
}

static bool for_guards(const guarded *memory, bool fill) {
  uint8_t pattern[MOST_GUARD];
  memset(pattern, GUARD_BYTE, sizeof pattern);
  const size_t front = memory->whole.size - memory->data.size - GUARD_SIZE;
  const sable_buffer back = part_of(memory->whole, front + memory->data.size, GUARD_SIZE);
  if (!fill)
    return holds_bytes(memory->whole, pattern, front) && holds_bytes(back, pattern, GUARD_SIZE);
  put_bytes(memory->whole, pattern, front);
  put_bytes(back, pattern, GUARD_SIZE);
  return true;
}

guarded guarded_alloc(memory_kind kind, size_t size, size_t misalignment) {
  const size_t whole_size = GUARD_SIZE + misalignment + size + GUARD_SIZE;
  guarded memory = {.kind = kind};
  if (kind == ON_DEVICE)
    assert_ok(sable_buffer_alloc(test_stream, &memory.whole, whole_size));
  else
    memory.whole = (sable_buffer){
        NULL, kind == PINNED ? take_pinned(whole_size) : malloc(whole_size), whole_size};
  assert_non_null(memory.whole.address);
  memory.data = part_of(memory.whole, GUARD_SIZE + misalignment, size);
  (void)for_guards(&memory, true);
  return memory;
}

bool guarded_free(guarded *memory) {
  const bool intact = for_guards(memory, false);
  if (!intact)
    print_error("that is in a guard zone\n");
  if (memory->kind == ON_DEVICE)
    sable_buffer_free(test_stream, &memory->whole);
  else if (memory->kind == PINNED)
    pinned[memory->whole.address != pinned[0].address].taken = false;
  else
    free(memory->whole.address);
  return intact;
}
