/* GCM, and the records that libssl hands to a cipher. */
#include <gcrypt.h>
#include <openssl/prov_ssl.h>

#include "contract.h"

static EVP_CIPHER_CTX *open_gcm(bool encrypting, size_t iv_size) {
  EVP_CIPHER_CTX *context = open_context(fixture.library, "AES-128-GCM", encrypting, NULL, NULL);
  assert_done(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, (int)iv_size, NULL));
  assert_done(EVP_CipherInit_ex2(context, NULL, NULL, fixture.iv, -1, NULL));
  assert_done(EVP_CipherInit_ex2(context, NULL, fixture.key, NULL, -1, NULL));
  return context;
}

/* The reference is libgcrypt, since OpenSSL's own IVs stop at 128 bytes. */
static void check_gcm(size_t iv_size, size_t aad_size, size_t size) {
  const uint8_t *aad = fixture.text + 7;
  uint8_t expected[ROOM];
  gcry_cipher_hd_t theirs = NULL;
  assert_non_null(gcry_check_version(NULL));
  assert_false(gcry_cipher_open(&theirs, GCRY_CIPHER_AES128, GCRY_CIPHER_MODE_GCM, 0) ||
               gcry_cipher_setkey(theirs, fixture.key, 16) ||
               gcry_cipher_setiv(theirs, fixture.iv, iv_size) ||
               gcry_cipher_authenticate(theirs, aad, aad_size) ||
               gcry_cipher_encrypt(theirs, expected, size, fixture.text, size) ||
               gcry_cipher_gettag(theirs, expected + size, TAG_SIZE));
  gcry_cipher_close(theirs);

  for (int encrypting = 0; encrypting < 2; encrypting++) {
    const uint8_t *in = encrypting ? fixture.text : expected;
    const size_t head = size / 3;
    uint8_t out[ROOM];
    EVP_CIPHER_CTX *ours = open_gcm(encrypting, iv_size);
    update(ours, NULL, aad, aad_size / 2);
    update(ours, NULL, aad + aad_size / 2, aad_size - aad_size / 2);
    update(ours, out, in, head);
    update(ours, out + head, in + head, size - head);
    if (!encrypting)
      assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_SET_TAG, 12, expected + size));
    assert_int_equal(finish(ours, out), 0);
    if (encrypting)
      assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, out + size));
    assert_memory_equal(out, encrypting ? expected : fixture.text,
                        encrypting ? size + TAG_SIZE : size);
    assert_work(belongs_on_device(ours), size);
    EVP_CIPHER_CTX_free(ours);
  }
}

void gcm_takes_any_iv_and_associated_data(void **state) {
  (void)state;
  static const size_t iv_sizes[] = {1, 8, 12, 16, 60, 257};
  for (size_t i = 0; i < COUNT_OF(iv_sizes); i++)
    check_gcm(iv_sizes[i], test_random() % 100, test_random() % MAX_MESSAGE);
  check_gcm(12, 0, 0);
  check_gcm(12, 33, 0);
}

/* A long IV is hashed into the first counter, which the tag of an empty message gives away. */
static uint32_t first_gcm_counter(EVP_CIPHER_CTX *gcm, EVP_CIPHER_CTX *inverse) {
  uint8_t block[32];
  assert_done(EVP_EncryptInit_ex2(gcm, NULL, NULL, fixture.iv, NULL));
  finish(gcm, block);
  assert_done(EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, block));
  assert_done(EVP_Cipher(inverse, block, block, 16));
  return (uint32_t)block[12] << 24 | (uint32_t)block[13] << 16 | (uint32_t)block[14] << 8 |
         block[15];
}

void counters_wrap_as_their_mode_says(void **state) {
  (void)state;
  memset(fixture.iv, 0xff, 16);
  fixture.iv[15] = 0xfb;
  EVP_CIPHER_CTX *ours = open_ours("AES-128-CTR", true);
  EVP_CIPHER_CTX *theirs = open_theirs("AES-128-CTR", true);
  update_both(ours, theirs, 500);
  close_both(ours, theirs);

  /* Under the zero key, this IV gives a counter that wraps within the message. */
  static const uint8_t near_wrap[16] = {0xc2, 0x98, 0x92, 0xad, 0xad, 0x27, 0xa6, 0xa1,
                                        0x50, 0x14, 0x44, 0x5e, 0xdb, 0x97, 0x2d, 0x0f};
  memset(fixture.key, 0, 16);
  memcpy(fixture.iv, near_wrap, sizeof near_wrap);
  EVP_CIPHER_CTX *gcm = open_theirs("AES-128-GCM", true);
  EVP_CIPHER_CTX *inverse = open_theirs("AES-128-ECB", false);
  assert_done(EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_AEAD_SET_IVLEN, sizeof near_wrap, NULL));
  assert_int_equal(first_gcm_counter(gcm, inverse), 0xfffffff0);
  close_both(gcm, inverse);
  check_gcm(sizeof near_wrap, 5, 1000);
}

