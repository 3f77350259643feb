#include "support/buffers.h"

sable_buffer allocated(size_t size) {
  sable_buffer buffer;
  assert_ok(sable_buffer_alloc(test_stream, &buffer, size));
  return buffer;
}

sable_buffer random_buffer(size_t size) {
  void *words = test_malloc(size);
  test_random_fill(words, size);
  const sable_buffer buffer = allocated(size);
  assert_ok(sable_buffer_write(test_stream, buffer, words, size));
  test_free(words);
  return buffer;
}
