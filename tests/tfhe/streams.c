/* A GPU's low-latency kernels wait for each other, and must finish whatever runs beside them. */
#include "base/size.h"
#include "support/tfhe_fixture.h"

enum { ROUND_COUNT = 20 };

static void lookups_on_many_streams_share_the_gpu(void **state) {
  (void)state;
  static const size_t counts[] = {1, 2, 9, 24, 40, 132, 300, 1100};
  enum { STREAM_COUNT = SBL_COUNT_OF(counts) };
  static const int32_t successor[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0};
  const sable_tfhe_params params = named_params("default");
  const key_pair pair = key_pair_generate(&params);
  sable_stream *streams[STREAM_COUNT];
  sable_tfhe_blocks *blocks[STREAM_COUNT];
  uint32_t *values[STREAM_COUNT];
  for (size_t i = 0; i < STREAM_COUNT; i++) {
    values[i] = random_values(counts[i], 16);
    assert_ok(sable_stream_create(sable_stream_device(test_stream), &streams[i]));
    assert_ok(sable_tfhe_blocks_encrypt(streams[i], &blocks[i], pair.secret, values[i], counts[i]));
  }
  for (int round = 0; round < ROUND_COUNT; round++)
    for (size_t i = 0; i < STREAM_COUNT; i++) {
      sable_tfhe_blocks *before = blocks[i];
      assert_ok(sable_tfhe_blocks_lookup(streams[i], &blocks[i], pair.server, before, successor, 1,
                                         NULL));
      sable_tfhe_blocks_free(before);
    }
  for (size_t i = 0; i < STREAM_COUNT; i++) {
    sable_stream_free(streams[i]);
    for (size_t j = 0; j < counts[i]; j++)
      values[i][j] = (values[i][j] + ROUND_COUNT) % 16;
    expect_values(blocks[i], pair.secret, values[i], counts[i]);
    test_free(values[i]);
  }
  key_pair_free(pair);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(lookups_on_many_streams_share_the_gpu)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
