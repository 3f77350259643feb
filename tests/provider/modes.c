/* ECB, CBC, CTR and XTS as EVP drives them. */
#include <stdlib.h>

#include <openssl/core_dispatch.h>

#include "contract.h"

typedef enum placement { APART, EACH_PIECE_IN_PLACE, ALL_IN_PLACE, PLACEMENT_COUNT } placement;

static size_t run_in_pieces(EVP_CIPHER_CTX *ours, uint8_t *out, const uint8_t *in, size_t size,
                            placement place) {
  const int mode = EVP_CIPHER_CTX_get_mode(ours);
  size_t written = 0;
  if (place == ALL_IN_PLACE)
    in = memcpy(out, in, size);
  for (size_t done = 0; done < size;) {
    const size_t limit = test_random() % 2 ? 40 : size;
    size_t piece = mode == EVP_CIPH_XTS_MODE ? size : test_random() % (limit + 1);
    piece = piece < size - done ? piece : size - done;
    const uint8_t *from = in + done;
    if (place == EACH_PIECE_IN_PLACE)
      from = memcpy(out + written, from, piece);
    written += update(ours, out + written, from, piece);
    done += piece;
  }
  assert_work(belongs_on_device(ours), size);
  /* GCM's tags have their own tests. */
  if (mode != EVP_CIPH_GCM_MODE)
    written += finish(ours, out + written);
  EVP_CIPHER_CTX_free(ours);
  return written;
}

void random_pieces_agree(void **state) {
  (void)state;
  for (size_t i = 0; i < CIPHER_COUNT; i++)
    for (placement place = 0; place < PLACEMENT_COUNT; place++) {
      const char *name = cipher_names[i];
      const size_t size = 16 + test_random() % (MAX_MESSAGE - 16);
      uint8_t expected[ROOM];
      uint8_t out[ROOM];
      const size_t padded = expected_ciphertext(name, expected, fixture.text, size);
      if (run_in_pieces(open_ours(name, true), out, fixture.text, size, place) != padded ||
          memcmp(out, expected, padded) != 0)
        fail_msg("%s encrypts %zu bytes wrongly in placement %u", name, size, place);
      if (run_in_pieces(open_ours(name, false), out, expected, padded, place) != size ||
          memcmp(out, fixture.text, size) != 0)
        fail_msg("%s decrypts %zu bytes wrongly in placement %u", name, size, place);
    }
}

/* Decrypts in place, `piece` bytes a call. */
static void check_long_decryption(const char *name, size_t piece) {
  enum { SIZE = 10 * 4096 };
  static uint8_t text[SIZE];
  static uint8_t data[SIZE + 16];
  test_random_fill(text, SIZE);
  expected_ciphertext(name, data, text, SIZE);
  EVP_CIPHER_CTX *ours = open_ours(name, false);
  assert_done(EVP_CIPHER_CTX_set_padding(ours, 0));
  for (size_t done = 0; done < SIZE; done += piece)
    assert_int_equal(update(ours, data + done, data + done, piece), piece);
  assert_memory_equal(data, text, SIZE);
  assert_work(belongs_on_device(ours), SIZE);
  EVP_CIPHER_CTX_free(ours);
}

/* As `openssl enc` calls. */
void calls_of_4_kib_agree(void **state) {
  (void)state;
  check_long_decryption("AES-256-CTR", 4096);
  check_long_decryption("IDEA-CBC", 4096);
}

void cbc_decrypts_in_place_across_buffers(void **state) {
  (void)state;
  assert_done(load_provider("device = %s\nbuffer-size = 3000\nthreshold = %s\n", fixture.device,
                            fixture.forced ? "0" : "auto"));
  check_long_decryption("AES-128-CBC", 5 * 4096);
  check_long_decryption("BF-CBC", 10 * 4096);
}