void gcm_refuses_a_spent_iv_and_a_wrong_tag(void **state) {
  (void)state;
  uint8_t out[ROOM];
  uint8_t tag[TAG_SIZE];
  int written = 0;
  EVP_CIPHER_CTX *ours = open_gcm(true, 12);
  update(ours, out, fixture.text, 50);
  assert_fails(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag), "finish");
  finish(ours, out);
  assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag));
  assert_fails(EVP_EncryptUpdate(ours, out, &written, fixture.text, 50), "the IV is spent");
  assert_done(EVP_EncryptInit_ex2(ours, NULL, fixture.key, NULL, NULL));
  assert_fails(EVP_EncryptUpdate(ours, out, &written, fixture.text, 50), "the IV is spent");

  assert_done(EVP_DecryptInit_ex2(ours, NULL, NULL, fixture.iv, NULL));
  update(ours, out, out, 50);
  assert_fails(EVP_DecryptFinal_ex(ours, out, &written), "give the tag");
  tag[TAG_SIZE - 1] ^= 1;
  assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag));
  assert_fails(EVP_DecryptFinal_ex(ours, out, &written), "bad decrypt");
  assert_work(belongs_on_device(ours), 100);
  EVP_CIPHER_CTX_free(ours);
}

static EVP_CIPHER_CTX *open_gcm_records(OSSL_LIB_CTX *library, bool encrypting) {
  EVP_CIPHER_CTX *context = open_context(library, "AES-256-GCM", encrypting, fixture.key, NULL);
  assert_done(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IV_FIXED, 4, fixture.iv));
  return context;
}

/* As SSH counts its IVs, with no init between messages. */
void a_gcm_tag_does_not_outlast_its_message(void **state) {
  (void)state;
  uint8_t out[ROOM];
  EVP_CIPHER_CTX *ours = open_gcm_records(fixture.library, true);
  for (int message = 0; message < 2; message++) {
    assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_GCM_IV_GEN, 8, out));
    update(ours, out, fixture.text, 50);
    assert_fails(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, out), "finish");
    finish(ours, out);
    assert_done(EVP_CIPHER_CTX_ctrl(ours, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, out));
  }
  EVP_CIPHER_CTX_free(ours);
}

/* The bytes that come of it, or -1. */
static int process_gcm_record(EVP_CIPHER_CTX *context, uint8_t *record, size_t size) {
  const size_t told = EVP_CIPHER_CTX_is_encrypting(context) ? size - TAG_SIZE : size;
  uint8_t header[] = {0, 0, 0, 0, 0, 0, 0, 1, 23, 3, 3, (uint8_t)(told >> 8), (uint8_t)told};
  int written = 0;
  assert_int_equal(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header),
                   TAG_SIZE);
  return EVP_CipherUpdate(context, record, &written, record, (int)size) ? written : -1;
}

void gcm_records_agree(void **state) {
  (void)state;
  static const uint8_t zeros[ROOM];
  for (int we_send = 0; we_send < 2; we_send++) {
    EVP_CIPHER_CTX *sender = open_gcm_records(we_send ? fixture.library : fixture.reference, true);
    EVP_CIPHER_CTX *receiver =
        open_gcm_records(we_send ? fixture.reference : fixture.library, false);
    uint8_t last_iv[8] = {0};
    for (size_t size = 0; size < 1000; size += 333) {
      uint8_t record[ROOM];
      uint8_t forged[ROOM];
      memcpy(record + 8, fixture.text, size);
      assert_int_equal(process_gcm_record(sender, record, size + 24), size + 24);
      assert_memory_not_equal(record, last_iv, 8);
      memcpy(last_iv, record, 8);
      memcpy(forged, record, size + 24);
      forged[8] ^= 1;
      assert_int_equal(process_gcm_record(receiver, forged, size + 24), -1);
      assert_memory_equal(forged + 8, zeros, size);
      assert_int_equal(process_gcm_record(receiver, record, size + 24), size);
      assert_memory_equal(record + 8, fixture.text, size);
      assert_work(belongs_on_device(sender), we_send ? size : 2 * size);
    }
    close_both(sender, receiver);
  }
}

