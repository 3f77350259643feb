/* The named set keeps its precision, over twenty rounds where a GPU makes them quick, and fits a
 * modest GPU. */
#include "base/size.h"
#include "device/backend.h"
#include "rig.h"

/* ---- Counts this process's buffers, so that others on the GPU do not matter ---- */

enum { MOST_BUFFERS = 4096 };

static const sbl_runtime *real_runtime;
static sable_buffer buffers[MOST_BUFFERS];
static size_t held_bytes;
static size_t peak_bytes;

static sable_buffer *buffer_at(const void *address) {
  for (sable_buffer *buffer = buffers; buffer < buffers + MOST_BUFFERS; buffer++)
    if (buffer->address == address)
      return buffer;
  return NULL;
}

static sable_status counted_alloc(sable_stream *stream, void **address, size_t size) {
  assert_ok(real_runtime->alloc(stream, address, size));
  sable_buffer *unused = buffer_at(NULL);
  assert_non_null(unused);
  *unused = (sable_buffer){stream->device, *address, size};
  held_bytes += size;
  peak_bytes = sbl_size_max(peak_bytes, held_bytes);
  return SABLE_OK;
}

static void counted_free(sable_device *device, sable_stream *stream, void *address) {
  sable_buffer *buffer = buffer_at(address);
  assert_non_null(buffer);
  held_bytes -= buffer->size;
  *buffer = (sable_buffer){0};
  real_runtime->free(device, stream, address);
}

static void count_buffers(sable_device *device) {
  static sbl_runtime counted;
  real_runtime = device->runtime;
  counted = *real_runtime;
  counted.alloc = counted_alloc;
  counted.free = counted_free;
  device->runtime = &counted;
}

/* The driver and the pool's gaps take memory too. */
static void check_peak(void) {
  const double limit = 12e9;
  const double overhead = 2e9;
  print_message("at most %.2f GB in buffers\n", (double)peak_bytes / 1e9);
  assert_true(peak_bytes > evaluator_info().size);
  assert_true((double)peak_bytes + overhead < limit);
}

/* ---- Tests ---- */

static bool on_gpu(void) {
  return sable_device_kind_of(sable_stream_device(test_stream)) != SABLE_DEVICE_CPU;
}

static void the_named_set_keeps_its_precision_within_12_gb(void **state) {
  (void)state;
  open_keys((sable_ckks_bootstrap_needs){0}, 0, (sable_rlwe_key_options){0});
  open_evaluator((sable_ckks_evaluator_options){0});
  assert_int_equal(evaluator_info().top_level, SABLE_CKKS_BOOTSTRAP_ENTRY_LEVEL + 13);
  assert_true(evaluator_info().log2_failure < -138);
  check_full_slots();
  if (on_gpu()) {
    check_rounds(20);
    check_peak();
  }
}

static void sparse_slots_keep_it_too(void **state) {
  (void)state;
  enum { SLOTS = 256 };
  double complex values[SLOTS];
  random_slots(values, SLOTS);
  open_keys((sable_ckks_bootstrap_needs){0}, SLOTS, (sable_rlwe_key_options){0});
  open_evaluator((sable_ckks_evaluator_options){.slot_count = SLOTS});
  const sable_vectors *in =
      encrypt_values(values, SLOTS, (sable_ckks_encoding){.slot_count = SLOTS});
  const precision bits =
      precision_of(APPLY(sable_ckks_evaluator_bootstrap, evaluator, in), values, SLOTS);
  print_message("%.1f bits on average, %.1f in the worst slot\n", bits.average_bits,
                bits.worst_bits);
  assert_true(bits.average_bits >= 21 && bits.worst_bits >= 19);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  if (on_gpu())
    count_buffers(sable_stream_device(test_stream));
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_named_set_keeps_its_precision_within_12_gb),
      cmocka_unit_test(sparse_slots_keep_it_too)};
  return cmocka_run_group_tests(tests, NULL, close_all);
}
