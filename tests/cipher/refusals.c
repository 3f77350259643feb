/* Bad arguments and bad data get a clear error, and do no harm. */
#include <string.h>

#include "cipher/cipher.h"
#include "cipher/sample.h"

#define assert_bad_argument(call, words) assert_refused(call, SABLE_ERROR_ARGUMENT, words)
#define assert_bad_data(call, words) assert_refused(call, SABLE_ERROR_DATA, words)

static const uint8_t key[80] = {1, 2, 3};
static const uint8_t iv[64] = {4, 5, 6};
static uint8_t bytes[128];
static sable_cipher *cipher;

static sable_buffer first(size_t size) {
  return sable_host_buffer(bytes, size);
}

static void use(const char *name, sable_cipher_options options) {
  const sable_cipher_info *info = NULL;
  assert_ok(sable_cipher_find(&info, name));
  options.struct_size = sizeof options;
  sable_cipher_free(cipher);
  assert_ok(sable_cipher_create(&cipher, name, key, info->key_size, &options));
}

static void keys_and_ivs_have_their_sizes(void **state) {
  (void)state;
  assert_int_equal(sable_cipher_count(), 33);
  assert_null(sable_cipher_at(33));
  for (size_t i = 0; i < sable_cipher_count(); i++) {
    const sable_cipher_info *info = sable_cipher_at(i);
    sable_cipher *none = NULL;
    assert_int_equal(info->legacy, info->block_size == 8);
    assert_bad_argument(sable_cipher_create(&none, info->name, key, info->min_key_size - 1, NULL),
                        "takes a key of");
    assert_bad_argument(sable_cipher_create(&none, info->name, key, info->max_key_size + 1, NULL),
                        "takes a key of");
    assert_null(none);
    use(info->name, (sable_cipher_options){0});
    const size_t wrong_size = info->mode == SABLE_MODE_GCM ? 0 : info->iv_size + 1;
    assert_bad_argument(sable_cipher_start(cipher, SABLE_ENCRYPT, iv, wrong_size), "IV");
  }
}

static void names_and_options_are_checked(void **state) {
  (void)state;
  sable_cipher *none = NULL;
  sable_cipher_options options = {.struct_size = sizeof options, .sector_size = 512};
  assert_bad_argument(sable_cipher_create(&none, "aes-192-xts", key, 48, NULL), "is no cipher");
  assert_bad_argument(sable_cipher_create(&none, "des-ecb", NULL, 8, NULL), "NULL");
  assert_bad_argument(sable_cipher_create(&none, "des-ecb", key, 8, &options), "only XTS");
  options.sector_size = 15;
  assert_bad_argument(sable_cipher_create(&none, "aes-128-xts", key, 32, &options), "16 bytes");
  options.sector_size = SABLE_CIPHER_MAX_SECTOR_SIZE + 1;
  assert_bad_argument(sable_cipher_create(&none, "aes-128-xts", key, 32, &options), "16 MiB");
  options.aes_variant = (sable_aes_variant)AES_VARIANT_COUNT;
  assert_bad_argument(sable_cipher_create(&none, "aes-128-xts", key, 32, &options), "variant");
  use("AES-128-CTR", (sable_cipher_options){0});
  assert_bad_argument(sable_cipher_start(cipher, 0, iv, 16), "direction");
  assert_bad_argument(sable_cipher_start(cipher, SABLE_ENCRYPT, NULL, 16), "NULL");
}

static void a_refused_piece_changes_nothing(void **state) {
  (void)state;
  uint8_t expected[48];
  use("aes-128-cbc", (sable_cipher_options){0});
  const sable_buffer in = sable_host_buffer(key, 40);
  assert_bad_argument(sable_cipher_update(test_stream, cipher, first(48), NULL, in), "start");
  assert_bad_argument(sable_cipher_encrypt(test_stream, cipher, first(47), NULL, in, iv, 16),
                      "48 are needed");
  assert_ok(
      sable_cipher_encrypt(test_stream, cipher, sable_host_buffer(expected, 48), NULL, in, iv, 16));

  assert_ok(sable_cipher_start(cipher, SABLE_ENCRYPT, iv, 16));
  assert_bad_argument(sable_cipher_update(test_stream, cipher, first(31), NULL, in), "the output");
  assert_bad_argument(
      sable_cipher_update(test_stream, cipher, first(48), NULL, sable_host_buffer(NULL, 1)),
      "the input");
  assert_bad_argument(sable_cipher_set_position(cipher, &(sable_cipher_position){.offset = 1}),
                      "offset");
  assert_ok(sable_cipher_update(test_stream, cipher, first(32), NULL, in));
  assert_bad_argument(sable_cipher_finish(test_stream, cipher, first(15), NULL), "the output");
  assert_ok(sable_cipher_finish(test_stream, cipher, sable_host_buffer(bytes + 32, 16), NULL));
  assert_memory_equal(bytes, expected, sizeof expected);
  assert_bad_argument(sable_cipher_finish(test_stream, cipher, first(16), NULL), "start");
}