void padding_is_held_back_and_checked(void **state) {
  (void)state;
  uint8_t out[ROOM];
  int written = 0;
  EVP_CIPHER_CTX *ours = open_ours("AES-128-CBC", false);
  EVP_CIPHER_CTX *theirs = open_theirs("AES-128-CBC", false);
  static const size_t sizes[] = {0, 16, 0, 16, 1, 15, 40, 8};
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    update_both(ours, theirs, sizes[i]);

  uint8_t zeros[ROOM] = {0};
  expected_ciphertext("AES-128-CBC", zeros, zeros, 16);
  assert_done(EVP_DecryptInit_ex2(ours, NULL, NULL, NULL, NULL));
  assert_int_equal(update(ours, out, zeros, 16), 0);
  assert_fails(EVP_DecryptFinal_ex(ours, out, &written), "bad decrypt");

  /* The one-shot entry neither pads nor holds back. */
  assert_done(EVP_DecryptInit_ex2(ours, NULL, NULL, NULL, NULL));
  assert_int_equal(EVP_Cipher(ours, out, zeros, 32), 32);
  assert_int_equal(out[15], 0);
  assert_int_equal(out[31], 16);
  assert_work(belongs_on_device(ours), 48);

  assert_done(EVP_EncryptInit_ex2(ours, NULL, NULL, NULL, NULL));
  assert_int_equal(finish(ours, out), 16);
  assert_int_equal(expected_ciphertext("AES-128-CBC", zeros, zeros, 0), 16);
  assert_memory_equal(out, zeros, 16);
  assert_done(EVP_CIPHER_CTX_set_padding(ours, 0));
  assert_int_equal(update(ours, out, zeros, 17), 16);
  assert_fails(EVP_EncryptFinal_ex(ours, out, &written), "wrong final block length");
  close_both(ours, theirs);
}

void padding_may_be_switched_off_before_the_final_call(void **state) {
  (void)state;
  uint8_t out[ROOM];
  uint8_t expected[ROOM];
  EVP_CIPHER_CTX *ours = open_ours("AES-128-CBC", false);
  EVP_CIPHER_CTX *theirs = open_theirs("AES-128-CBC", false);
  update_both(ours, theirs, 48);
  assert_done(EVP_CIPHER_CTX_set_padding(ours, 0));
  assert_done(EVP_CIPHER_CTX_set_padding(theirs, 0));
  assert_int_equal(finish(theirs, expected), 16);
  assert_int_equal(finish(ours, out), 16);
  assert_memory_equal(out, expected, 16);
  update_both(ours, theirs, 32);
  close_both(ours, theirs);
}

static const OSSL_DISPATCH *find_entry(const OSSL_ALGORITHM *algorithm, int id) {
  const OSSL_DISPATCH *entry = algorithm->implementation;
  while (entry->function_id != id)
    assert_int_not_equal(entry++->function_id, 0);
  return entry;
}

/* EVP always claims enough room, so this calls the provider's entries itself. */
void short_output_and_no_key_are_refused(void **state) {
  (void)state;
  int no_cache = 0;
  const OSSL_ALGORITHM *all =
      OSSL_PROVIDER_query_operation(fixture.provider, OSSL_OP_CIPHER, &no_cache);
  for (const OSSL_ALGORITHM *cipher = all; cipher->algorithm_names; cipher++) {
    OSSL_FUNC_cipher_encrypt_init_fn *start =
        OSSL_FUNC_cipher_encrypt_init(find_entry(cipher, OSSL_FUNC_CIPHER_ENCRYPT_INIT));
    OSSL_FUNC_cipher_update_fn *run =
        OSSL_FUNC_cipher_update(find_entry(cipher, OSSL_FUNC_CIPHER_UPDATE));
    void *context = OSSL_FUNC_cipher_newctx(find_entry(cipher, OSSL_FUNC_CIPHER_NEWCTX))(
        OSSL_PROVIDER_get0_provider_ctx(fixture.provider));
    size_t key_size = 0;
    size_t iv_size = 0;
    OSSL_PARAM sizes[] = {OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, &key_size),
                          OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, &iv_size), OSSL_PARAM_END};
    assert_done(
        OSSL_FUNC_cipher_get_params(find_entry(cipher, OSSL_FUNC_CIPHER_GET_PARAMS))(sizes));
    uint8_t out[32];
    size_t written = 0;
    if (iv_size)
      assert_fails(start(context, NULL, 0, fixture.iv, 0, NULL), "invalid iv length");
    assert_fails(start(context, fixture.key, 73, fixture.iv, iv_size, NULL), "invalid key length");
    assert_fails(run(context, out, &written, 32, fixture.text, 32), "no key set");
    assert_done(start(context, fixture.key, key_size, fixture.iv, iv_size, NULL));
    assert_fails(run(context, out, &written, 31, fixture.text, 32), "output buffer too small");
    assert_work(false, 0);
    OSSL_FUNC_cipher_freectx(find_entry(cipher, OSSL_FUNC_CIPHER_FREECTX))(context);
  }
  OSSL_PROVIDER_unquery_operation(fixture.provider, OSSL_OP_CIPHER, all);
}

