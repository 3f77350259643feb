/* The tests of what OpenSSL expects from a provider of ciphers, by the file that holds them. */
#ifndef TESTS_PROVIDER_CONTRACT_H
#define TESTS_PROVIDER_CONTRACT_H

#include "fixture.h"

#define LOADING_TESTS(X)                                                                           \
  X(a_property_query_prefers_the_provider)                                                         \
  X(names_and_constants_are_openssls)                                                              \
  X(settings_can_be_read)                                                                          \
  X(bad_settings_are_refused)                                                                      \
  X(a_missing_device_is_not_replaced)                                                              \
  X(large_calls_start_the_device)                                                                  \
  X(the_cpu_path_does_not_find_the_provider_again)

#define MODE_TESTS(X)                                                                              \
  X(random_pieces_agree)                                                                           \
  X(calls_of_4_kib_agree)                                                                          \
  X(padding_is_held_back_and_checked)                                                              \
  X(padding_may_be_switched_off_before_the_final_call)                                             \
  X(short_output_and_no_key_are_refused)                                                           \
  X(cbc_decrypts_in_place_across_buffers)                                                          \
  X(key_and_iv_come_in_any_order)                                                                  \
  X(the_running_iv_is_shown)                                                                       \
  X(keys_of_every_size_agree)                                                                      \
  X(des_ignores_parity_and_makes_keys)                                                             \
  X(xts_takes_one_data_unit_a_call)

#define PROCESS_TESTS(X)                                                                           \
  X(the_random_generator_can_use_the_provider)                                                     \
  X(a_forked_child_goes_on_with_the_cpu)                                                           \
  X(copies_share_nothing)                                                                          \
  X(freeing_wipes_the_key)                                                                         \
  X(threads_keep_their_own_keys)

#define RECORD_TESTS(X)                                                                            \
  X(gcm_takes_any_iv_and_associated_data)                                                          \
  X(counters_wrap_as_their_mode_says)                                                              \
  X(gcm_refuses_a_spent_iv_and_a_wrong_tag)                                                        \
  X(a_gcm_tag_does_not_outlast_its_message)                                                        \
  X(gcm_records_agree)                                                                             \
  X(cbc_records_agree)                                                                             \
  X(bad_record_padding_looks_like_a_bad_mac)

#define ALL_TESTS(X) LOADING_TESTS(X) MODE_TESTS(X) PROCESS_TESTS(X) RECORD_TESTS(X)

#define DECLARE_TEST(name) void name(void **state);
ALL_TESTS(DECLARE_TEST)

#endif
