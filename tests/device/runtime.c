/* Devices, streams, events and memory. */
#include <string.h>

#include "device/device.h"
#include "sable/cuda_memory.h"
#include "support/check.h"

enum { SIZE = (8 << 20) + 3 };

static void devices_are_found_by_their_names(void **state) {
  (void)state;
  sable_device *listed = NULL;
  sable_device *found = NULL;
  sable_device_kind kind = SABLE_DEVICE_CPU;
  bool has_cuda = false;
  const size_t count = sable_device_count();
  for (size_t i = 0; i < count; i++) {
    assert_ok(sable_device_at(&listed, i));
    assert_ok(sable_device_find(&found, sable_device_name(listed)));
    assert_ptr_equal(found, listed);
    assert_int_equal(sable_device_kind_of(listed) == SABLE_DEVICE_CPU, i == 0);
    assert_true(sable_device_kind_of(listed) >= kind);
    kind = sable_device_kind_of(listed);
    has_cuda |= kind == SABLE_DEVICE_CUDA;
    assert_true(strlen(sable_device_model(listed)) > 0);
  }
  assert_ok(sable_device_find(&found, "auto"));
  assert_string_equal(sable_device_name(found), has_cuda ? "cuda:0" : "cpu");
  assert_refused(sable_device_at(&listed, count), SABLE_ERROR_NO_DEVICE, "");
  assert_refused(sable_device_find(&found, "cuda:99"), SABLE_ERROR_NO_DEVICE, "");
  assert_refused(sable_device_find(&found, "opencl:99"), SABLE_ERROR_NO_DEVICE, "");
  assert_null(found);
  assert_refused(sable_device_find(&found, "cuda:x"), SABLE_ERROR_ARGUMENT, "cuda:N");
  assert_refused(sable_device_find(&found, "gpu"), SABLE_ERROR_ARGUMENT, "cuda:N");
}

static void an_event_orders_copies_on_two_streams(void **state) {
  (void)state;
  sable_device *device = sable_stream_device(test_stream);
  sable_stream *other = NULL;
  sable_event *start = NULL;
  sable_event *written = NULL;
  sable_buffer first;
  sable_buffer second;
  void *sent = NULL;
  void *received = NULL;
  double seconds = -1;
  assert_ok(sable_stream_create(device, &other));
  assert_ok(sable_event_create(device, &start));
  assert_ok(sable_event_create(device, &written));
  assert_ok(sable_pinned_alloc(device, &sent, SIZE));
  assert_ok(sable_pinned_alloc(device, &received, SIZE));
  assert_ok(sable_buffer_alloc(test_stream, &first, SIZE));
  assert_ok(sable_buffer_alloc(other, &second, SIZE));
  assert_refused(sable_event_wait(written), SABLE_ERROR_ARGUMENT, "not been recorded");

  test_random_fill(sent, SIZE);
  assert_ok(sable_event_record(test_stream, start));
  assert_ok(sable_buffer_write(test_stream, first, sent, SIZE));
  assert_ok(sable_event_record(test_stream, written));
  assert_ok(sable_stream_wait_event(other, written));
  assert_ok(sable_buffer_copy(other, second, first));
  assert_ok(sable_buffer_zero(other, sable_buffer_slice(second, 5, 7)));
  assert_ok(sable_buffer_read(other, received, SIZE, second));
  assert_ok(sable_device_wait(device));
  memset((char *)sent + 5, 0, 7);
  assert_true(memcmp(sent, received, SIZE) == 0);
  assert_ok(sable_event_elapsed(&seconds, start, written));
  assert_true(seconds > 0);

  sable_buffer_free(NULL, &first);
  sable_buffer_free(other, &second);
  assert_null(second.address);
  sable_pinned_free(device, sent);
  sable_pinned_free(device, received);
  sable_event_free(start);
  sable_event_free(written);
  sable_stream_free(other);
}

static void a_write_has_read_ordinary_memory_when_it_returns(void **state) {
  (void)state;
  static char bytes[SIZE];
  sable_buffer buffer;
  assert_ok(sable_buffer_alloc(test_stream, &buffer, SIZE));
  assert_ok(sable_buffer_zero(test_stream, buffer));
  memset(bytes, 1, SIZE);
  assert_ok(
      sable_buffer_write(test_stream, sable_buffer_slice(buffer, 3, SIZE - 3), bytes, SIZE - 3));
  memset(bytes, 2, SIZE);
  assert_ok(sable_buffer_read(test_stream, bytes, SIZE, buffer));
  assert_ok(sable_stream_wait(test_stream));
  assert_memory_equal(bytes, "\0\0\0\1", 4);
  assert_null(memchr(bytes, 2, SIZE));
  sable_buffer_free(test_stream, &buffer);
}