static void start_both(EVP_CIPHER_CTX *ours, EVP_CIPHER_CTX *theirs, const uint8_t *key,
                       const uint8_t *iv) {
  assert_done(EVP_CipherInit_ex2(ours, NULL, key, iv, -1, NULL));
  assert_done(EVP_CipherInit_ex2(theirs, NULL, key, iv, -1, NULL));
}

static const char *const chained_ciphers[] = {"AES-192-CBC", "AES-128-CTR", "CAMELLIA-128-CTR",
                                              "DES-EDE3-CBC", "CAST5-ECB"};

void key_and_iv_come_in_any_order(void **state) {
  (void)state;
  for (size_t i = 0; i < 4 * COUNT_OF(chained_ciphers); i++) {
    const char *name = chained_ciphers[i / 4];
    const uint8_t *first_key = i & 2 ? fixture.key : NULL;
    const uint8_t *first_iv = i & 2 ? NULL : fixture.iv;
    EVP_CIPHER_CTX *ours = open_context(fixture.library, name, i & 1, first_key, first_iv);
    EVP_CIPHER_CTX *theirs = open_context(fixture.reference, name, i & 1, first_key, first_iv);
    start_both(ours, theirs, first_key ? NULL : fixture.key, first_iv ? NULL : fixture.iv);
    for (size_t step = 0; step < 5; step++) {
      update_both(ours, theirs, 33 + test_random() % 100);
      start_both(ours, theirs, step & 1 ? fixture.key + step / 2 : NULL,
                 step & 2 ? fixture.iv + step : NULL);
      assert_int_equal(EVP_CIPHER_CTX_get_num(ours), 0);
    }
    close_both(ours, theirs);
  }
}

static void compare_ivs(EVP_CIPHER_CTX *ours, EVP_CIPHER_CTX *theirs) {
  const size_t size = (size_t)EVP_CIPHER_CTX_get_iv_length(theirs);
  uint8_t expected[16];
  uint8_t actual[16];
  void *first = NULL;
  void *running = NULL;
  OSSL_PARAM pointers[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_IV, &first, size),
                           OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_UPDATED_IV, &running, size),
                           OSSL_PARAM_END};
  assert_done(EVP_CIPHER_CTX_get_params(ours, pointers));
  assert_done(EVP_CIPHER_CTX_get_updated_iv(theirs, expected, size));
  assert_memory_equal(running, expected, size);
  assert_memory_equal(first, fixture.iv, size);
  assert_done(EVP_CIPHER_CTX_get_updated_iv(ours, actual, size));
  assert_memory_equal(actual, expected, size);
  assert_done(EVP_CIPHER_CTX_get_original_iv(ours, actual, size));
  assert_memory_equal(actual, fixture.iv, size);
  assert_int_equal(EVP_CIPHER_CTX_get_num(ours), EVP_CIPHER_CTX_get_num(theirs));
}

void the_running_iv_is_shown(void **state) {
  (void)state;
  memset(fixture.iv + 10, 0xff, 6);
  for (size_t i = 0; i < 2 * COUNT_OF(chained_ciphers); i++) {
    EVP_CIPHER_CTX *ours = open_ours(chained_ciphers[i / 2], i & 1);
    EVP_CIPHER_CTX *theirs = open_theirs(chained_ciphers[i / 2], i & 1);
    static const size_t sizes[] = {0, 5, 11, 32, 7, 100};
    for (size_t step = 0; step < COUNT_OF(sizes); step++) {
      update_both(ours, theirs, sizes[step]);
      compare_ivs(ours, theirs);
    }
    close_both(ours, theirs);
  }

  /* A smaller `num` goes back within the block. */
  uint8_t expected[ROOM];
  uint8_t out[ROOM];
  expected_ciphertext("AES-128-CTR", expected, fixture.text, 100);
  EVP_CIPHER_CTX *ours = open_ours("AES-128-CTR", true);
  update(ours, out, fixture.text, 23);
  assert_done(EVP_CIPHER_CTX_set_num(ours, 3));
  update(ours, out + 19, fixture.text + 19, 81);
  assert_memory_equal(out, expected, 100);
  assert_work(belongs_on_device(ours), 23 + 81);
  EVP_CIPHER_CTX_free(ours);
}

