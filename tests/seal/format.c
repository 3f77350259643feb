/* The parser, on good, bad and hostile files. */
#include <string.h>

#include "base/memory.h"
#include "client.h"

enum { N = 1024, T = 12289 };
enum { PARAMS, PLAINTEXT, CIPHERTEXT, PUBLIC_KEY, RELIN_KEYS, GALOIS_KEYS, KIND_COUNT };

/* Where a ciphertext's fields lie. */
enum { FORM = 48, PARTS = 49, LIMBS = 65, SCALE = 73, ARRAY = 89, COUNT = 105, WORDS = 113 };

static client owner;
static file objects[KIND_COUNT];
static const uint64_t zeros[3 * 3 * N];

static int make_objects(void **state) {
  (void)state;
  owner = client_create(N, (int[]){30, 30, 30, 0}, T);
  objects[PARAMS] = file_compress(&owner.params_file, SABLE_SEAL_UNCOMPRESSED);
  objects[PLAINTEXT] = file_of_plaintext(NULL, (uint64_t[]){1, T - 1}, 2, 1);
  objects[CIPHERTEXT] =
      file_of_ciphertext(owner.params, (sbl_seal_shape){1, 2, 1}, false, owner.secret,
                         &(sbl_seal_seed){.generator = SBL_SEAL_BLAKE2XB});
  objects[PUBLIC_KEY] = client_public_key(&owner, 0);
  objects[RELIN_KEYS] = client_relin_keys(&owner, 0);
  objects[GALOIS_KEYS] = client_galois_keys(&owner, (int[]){1, 0}, 2, SBL_SEAL_SHAKE256);
  return 0;
}

static int free_objects(void **state) {
  (void)state;
  for (int kind = 0; kind < KIND_COUNT; kind++)
    file_free(objects[kind]);
  client_free(&owner);
  return 0;
}

/* From memory of just that size, so that a sanitizer sees a read past it. */
static sable_status load(int kind, size_t *used, const void *from, size_t size) {
  void *bytes = memcpy(sbl_alloc(size, 1), from, size);
  const sable_seal_context *context = owner.context;
  sable_seal_context *params = NULL;
  sable_seal_plaintext *plain = NULL;
  sable_seal_ciphertext *cipher = NULL;
  sable_seal_public_key *key = NULL;
  sable_seal_relin_keys *relin = NULL;
  sable_seal_galois_keys *galois = NULL;
  sable_status status = SABLE_OK;
  if (kind == PARAMS)
    status = sable_seal_context_load(&params, used, bytes, size, &insecure);
  else if (kind == PLAINTEXT)
    status = sable_seal_plaintext_load(test_stream, &plain, used, context, bytes, size);
  else if (kind == CIPHERTEXT)
    status = sable_seal_ciphertext_load(test_stream, &cipher, used, context, bytes, size);
  else if (kind == PUBLIC_KEY)
    status = sable_seal_public_key_load(&key, used, context, bytes, size);
  else if (kind == RELIN_KEYS)
    status = sable_seal_relin_keys_load(&relin, used, context, bytes, size);
  else
    status = sable_seal_galois_keys_load(&galois, used, context, bytes, size);
  assert_true((status == SABLE_OK) == (params || plain || cipher || key || relin || galois));
  sable_seal_context_free(params);
  sable_seal_plaintext_free(plain);
  sable_seal_ciphertext_free(cipher);
  sable_seal_public_key_free(key);
  sable_seal_relin_keys_free(relin);
  sable_seal_galois_keys_free(galois);
  sbl_free(bytes);
  return status;
}

static sable_status load_file(int kind, file object) {
  const sable_status status = load(kind, NULL, object.bytes, object.size);
  file_free(object);
  return status;
}

static sable_status load_changed(int kind, size_t offset, uint64_t value, size_t size) {
  const file object = file_compress(&objects[kind], SABLE_SEAL_UNCOMPRESSED);
  memcpy(object.bytes + offset, &value, size);
  return load_file(kind, object);
}

/* The id and the sums are those that SEAL 4.3 gives. Modulo the first prime, one word in 17 is
 * drawn again. */
