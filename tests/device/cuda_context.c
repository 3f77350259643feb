/* Calls leave the thread's CUDA context as they found it. The driver itself is the witness. */
#include <dlfcn.h>
#include <string.h>

#include "sable/cipher.h"
#include "sable/cuda_memory.h"
#include "support/check.h"

enum { SIZE = 2 << 20 };

/* As in cuda.h, which a build without CUDA lacks. */
enum { ATTACH_GLOBAL = 1 };
static int (*get_context)(void **context);
static int (*push_context)(void *context);
static int (*pop_context)(void **context);
static int (*create_context)(void **context, unsigned flags, int gpu);
static int (*destroy_context)(void *context);
static int (*retain_primary_context)(void **context, int gpu);
static int (*allocate_managed)(void **address, size_t size, unsigned flags);

static void find(void *function, const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  assert_non_null(driver);
  void *address = dlsym(driver, name);
  assert_non_null(address);
  memcpy(function, &address, sizeof address);
}

static int load_driver(void **state) {
  (void)state;
  find(&get_context, "cuCtxGetCurrent");
  find(&push_context, "cuCtxPushCurrent_v2");
  find(&pop_context, "cuCtxPopCurrent_v2");
  find(&create_context, "cuCtxCreate_v2");
  find(&destroy_context, "cuCtxDestroy_v2");
  find(&retain_primary_context, "cuDevicePrimaryCtxRetain");
  find(&allocate_managed, "cuMemAllocManaged");
  return 0;
}

static void *current_context(void) {
  void *context = NULL;
  assert_int_equal(get_context(&context), 0);
  return context;
}

#define assert_kept(call, context) (assert_ok(call), assert_ptr_equal(current_context(), context))

/* The stream made here and `test_stream` share an event and memory, whatever was current. */
static void use_memory_under(const void *context) {
  sable_device *device = sable_stream_device(test_stream);
  sable_stream *stream = NULL;
  sable_event *event = NULL;
  sable_buffer buffer;
  sable_buffer other;
  size_t total = 0;
  size_t available = 0;
  char byte = 1;
  assert_kept(sable_device_memory(device, &total, &available), context);
  assert_kept(sable_stream_create(device, &stream), context);
  assert_kept(sable_event_create(device, &event), context);
  assert_kept(sable_buffer_alloc(stream, &buffer, SIZE), context);
  assert_kept(sable_buffer_zero(stream, buffer), context);
  assert_kept(sable_event_record(stream, event), context);
  assert_kept(sable_stream_wait_event(test_stream, event), context);
  assert_kept(sable_buffer_read(test_stream, &byte, 1, buffer), context);
  assert_kept(sable_device_wait(device), context);
  assert_int_equal(byte, 0);
  assert_kept(sable_buffer_borrow_cuda(&other, buffer.address, SIZE), context);
  assert_refused(sable_buffer_borrow_cuda(&other, &byte, 1), SABLE_ERROR_ARGUMENT, "");
  assert_refused(sable_buffer_alloc(stream, &other, (size_t)1 << 42), SABLE_ERROR_MEMORY, "");
  sable_buffer_free(stream, &buffer);
  sable_event_free(event);
  sable_stream_free(stream);
  assert_ptr_equal(current_context(), context);
}

static void run_kernels_under(const void *context) {
  static const uint8_t zeros[16];
  static uint8_t expected[SIZE];
  static uint8_t actual[SIZE];
  const sable_buffer on_cpu = sable_host_buffer(expected, SIZE);
  const sable_buffer on_gpu = sable_host_buffer(actual, SIZE);
  sable_stream *cpu = NULL;
  sable_cipher *cipher = NULL;
  test_random_fill(expected, SIZE);
  memcpy(actual, expected, SIZE);
  assert_ok(sable_stream_open(&cpu, "cpu"));
  assert_ok(sable_cipher_create(&cipher, "aes-128-ctr", zeros, 16, NULL));
  assert_ok(sable_cipher_encrypt(cpu, cipher, on_cpu, NULL, on_cpu, zeros, 16));
  assert_kept(sable_cipher_encrypt(test_stream, cipher, on_gpu, NULL, on_gpu, zeros, 16), context);
  assert_true(memcmp(actual, expected, SIZE) == 0);
  sable_cipher_free(cipher);
  sable_stream_free(cpu);
  assert_ptr_equal(current_context(), context);
}

static void work_under(const void *context) {
  assert_ptr_equal(current_context(), context);
  use_memory_under(context);
  run_kernels_under(context);
}

static void a_thread_without_a_context_is_left_without(void **state) {
  (void)state;
  work_under(NULL);
}

static void a_thread_keeps_its_stack_of_contexts(void **state) {
  (void)state;
  void *primary = NULL;
  void *own = NULL;
  void *popped = NULL;
  assert_int_equal(retain_primary_context(&primary, 0), 0);
  assert_int_equal(push_context(primary), 0);
  assert_int_equal(create_context(&own, 0, 0), 0);
  work_under(own);
  assert_int_equal(pop_context(&popped), 0);
  assert_int_equal(destroy_context(own), 0);
  work_under(primary);
  assert_int_equal(pop_context(&popped), 0);
  work_under(NULL);
}

static void managed_memory_is_borrowed_without_a_context_and_pinned_is_not(void **state) {
  (void)state;
  sable_device *device = sable_stream_device(test_stream);
  void *primary = NULL;
  void *managed = NULL;
  void *pinned = NULL;
  sable_buffer borrowed;
  assert_int_equal(retain_primary_context(&primary, 0), 0);
  assert_int_equal(push_context(primary), 0);
  assert_int_equal(allocate_managed(&managed, SIZE, ATTACH_GLOBAL), 0);
  assert_int_equal(pop_context(&primary), 0);
  assert_kept(sable_buffer_borrow_cuda(&borrowed, managed, SIZE), NULL);
  assert_ptr_equal(borrowed.device, device);
  assert_kept(sable_pinned_alloc(device, &pinned, SIZE), NULL);
  assert_refused(sable_buffer_borrow_cuda(&borrowed, pinned, SIZE), SABLE_ERROR_ARGUMENT, "");
  sable_pinned_free(device, pinned);
  assert_null(current_context());
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_thread_without_a_context_is_left_without),
      cmocka_unit_test(a_thread_keeps_its_stack_of_contexts),
      cmocka_unit_test(managed_memory_is_borrowed_without_a_context_and_pinned_is_not),
  };
  return cmocka_run_group_tests(tests, load_driver, NULL);
}