static EVP_CIPHER_CTX *for_records(EVP_CIPHER_CTX *context, int version, size_t mac_size) {
  OSSL_PARAM params[] = {OSSL_PARAM_int(OSSL_CIPHER_PARAM_TLS_VERSION, &version),
                         OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, &mac_size),
                         OSSL_PARAM_END};
  assert_done(EVP_CIPHER_CTX_set_params(context, params));
  return context;
}

static const uint8_t *mac_of(EVP_CIPHER_CTX *context, size_t mac_size) {
  void *mac = NULL;
  OSSL_PARAM request[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, &mac, mac_size),
                          OSSL_PARAM_END};
  assert_done(EVP_CIPHER_CTX_get_params(context, request));
  return mac;
}

static void check_cbc_records(const char *name, int version, size_t mac_size) {
  EVP_CIPHER_CTX *sender = for_records(open_ours(name, true), version, mac_size);
  EVP_CIPHER_CTX *receiver = for_records(open_ours(name, false), version, mac_size);
  EVP_CIPHER_CTX *their_receiver = for_records(open_theirs(name, false), version, mac_size);
  for (size_t size = 16 + mac_size; size < 400; size += 1 + test_random() % 100) {
    uint8_t record[ROOM];
    uint8_t expected[ROOM];
    memcpy(record, fixture.text, size);
    const size_t padded = update(sender, record, record, size);
    assert_work(false, padded);
    memcpy(expected, record, padded);
    assert_int_equal(update(receiver, record, record, padded),
                     update(their_receiver, expected, expected, padded));
    assert_work(belongs_on_device(receiver), padded);
    assert_memory_equal(record, fixture.text, size);
    assert_memory_equal(expected, fixture.text, size);
    if (mac_size) {
      assert_memory_equal(mac_of(receiver, mac_size), fixture.text + size - mac_size, mac_size);
      assert_memory_equal(mac_of(their_receiver, mac_size), mac_of(receiver, mac_size), mac_size);
    }
  }
  EVP_CIPHER_CTX_free(sender);
  close_both(receiver, their_receiver);
}

void cbc_records_agree(void **state) {
  (void)state;
  static const int versions[] = {SSL3_VERSION, TLS1_VERSION, TLS1_2_VERSION, DTLS1_2_VERSION};
  for (size_t i = 0; i < COUNT_OF(versions); i++) {
    check_cbc_records("AES-128-CBC", versions[i], 0);
    check_cbc_records("AES-256-CBC", versions[i], 48);
    check_cbc_records("DES-EDE3-CBC", versions[i], 20);
  }
}

/* Whether a record of 320 bytes with this last byte, repeated as padding, is accepted. */
static bool accepts_padding(size_t mac_size, size_t last, bool damaged) {
  enum { SIZE = 320 };
  uint8_t record[ROOM];
  memcpy(record, fixture.text, SIZE);
  memset(record + SIZE - 1 - last, (int)last, last + 1);
  record[SIZE - 1 - last] ^= damaged;
  expected_ciphertext("AES-128-CBC", record, record, SIZE);
  EVP_CIPHER_CTX *ours = for_records(open_ours("AES-128-CBC", false), TLS1_2_VERSION, mac_size);
  int written = 0;
  bool accepted = EVP_DecryptUpdate(ours, record, &written, record, SIZE);
  assert_work(belongs_on_device(ours), SIZE);
  if (mac_size) {
    assert_done(accepted && !ERR_peek_error());
    accepted = memcmp(mac_of(ours, mac_size), record + 16 + written, mac_size) == 0;
  }
  if (accepted)
    assert_int_equal(written, SIZE - 16 - mac_size - last - 1);
  ERR_clear_error();
  EVP_CIPHER_CTX_free(ours);
  return accepted;
}

void bad_record_padding_looks_like_a_bad_mac(void **state) {
  (void)state;
  for (size_t last = 15; last < 256; last += 48)
    for (size_t mac_size = 0; mac_size <= 48; mac_size += 24) {
      assert_true(accepts_padding(mac_size, last, false));
      assert_false(accepts_padding(mac_size, last, true));
    }
  assert_true(accepts_padding(20, 0, false));
  /* The padding may not reach into the MAC. */
  assert_true(accepts_padding(64, 239, false));
  assert_false(accepts_padding(64, 240, false));
}