static void check_key_size(const char *name, int size) {
  EVP_CIPHER_CTX *ours = open_context(fixture.library, name, true, NULL, NULL);
  EVP_CIPHER_CTX *theirs = open_context(fixture.reference, name, true, NULL, NULL);
  assert_done(EVP_CIPHER_CTX_set_key_length(ours, size));
  assert_done(EVP_CIPHER_CTX_set_key_length(theirs, size));
  start_both(ours, theirs, fixture.key, NULL);
  update_both(ours, theirs, 64);
  assert_fails(EVP_CIPHER_CTX_set_key_length(ours, 73), "keylen must be");
  close_both(ours, theirs);
}

void keys_of_every_size_agree(void **state) {
  (void)state;
  for (int size = 1; size <= 72; size++)
    check_key_size("BF-ECB", size);
  for (int size = 5; size <= 16; size++)
    check_key_size("CAST5-ECB", size);
}

void des_ignores_parity_and_makes_keys(void **state) {
  (void)state;
  static const char *const names[] = {"DES-ECB", "DES-EDE-ECB", "DES-EDE3-ECB"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const size_t size = 8 * (i + 1);
    uint8_t key[25] = {0};
    EVP_CIPHER_CTX *ours = open_ours(names[i], true);
    assert_done(EVP_CIPHER_CTX_rand_key(ours, fixture.key));
    assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_RAND_KEY, 0, key));
    assert_memory_not_equal(key, fixture.key, size);
    assert_int_equal(key[size], 0);
    for (size_t j = 0; j < size; j++) {
      assert_true(__builtin_parity(key[j]));
      key[j] = fixture.key[j] ^ 1;
    }
    EVP_CIPHER_CTX *theirs = open_theirs(names[i], true);
    assert_done(EVP_EncryptInit_ex2(ours, NULL, key, NULL, NULL));
    update_both(ours, theirs, 64);
    close_both(ours, theirs);
  }
}

void xts_takes_one_data_unit_a_call(void **state) {
  (void)state;
  enum { LARGEST = 16 << 20 };
  static const size_t sizes[] = {16, 17, 31, 32, 512, 1001};
  int written = 0;
  for (int encrypting = 0; encrypting < 2; encrypting++) {
    EVP_CIPHER_CTX *ours = open_ours("AES-128-XTS", encrypting);
    EVP_CIPHER_CTX *theirs = open_theirs("AES-128-XTS", encrypting);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
      update_both(ours, theirs, sizes[i]);
    uint8_t *unit = calloc(2, LARGEST + 1);
    assert_fails(EVP_CipherUpdate(ours, unit, &written, unit, 15), "at least 16 bytes");
    assert_fails(EVP_CipherUpdate(ours, unit, &written, unit, LARGEST + 1), "at most 16 MiB");
    if (encrypting) {
      update(theirs, unit + LARGEST, unit, LARGEST);
      update(ours, unit, unit, LARGEST);
      assert_true(memcmp(unit, unit + LARGEST, LARGEST) == 0);
      assert_work(belongs_on_device(ours), LARGEST);
    }
    free(unit);
    close_both(ours, theirs);
  }
  memcpy(fixture.key + 16, fixture.key, 16);
  EVP_CIPHER_CTX *ours = open_ours("AES-128-XTS", false);
  EVP_CIPHER_CTX *theirs = open_theirs("AES-128-XTS", false);
  update_both(ours, theirs, 40);
  assert_fails(EVP_EncryptInit_ex2(ours, NULL, fixture.key, NULL, NULL), "halves must differ");
  close_both(ours, theirs);
}
