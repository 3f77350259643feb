/* The keys of the scenarios. */
#include "scenario.h"

key_set make_tfhe_keys(const sable_tfhe_key_options *options) {
  key_set keys;
  sable_tfhe_params params = {.struct_size = sizeof params};
  TRY(sable_tfhe_params_named(&params, "insecure-test"));
  MAKE(keys.secret, sable_tfhe_secret_key_generate(&keys.secret, &params));
  MAKE(keys.public_key, sable_tfhe_public_key_generate(&keys.public_key, keys.secret));
  MAKE(keys.server, sable_tfhe_server_key_generate(&keys.server, keys.secret, options));
  return keys;
}

key_set make_rlwe_keys(const sable_rlwe_params *params, const sable_rlwe_key_options *options) {
  key_set keys;
  TRY(sable_rlwe_params_check(params));
  MAKE(keys.secret, sable_rlwe_secret_key_generate(&keys.secret, params));
  MAKE(keys.public_key, sable_rlwe_public_key_generate(&keys.public_key, keys.secret));
  MAKE(keys.server, sable_rlwe_server_key_generate(&keys.server, keys.secret, options));
  return keys;
}

key_set through_files(key_set keys) {
  const char *path = test_path("a.key");
  sable_key_info info = {.struct_size = sizeof info};
  TRY(sable_public_key_save(keys.public_key, path, true));
  MAKE(keys.public_key, sable_public_key_load(&keys.public_key, path));
  TRY(sable_server_key_save(keys.server, path, true));
  MAKE(keys.server, sable_server_key_load(&keys.server, path));
  TRY(sable_secret_key_save(keys.secret, test_path("a.secret"), true));
  MAKE(keys.secret, sable_secret_key_load(&keys.secret, test_path("a.secret")));
  TRY(sable_file_describe_key(&info, path));
  TRY(sable_file_describe(&(sable_file_info){.struct_size = sizeof(sable_file_info)}, path));
  TRY(sable_file_verify(path));
  TRY(sable_keys_save(keys.secret, keys.public_key, keys.server, test_path("."), true));
  TRY(sable_server_key_prepare(test_stream, keys.server));
  return keys;
}
