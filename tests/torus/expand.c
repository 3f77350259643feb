/* Masks from a seed, against libcrypto. */
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "harness.h"
#include "operations.h"
#include "torus/torus.h"

static const sbl_expand_job jobs[] = {
    {.mask_words = 1, .body_words = 1, .count = 1},
    {.mask_words = 2, .body_words = 1, .count = 3, .first = 1},
    {.mask_words = 3, .body_words = 1, .count = 70001, .first = 250},
    {.mask_words = 805, .body_words = 1, .count = 33, .first = UINT32_MAX - 7},
    {.mask_words = 920, .body_words = 1, .count = 5, .first = UINT64_MAX - 4},
    {.mask_words = 2048, .body_words = 1, .count = 131, .first = 0x0123456789abcdef},
    {.mask_words = 768, .body_words = 256, .count = 7, .first = 65530},
    {.mask_words = 2048, .body_words = 2048, .count = 9},
    {.mask_words = 4 * 65536, .body_words = 65536, .count = 2, .first = 3},
};

static void check_expansion(sbl_expand_job job) {
  begin_case("%zu items of %u + %u words, %u bits, from mask %#jx", job.count, job.mask_words,
             job.body_words, job.word_bits, (uintmax_t)job.first);
  const size_t item_words = job.mask_words + job.body_words;
  test_random_fill(&job.seed, sizeof job.seed);
  fraction *bodies = random_fractions(job.count * job.body_words, job.word_bits, 8);
  fraction *expected = zeroed(job.count * item_words, sizeof *expected);
  for (size_t i = 0; i < job.count; i++) {
    fraction *item = expected + i * item_words;
    reference_mask(item, job.mask_words, job.word_bits, &job.seed, job.first + i);
    memcpy(item + job.mask_words, bodies + i * job.body_words, job.body_words * sizeof *item);
  }

  guarded in = guarded_input(bodies, job.count * job.body_words, job.word_bits);
  guarded out = guarded_output(job.count * item_words, job.word_bits);
  job.out = out.buffer.address;
  job.bodies = in.buffer.address;
  const sable_lwe_shape shape = {job.word_bits, job.mask_words};
  expect_done(job.body_words == 1 ? sable_lwe_expand(test_stream, out.buffer, in.buffer, &job.seed,
                                                     job.first, shape, job.count)
                                  : test_stream->device->torus->expand(test_stream, &job));
  guarded_expect(&out, "out", expected, item_words);
  guarded_expect(&in, "bodies", bodies, job.body_words);
  free(expected);
  free(bodies);
}

static void masks_are_the_aes_keystream(void **state) {
  (void)state;
  for (size_t i = 0; i < SBL_COUNT_OF(jobs); i++) {
    sbl_expand_job job = jobs[i];
    for (job.word_bits = 32; job.word_bits <= 64; job.word_bits *= 2)
      check_expansion(job);
  }
  assert_no_faults();
}

int run_expand_tests(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(masks_are_the_aes_keystream)};
  return cmocka_run_group_tests_name("expand", tests, NULL, NULL);
}