static void the_cpu_cannot_reach_a_gpus_memory(void **state) {
  (void)state;
  if (test_on_cpu())
    skip();
  sable_stream *cpu = NULL;
  guarded memory = guarded_alloc(ON_DEVICE, 16, 0);
  assert_ok(sable_stream_open(&cpu, "cpu"));
  use("aes-128-ctr", (sable_cipher_options){0});
  assert_bad_argument(sable_cipher_encrypt(cpu, cipher, memory.data, NULL, first(16), iv, 16),
                      "the stream is on cpu");
  sable_stream_free(cpu);
  assert_true(guarded_free(&memory));
}

static void blocks_must_be_whole(void **state) {
  (void)state;
  use("aes-128-ecb", (sable_cipher_options){0});
  assert_bad_data(sable_cipher_decrypt(test_stream, cipher, first(32), NULL, first(31), NULL, 0),
                  "cut short");
  assert_bad_data(sable_cipher_decrypt(test_stream, cipher, first(32), NULL, first(0), NULL, 0),
                  "empty");
  sable_cipher_set_padding(cipher, false);
  assert_bad_data(sable_cipher_encrypt(test_stream, cipher, first(32), NULL, first(31), NULL, 0),
                  "needs padding");
  assert_ok(sable_cipher_start(cipher, SABLE_DECRYPT, NULL, 0));
  assert_ok(sable_cipher_update(test_stream, cipher, first(16), NULL, first(17)));
  assert_bad_data(sable_cipher_finish(test_stream, cipher, first(16), NULL), "cut short");
}

/* The block is `count` throughout, but for the byte at `spoiled`, if there is one. */
static void check_padding(size_t block_size, size_t count, size_t spoiled) {
  memset(bytes, (int)count, block_size);
  bytes[spoiled] ^= 0x80;
  const sable_buffer block = first(block_size);
  size_t size = 99;
  sable_cipher_set_padding(cipher, false);
  assert_ok(sable_cipher_encrypt(test_stream, cipher, block, NULL, block, NULL, 0));
  sable_cipher_set_padding(cipher, true);
  const sable_status status =
      sable_cipher_decrypt(test_stream, cipher, block, &size, block, NULL, 0);
  const bool valid =
      count >= 1 && count <= block_size && (spoiled == block_size || spoiled + count < block_size);
  assert_refused(status, valid ? SABLE_OK : SABLE_ERROR_DATA, valid ? "" : "bad padding");
  assert_int_equal(size, valid ? block_size - count : 0);
}

static void every_byte_of_padding_counts(void **state) {
  (void)state;
  for (size_t block_size = 8; block_size <= 16; block_size += 8) {
    use(block_size == 8 ? "idea-ecb" : "aes-128-ecb", (sable_cipher_options){0});
    for (size_t count = 0; count <= block_size + 1; count++)
      for (size_t spoiled = 0; spoiled <= block_size; spoiled++)
        check_padding(block_size, count, spoiled);
  }
}

static void xts_has_its_limits(void **state) {
  (void)state;
  use("aes-128-xts", (sable_cipher_options){0});
  const sable_buffer too_long = first(SABLE_CIPHER_MAX_SECTOR_SIZE + 1);
  assert_bad_data(sable_cipher_encrypt(test_stream, cipher, first(15), NULL, first(15), iv, 16),
                  "at least 16");
  assert_bad_data(sable_cipher_encrypt(test_stream, cipher, too_long, NULL, too_long, iv, 16),
                  "set a sector size");
  use("aes-128-xts", (sable_cipher_options){.sector_size = 32});
  assert_ok(sable_cipher_start(cipher, SABLE_ENCRYPT, iv, 16));
  assert_bad_data(sable_cipher_update(test_stream, cipher, first(47), NULL, first(47)), "has 15");
  assert_ok(sable_cipher_update(test_stream, cipher, first(48), NULL, first(48)));
  assert_bad_argument(sable_cipher_update(test_stream, cipher, first(32), NULL, first(32)),
                      "short sector");
  assert_ok(sable_cipher_finish(test_stream, cipher, first(0), NULL));

  sable_cipher_free(cipher);
  assert_ok(sable_cipher_create(&cipher, "aes-128-xts", key + 16, 32, NULL));
  assert_refused(sable_cipher_start(cipher, SABLE_ENCRYPT, iv, 16), SABLE_ERROR_INSECURE, "halves");
  assert_ok(sable_cipher_decrypt(test_stream, cipher, first(32), NULL, first(32), iv, 16));
}

