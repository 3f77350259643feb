/* The module's entry point, and what the provider says about itself. */
#include <inttypes.h>
#include <stdio.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>

#include "answers.h"
#include "provider.h"
#include "streams.h"

static const char *device_in_use(const provider_state *provider) {
  const sable_device *device = provider->device;
  return device ? sable_device_name(device) : "cpu";
}

static void print_timing(const provider_state *provider) {
  for (size_t i = 0; i < ALGORITHM_COUNT; i++)
    for (work_side side = 0; side < SIDE_COUNT; side++) {
      const work_meter *meter = &provider->meters[i][side];
      if (meter->calls)
        (void)fprintf(stderr, "sable: %s on %s: %" PRIu64 " calls, %" PRIu64 " bytes, %.6f s\n",
                      algorithms[i].name, side == SIDE_CPU ? "cpu" : device_in_use(provider),
                      meter->calls, meter->bytes, (double)meter->nanoseconds / 1e9);
    }
}

static void tear_down(provider_state *provider) {
  if (provider->settings.timing)
    print_timing(provider);
  streams_free_idle();
  OPENSSL_free(provider);
}

static const OSSL_PARAM *list_parameters(void *provider) {
  static const OSSL_PARAM list[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
                                    OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
                                    OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
                                    OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
                                    OSSL_PARAM_utf8_ptr("device", NULL, 0),
                                    OSSL_PARAM_utf8_ptr("device-in-use", NULL, 0),
                                    OSSL_PARAM_size_t("threshold", NULL),
                                    OSSL_PARAM_size_t("buffer-size", NULL),
                                    OSSL_PARAM_int("timing", NULL),
                                    OSSL_PARAM_uint64("cpu-calls", NULL),
                                    OSSL_PARAM_uint64("cpu-bytes", NULL),
                                    OSSL_PARAM_uint64("device-calls", NULL),
                                    OSSL_PARAM_uint64("device-bytes", NULL),
                                    OSSL_PARAM_END};
  (void)provider;
  return list;
}

static bool answer_counters(OSSL_PARAM params[], const provider_state *provider, work_side side) {
  uint64_t calls = 0;
  uint64_t bytes = 0;
  for (size_t i = 0; i < ALGORITHM_COUNT; i++) {
    calls += provider->meters[i][side].calls;
    bytes += provider->meters[i][side].bytes;
  }
  return answer_number(params, side == SIDE_CPU ? "cpu-calls" : "device-calls", calls) &&
         answer_number(params, side == SIDE_CPU ? "cpu-bytes" : "device-bytes", bytes);
}

static int get_parameters(const provider_state *provider, OSSL_PARAM params[]) {
  const provider_settings *settings = &provider->settings;
  return answer_text(params, OSSL_PROV_PARAM_NAME, "Sable GPU cipher provider") &&
         answer_text(params, OSSL_PROV_PARAM_VERSION, sable_version()) &&
         answer_text(params, OSSL_PROV_PARAM_BUILDINFO, sable_version()) &&
         answer_number(params, OSSL_PROV_PARAM_STATUS, !*settings->fault) &&
         answer_text(params, "device", settings->device) &&
         answer_text(params, "device-in-use", device_in_use(provider)) &&
         (!settings->has_threshold || answer_number(params, "threshold", settings->threshold)) &&
         answer_number(params, "buffer-size", settings->buffer_size) &&
         answer_number(params, "timing", settings->timing) &&
         answer_counters(params, provider, SIDE_CPU) &&
         answer_counters(params, provider, SIDE_DEVICE);
}

static const OSSL_ALGORITHM *query_operation(void *provider, int operation, int *no_cache) {
  (void)provider;
  *no_cache = 0;
  return operation == OSSL_OP_CIPHER ? offered_ciphers : NULL;
}

static bool find_core_functions(provider_state *provider, const OSSL_DISPATCH *core) {
  for (; core->function_id; core++) {
    if (core->function_id == OSSL_FUNC_CORE_GET_PARAMS)
      provider->get_configuration = OSSL_FUNC_core_get_params(core);
    else if (core->function_id == OSSL_FUNC_CORE_NEW_ERROR)
      provider->new_error = OSSL_FUNC_core_new_error(core);
    else if (core->function_id == OSSL_FUNC_CORE_VSET_ERROR)
      provider->set_error = OSSL_FUNC_core_vset_error(core);
  }
  return provider->get_configuration && provider->new_error && provider->set_error;
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                       const OSSL_DISPATCH **out, void **provctx) {
  static const OSSL_DISPATCH functions[] = {ENTRY(PROVIDER_TEARDOWN, tear_down),
                                            ENTRY(PROVIDER_GETTABLE_PARAMS, list_parameters),
                                            ENTRY(PROVIDER_GET_PARAMS, get_parameters),
                                            ENTRY(PROVIDER_QUERY_OPERATION, query_operation),
                                            {0, NULL}};
  provider_state *provider = OPENSSL_zalloc(sizeof *provider);
  if (!provider)
    return 0;
  provider->handle = handle;
  if (!find_core_functions(provider, in)) {
    OPENSSL_free(provider);
    return 0;
  }
  settings_read(provider);
  *out = functions;
  *provctx = provider;
  return 1;
}