static void ids_and_seeds_are_seals(void **state) {
  (void)state;
  const uint64_t primes[] = {1085102592571174913, 1099511678977, 576460752303439873};
  const uint64_t id[] = {0x9e0f5ffe3a0f7d0b, 0x7da4e23f508c9c96, 0x3db02a182092d531,
                         0x67af48115da9daf7};
  const uint64_t sums[] = {
      [SBL_SEAL_BLAKE2XB] = 0xf0ecb42c3153f296, [SBL_SEAL_SHAKE256] = 0x085cac196b8b025b};
  const file object = file_of_params(CKKS, N, primes, 3, 0);
  sbl_seal_params params;
  assert_ok(sbl_seal_read_params(&params, (sbl_seal_input){object.bytes, object.size, NULL}, true));
  file_free(object);
  assert_memory_equal(&params.ids[1], id, sizeof id);
  sbl_seal_seed seed;
  for (size_t i = 0; i < sizeof seed.bytes; i++)
    seed.bytes[i] = (uint8_t)i;
  for (seed.generator = 1; seed.generator <= 2; seed.generator++) {
    uint64_t words[2 * N];
    assert_ok(sbl_seal_expand(words, &params, 1, &seed));
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
      sum += (i + 1) * words[i];
    assert_int_equal(sum, sums[seed.generator]);
  }
}

static void each_kind_loads_as_itself_only(void **state) {
  (void)state;
  const sable_seal_kind kinds[] = {SABLE_SEAL_PARAMETERS,
                                   SABLE_SEAL_PLAINTEXT_OR_SECRET_KEY,
                                   SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY,
                                   SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY,
                                   SABLE_SEAL_RELIN_KEYS,
                                   SABLE_SEAL_GALOIS_KEYS};
  for (int trial = 0; trial < 3 * KIND_COUNT; trial++) {
    const int kind = trial / 3;
    file object = file_compress(&objects[kind], (sable_seal_compression)(trial % 3));
    const size_t size = object.size;
    sable_seal_object_info info = {.struct_size = sizeof info};
    assert_ok(sable_seal_identify(&info, object.bytes, size));
    assert_int_equal(info.kind, kinds[kind]);
    assert_int_equal(info.compression, trial % 3);
    for (int other = 0; other < KIND_COUNT; other++)
      if (other != kind)
        assert_refused(load(other, NULL, object.bytes, size), SABLE_ERROR_FORMAT, ", not ");
    sbl_put_u64(&object, 0);
    size_t used = 0;
    assert_ok(load(kind, &used, object.bytes, object.size));
    assert_int_equal(used, size);
    assert_refused(load_file(kind, object), SABLE_ERROR_FORMAT, "8 bytes follow");
  }
}

/* Also when the header is mended to agree. */
static void a_file_that_is_cut_short_is_refused(void **state) {
  (void)state;
  for (int trial = 0; trial < 3 * KIND_COUNT; trial++) {
    const file object = file_compress(&objects[trial / 3], (sable_seal_compression)(trial % 3));
    for (uint64_t size = 0; size < object.size;
         size += size < 130 ? 1 : 1 + (object.size - size) / 4) {
      size_t used = 1;
      memcpy(object.bytes + 8, &object.size, sizeof size);
      assert_refused(load(trial / 3, &used, object.bytes, size), SABLE_ERROR_FORMAT, "cut short");
      assert_int_equal(used, 0);
      memcpy(object.bytes + 8, &size, sizeof size);
      assert_refused(load(trial / 3, NULL, object.bytes, size), SABLE_ERROR_FORMAT, "");
    }
    file_free(object);
  }
}