static void gcm_keeps_its_order_and_limits(void **state) {
  (void)state;
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  use("aes-128-ctr", (sable_cipher_options){0});
  assert_bad_argument(sable_cipher_add_aad(cipher, key, 1), "only GCM");
  use("aes-128-gcm", (sable_cipher_options){0});
  assert_bad_argument(sable_cipher_encrypt(test_stream, cipher, first(1), NULL, first(1), iv, 12),
                      "sable_cipher_seal");
  assert_ok(sable_cipher_start(cipher, SABLE_ENCRYPT, iv, 12));
  assert_bad_data(sable_cipher_add_aad(cipher, key, (size_t)1 << 61), "2^61");
  assert_ok(sable_cipher_update(test_stream, cipher, first(1), NULL, first(1)));
  assert_bad_argument(sable_cipher_add_aad(cipher, key, 1), "before");
  assert_bad_argument(sable_cipher_finish(test_stream, cipher, first(0), NULL), "make_tag");
  assert_bad_argument(sable_cipher_check_tag(cipher, key, 16), "makes a tag");
  assert_bad_argument(sable_cipher_make_tag(cipher, tag, 11), "not 11");

  cipher->message.text_size = ((uint64_t)1 << 36) - 33;
  assert_bad_data(sable_cipher_update(test_stream, cipher, first(2), NULL, first(2)), "64 GiB");
  assert_ok(sable_cipher_update(test_stream, cipher, first(1), NULL, first(1)));

  assert_ok(sable_cipher_make_tag(cipher, tag, sizeof tag));
  assert_bad_argument(sable_cipher_update(test_stream, cipher, first(1), NULL, first(1)), "new IV");
  assert_bad_argument(sable_cipher_make_tag(cipher, tag, sizeof tag), "new IV");
}

static void check_forgery(const cipher_sample *sample, memory_kind kind) {
  const size_t size = sample->ciphertext_size;
  guarded in = guarded_alloc(kind, size, 0);
  guarded out = guarded_alloc(kind, size, 0);
  put_bytes(in.data, sample->ciphertext, size);
  put_bytes(out.data, sample->ciphertext, size);
  sable_cipher *opener = create_cipher(sample);
  for (int in_place = 0; in_place < 2; in_place++) {
    const sable_buffer target = in_place ? in.data : out.data;
    assert_refused(sable_cipher_open(test_stream, opener, target, in.data, sample->tag, 16,
                                     sample->iv, 12, sample->aad, sample->aad_size),
                   SABLE_ERROR_KEY, "wrong tag");
    assert_true(holds_bytes(target, sample->ciphertext, size));
  }
  sable_cipher_free(opener);
  assert_true(guarded_free(&out));
  assert_true(guarded_free(&in));
}

static void a_wrong_tag_releases_nothing(void **state) {
  (void)state;
  cipher_sample sample = random_sample("aes-256-gcm", 1003);
  sample.aad_size = 21;
  sample.options.staging_size = 400;
  consult_oracles(&sample);
  uint8_t *const targets[] = {sample.tag,
                              sample.tag + 15,
                              sample.iv,
                              sample.aad + 20,
                              sample.ciphertext,
                              sample.ciphertext + 500,
                              sample.ciphertext + 1002};
  for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
    *targets[i] ^= 1;
    for (unsigned kind = 0; kind < MEMORY_KIND_COUNT; kind++)
      check_forgery(&sample, kind);
    *targets[i] ^= 1;
  }
  assert_true(sample_passes(&sample, (trial_plan){0}));
  free_sample(&sample);
}

static sable_status try_batch(size_t size, sable_buffer ivs, const size_t *sizes, size_t count) {
  return sable_cipher_batch(test_stream, cipher, first(size), SABLE_ENCRYPT, first(size), ivs,
                            sizes, count);
}

static void batches_must_add_up(void **state) {
  (void)state;
  const sable_buffer ivs = sable_host_buffer(iv, 32);
  use("aes-128-ctr", (sable_cipher_options){0});
  assert_bad_argument(try_batch(32, ivs, NULL, 2), "takes CBC");
  use("aes-128-cbc", (sable_cipher_options){0});
  assert_bad_argument(try_batch(33, ivs, NULL, 2), "one size");
  assert_bad_argument(try_batch(32, ivs, NULL, 0), "one size");
  assert_bad_argument(try_batch(32, ivs, (size_t[]){16, 32}, 2), "those sizes");
  assert_bad_argument(try_batch(16, ivs, (size_t[]){SIZE_MAX - 15, 32}, 2), "those sizes");
  assert_bad_data(try_batch(48, ivs, NULL, 2), "whole blocks");
  assert_bad_data(try_batch(32, ivs, (size_t[]){8, 24}, 2), "whole blocks");
  assert_bad_argument(try_batch(48, ivs, NULL, 3), "IVs");
  assert_bad_argument(try_batch(32, first(32), NULL, 2), "overlaps");
  assert_ok(try_batch(0, ivs, NULL, 0));
  assert_ok(try_batch(0, ivs, NULL, 2));
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keys_and_ivs_have_their_sizes),
      cmocka_unit_test(names_and_options_are_checked),
      cmocka_unit_test(a_refused_piece_changes_nothing),
      cmocka_unit_test(the_cpu_cannot_reach_a_gpus_memory),
      cmocka_unit_test(blocks_must_be_whole),
      cmocka_unit_test(every_byte_of_padding_counts),
      cmocka_unit_test(xts_has_its_limits),
      cmocka_unit_test(gcm_keeps_its_order_and_limits),
      cmocka_unit_test(a_wrong_tag_releases_nothing),
      cmocka_unit_test(batches_must_add_up),
  };
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  sable_cipher_free(cipher);
  return failed;
}
