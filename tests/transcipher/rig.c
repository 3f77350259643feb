#include "rig.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

sable_public_key *public_key;

int rig_set_up(void **state) {
  keys_set_up(state);
  sable_server_key_free(keys.server);
  const sable_tfhe_key_options extras = {sizeof extras, .transcipher = true};
  assert_ok(sable_tfhe_server_key_generate(&keys.server, keys.secret, &extras));
  assert_ok(sable_tfhe_public_key_generate(&public_key, keys.secret));
  return 0;
}

int rig_tear_down(void **state) {
  sable_public_key_free(public_key);
  return keys_tear_down(state);
}

sable_schema *schema_of(const char *columns) {
  sable_schema *schema = NULL;
  char *copy = strdup(columns);
  assert_ok(sable_schema_create(&schema));
  for (char *rest = copy; rest && *rest;) {
    const char *name = strsep(&rest, "=");
    assert_ok(sable_schema_add(schema, name, strsep(&rest, ",")));
  }
  free(copy);
  return schema;
}

source source_create(size_t key_size, bool with_public_key, const char *columns) {
  source made = {.key_size = key_size, .schema = schema_of(columns)};
  made.records = (sable_records){.struct_size = sizeof made.records, .schema = made.schema};
  test_random_fill(made.key, key_size);
  test_random_fill(made.records.iv, sizeof made.records.iv);
  const char *path = test_path("w.sable");
  sable_wrapped_key *wrapped = NULL;
  assert_ok(with_public_key ? sable_wrap_key_public(&wrapped, public_key, made.key, key_size)
                            : sable_wrap_key(&wrapped, keys.secret, made.key, key_size));
  assert_ok(sable_wrapped_key_save(wrapped, path));
  sable_wrapped_key_free(wrapped);
  assert_ok(sable_wrapped_key_load(&wrapped, path));
  assert_string_equal(sable_wrapped_key_cipher(wrapped),
                      key_size == 16 ? "aes-128-ctr" : "aes-256-ctr");
  assert_ok(sable_transcipher_create(test_stream, &made.transcipher, keys.server, wrapped));
  sable_wrapped_key_free(wrapped);
  return made;
}

void source_free(const source *from) {
  sable_transcipher_free(from->transcipher);
  sable_schema_free(from->schema);
}

uint8_t *source_encrypt(const source *from, const void *clear, size_t size) {
  uint8_t *bytes = test_malloc(size + 1);
  int written = 0;
  EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
  assert_true(EVP_EncryptInit(context, from->key_size == 16 ? EVP_aes_128_ctr() : EVP_aes_256_ctr(),
                              from->key, from->records.iv));
  assert_true(EVP_EncryptUpdate(context, bytes, &written, clear, (int)size));
  assert_int_equal(written, size);
  EVP_CIPHER_CTX_free(context);
  return bytes;
}