static void wrong_fields_are_named(void **state) {
  (void)state;
  const size_t end = objects[CIPHERTEXT].size;
  const struct {
    int kind;
    sable_status status;
    size_t offset;
    uint64_t value;
    size_t size;
    const char *words;
  } cases[] = {
      {PARAMS, SABLE_ERROR_FORMAT, 0, 0, 1, "do not begin"},
      {PARAMS, SABLE_ERROR_FORMAT, 0, 0x51457158, 4, "Base64"},
      {PARAMS, SABLE_ERROR_UNSUPPORTED, 3, 0x0503, 2, "SEAL 3.5"},
      {PARAMS, SABLE_ERROR_FORMAT, 5, 3, 1, "compression"},
      {PARAMS, SABLE_ERROR_UNSUPPORTED, 16, 3, 1, "BGV"},
      {PARAMS, SABLE_ERROR_UNSUPPORTED, 17, (UINT64_C(1) << 32) + N, 8, "power of two"},
      {PARAMS, SABLE_ERROR_UNSUPPORTED, 25, 65, 8, "65 primes"},
      {PARAMS, SABLE_ERROR_FORMAT, 49, 2049, 8, "not a prime"},
      {PARAMS, SABLE_ERROR_FORMAT, 49, T, 8, "divides"},
      {PARAMS, SABLE_ERROR_FORMAT, 49, owner.params->primes[1], 8, "twice"},
      {PLAINTEXT, SABLE_ERROR_FORMAT, 48, N + 1, 8, "number of words"},
      {PLAINTEXT, SABLE_ERROR_FORMAT, 88, T, 8, "not below"},
      {CIPHERTEXT, SABLE_ERROR_KEY, 16, 0, 8, "other parameters"},
      {CIPHERTEXT, SABLE_ERROR_UNSUPPORTED, FORM, 1, 1, "transform_from_ntt"},
      {CIPHERTEXT, SABLE_ERROR_UNSUPPORTED, PARTS, UINT64_C(1) << 60, 8, "polynomials"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, PARTS, 3, 8, "number of words"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, LIMBS, 3, 8, "shape"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, SCALE, UINT64_MAX, 8, "scale"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, ARRAY + 5, SABLE_SEAL_ZSTD, 1, "wrong header"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, ARRAY + 8, UINT64_MAX, 8, "another size"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, COUNT, UINT64_C(1) << 61, 8, "number of words"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, WORDS, UINT64_MAX, 8, "not below"},
      {CIPHERTEXT, SABLE_ERROR_FORMAT, end - 89, owner.params->primes[1], 8, "not below"},
      {CIPHERTEXT, SABLE_ERROR_UNSUPPORTED, end - 65, 3, 1, "generator 3"},
      {RELIN_KEYS, SABLE_ERROR_FORMAT, 56, 3, 8, "digits"},
      {RELIN_KEYS, SABLE_ERROR_FORMAT, objects[RELIN_KEYS].size - 8, 1 << 30, 8, "not below"},
      {GALOIS_KEYS, SABLE_ERROR_FORMAT, 48, UINT64_C(1) << 40, 8, "do not fit"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_refused(load_changed(cases[i].kind, cases[i].offset, cases[i].value, cases[i].size),
                   cases[i].status, cases[i].words);
}

static void a_secret_key_is_refused_as_anything(void **state) {
  (void)state;
  for (int kind = PLAINTEXT; kind < KIND_COUNT; kind++)
    assert_refused(
        load_file(kind, file_of_plaintext(&owner.params->ids[2], owner.secret, UINT64_C(3) * N, 1)),
        SABLE_ERROR_UNSUPPORTED, "secret key");
}

static void security_follows_seals_table(void **state) {
  (void)state;
  const uint32_t limits[] = {27, 54, 109, 218, 438, 881, 1747};
  for (uint32_t trial = 0; trial < 2 * sizeof limits / sizeof *limits; trial++) {
    const uint32_t size = (uint32_t)N << trial / 2;
    const uint32_t bits = limits[trial / 2] + trial % 2;
    const uint32_t count = (bits + 59) / 60;
    uint64_t primes[SBL_SEAL_MAX_PRIMES];
    for (uint32_t i = 0; i < count; i++)
      primes[i] = sbl_prime_below(UINT64_C(1) << (bits + i) / count, size, primes, i);
    const file object = file_of_params(CKKS, size, primes, count, 0);
    sable_seal_context *context = NULL;
    assert_int_equal(sable_seal_context_load(&context, NULL, object.bytes, object.size, NULL),
                     trial % 2 ? SABLE_ERROR_INSECURE : SABLE_OK);
    sable_seal_context_free(context);
    assert_ok(sable_seal_context_load(&context, NULL, object.bytes, object.size, &insecure));
    sable_seal_context_info info = {.struct_size = sizeof info};
    assert_ok(sable_seal_context_describe(&info, context));
    assert_int_equal(info.modulus_bits, bits);
    assert_int_equal(info.insecure, trial % 2);
    sable_seal_context_free(context);
    file_free(object);
  }
}

/* A frame of zstd's by hand: a body as it is, and then 64 GiB of zeros in runs. */
static file zstd_bomb(const file *object, uint8_t window_log) {
  const uint8_t start[] = {0x28, 0xb5, 0x2f, 0xfd, 0, (uint8_t)((window_log - 10) << 3)};
  const uint32_t raw_block = (uint32_t)(object->size - HEADER_SIZE) << 3;
  file frame = {0};
  sbl_put_bytes(&frame, start, sizeof start);
  sbl_put_bytes(&frame, &raw_block, 3);
  sbl_put_bytes(&frame, object->bytes + HEADER_SIZE, object->size - HEADER_SIZE);
  for (uint32_t left = 1 << 19; left > 0; left--)
    sbl_put_u32(&frame, (1U << 17) << 3 | 2 | (left == 1));
  const file bomb = file_frame(frame, SABLE_SEAL_UNCOMPRESSED);
  bomb.bytes[5] = SABLE_SEAL_ZSTD;
  return bomb;
}

static void bombs_are_not_unpacked(void **state) {
  (void)state;
  for (int kind = 0; kind < KIND_COUNT; kind++) {
    assert_refused(load_file(kind, zstd_bomb(&objects[kind], 21)), SABLE_ERROR_FORMAT, "goes on");
    assert_refused(load_file(kind, zstd_bomb(&objects[kind], 27)), SABLE_ERROR_FORMAT, "memory");
    file longer = file_compress(&objects[kind], SABLE_SEAL_UNCOMPRESSED);
    sbl_put_bytes(&longer, zeros, sizeof zeros);
    assert_refused(load_file(kind, file_compress(&longer, SABLE_SEAL_ZLIB)), SABLE_ERROR_FORMAT,
                   "goes on");
    file_free(longer);
  }

  /* Ciphertexts and keys of zeros are well formed, and shrink to nearly nothing. */
  const file empty =
      file_of_ciphertext(owner.params, (sbl_seal_shape){1, 3, 1}, false, zeros, NULL);
  assert_refused(load_file(CIPHERTEXT, file_compress(&empty, SABLE_SEAL_ZSTD)), SABLE_ERROR_FORMAT,
                 "too small");
  file_free(empty);
  file body = {0};
  sbl_put_bytes(&body, objects[RELIN_KEYS].bytes + HEADER_SIZE, 48);
  for (int digit = 0; digit < 2; digit++)
    file_append(&body,
                file_of_ciphertext(owner.params, (sbl_seal_shape){2, 2, 1}, true, zeros, NULL));
  assert_refused(load_file(RELIN_KEYS, file_frame(body, SABLE_SEAL_ZSTD)), SABLE_ERROR_FORMAT,
                 "too small");
}

static void galois_keys_are_counted(void **state) {
  (void)state;
  for (uint32_t most = 1; most <= 2; most++) {
    const sable_seal_options options = {sizeof options, true, most};
    sable_seal_context *context = NULL;
    sable_seal_galois_keys *keys = NULL;
    assert_ok(sable_seal_context_load(&context, NULL, objects[PARAMS].bytes, objects[PARAMS].size,
                                      &options));
    assert_int_equal(sable_seal_galois_keys_load(&keys, NULL, context, objects[GALOIS_KEYS].bytes,
                                                 objects[GALOIS_KEYS].size),
                     most == 1 ? SABLE_ERROR_UNSUPPORTED : SABLE_OK);
    sable_seal_galois_keys_free(keys);
    sable_seal_context_free(context);
  }
}

/* Most changes fall on the first fields. */
static void changed_bytes_load_or_are_refused(void **state) {
  (void)state;
  for (int trial = 0; trial < 3 * KIND_COUNT; trial++) {
    const file object = file_compress(&objects[trial / 3], (sable_seal_compression)(trial % 3));
    for (int round = 0; round < 200; round++) {
      const size_t reach = round % 4 == 0 || object.size < 200 ? object.size : 200;
      uint8_t *byte = object.bytes + test_random() % reach;
      const uint8_t change = (uint8_t)(round % 2 ? 1U << test_random() % 8 : test_random());
      *byte ^= change;
      const sable_status status = load(trial / 3, NULL, object.bytes, object.size);
      assert_true(status == SABLE_OK || status == SABLE_ERROR_FORMAT || status == SABLE_ERROR_KEY ||
                  status == SABLE_ERROR_UNSUPPORTED);
      *byte ^= change;
    }
    file_free(object);
  }
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ids_and_seeds_are_seals),
      cmocka_unit_test(each_kind_loads_as_itself_only),
      cmocka_unit_test(a_file_that_is_cut_short_is_refused),
      cmocka_unit_test(wrong_fields_are_named),
      cmocka_unit_test(a_secret_key_is_refused_as_anything),
      cmocka_unit_test(security_follows_seals_table),
      cmocka_unit_test(bombs_are_not_unpacked),
      cmocka_unit_test(galois_keys_are_counted),
      cmocka_unit_test(changed_bytes_load_or_are_refused),
  };
  return cmocka_run_group_tests(tests, make_objects, free_objects);
}