static void too_much_memory_is_an_error_and_the_stream_lives_on(void **state) {
  (void)state;
  sable_device *device = sable_stream_device(test_stream);
  size_t total = 0;
  size_t available = 0;
  bool fits = false;
  sable_buffer buffer;
  assert_ok(sable_device_memory(device, &total, &available));
  assert_in_range(available, SIZE, total);
  assert_ok(sable_device_fits(device, &fits, SIZE));
  assert_true(fits);
  assert_ok(sable_device_fits(device, &fits, total + 1));
  assert_false(fits);
  assert_refused(sable_buffer_alloc(test_stream, &buffer, (size_t)1 << 42), SABLE_ERROR_MEMORY,
                 "4398046511104 bytes");
  assert_null(buffer.address);
  assert_ok(sable_buffer_alloc(test_stream, &buffer, SIZE));
  assert_ok(sable_buffer_zero(test_stream, buffer));
  sable_buffer_free(test_stream, &buffer);
  assert_ok(sable_stream_wait(test_stream));
}

static void copies_stay_within_their_buffers(void **state) {
  (void)state;
  char bytes[17] = {0};
  sable_buffer buffer;
  assert_ok(sable_buffer_alloc(test_stream, &buffer, 16));
  assert_refused(sable_buffer_write(test_stream, buffer, bytes, 17), SABLE_ERROR_ARGUMENT,
                 "holds 16 bytes");
  assert_refused(sable_buffer_read(test_stream, bytes, 2, sable_buffer_slice(buffer, 15, 2)),
                 SABLE_ERROR_ARGUMENT, "holds 0 bytes");
  assert_refused(sable_buffer_copy(test_stream, sable_buffer_slice(buffer, 4, 8),
                                   sable_buffer_slice(buffer, 0, 8)),
                 SABLE_ERROR_ARGUMENT, "overlap");
  sable_buffer foreign = {NULL, bytes, sizeof bytes};
  assert_ok(sable_device_find(&foreign.device, "cpu:baseline"));
  assert_refused(sable_buffer_zero(test_stream, foreign), SABLE_ERROR_ARGUMENT, "cpu:baseline");
  sable_buffer_free(test_stream, &buffer);
}

static void live_buffers_never_share_memory(void **state) {
  (void)state;
  enum { LIVE = 12, UNIT = 100 << 10 };
  sable_buffer buffers[LIVE] = {0};
  sable_stream_set_budget(test_stream, 30 * UNIT);
  for (int turn = 0; turn < 500; turn++) {
    sable_buffer *fresh = &buffers[test_random() % LIVE];
    sable_buffer_free(test_stream, fresh);
    assert_ok(sable_buffer_alloc(test_stream, fresh, UNIT << test_random() % 6));
    for (const sable_buffer *other = buffers; other < buffers + LIVE; other++)
      assert_true(other == fresh || !sbl_buffers_overlap(*fresh, fresh->size, *other, other->size));
  }
  for (int i = 0; i < LIVE; i++)
    sable_buffer_free(test_stream, &buffers[i]);
  sable_stream_set_budget(test_stream, 0);
}

static void only_cuda_memory_is_borrowed(void **state) {
  (void)state;
  static char host[64];
  sable_device *device = sable_stream_device(test_stream);
  sable_buffer borrowed;
  assert_refused(sable_buffer_borrow_cuda(&borrowed, host, sizeof host), SABLE_ERROR_ARGUMENT,
                 "not in the memory of a GPU");
  assert_ok(sable_buffer_borrow_cuda(&borrowed, NULL, 0));
  assert_null(borrowed.device);
  if (sable_device_kind_of(device) != SABLE_DEVICE_CUDA)
    return;
  sable_buffer owned;
  assert_ok(sable_buffer_alloc(test_stream, &owned, SIZE));
  assert_ok(sable_stream_wait(test_stream));
  const sable_buffer inner = sable_buffer_slice(owned, 3, SIZE - 3);
  assert_ok(sable_buffer_borrow_cuda(&borrowed, inner.address, inner.size));
  assert_memory_equal(&borrowed, &inner, sizeof inner);
  assert_refused(sable_buffer_borrow_cuda(&borrowed, inner.address, SIZE_MAX), SABLE_ERROR_ARGUMENT,
                 "not in the memory of a GPU");
  assert_null(borrowed.address);
  sable_buffer_free(test_stream, &owned);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(devices_are_found_by_their_names),
      cmocka_unit_test(an_event_orders_copies_on_two_streams),
      cmocka_unit_test(a_write_has_read_ordinary_memory_when_it_returns),
      cmocka_unit_test(too_much_memory_is_an_error_and_the_stream_lives_on),
      cmocka_unit_test(live_buffers_never_share_memory),
      cmocka_unit_test(copies_stay_within_their_buffers),
      cmocka_unit_test(only_cuda_memory_is_borrowed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
