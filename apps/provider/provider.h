/* One loaded instance of the provider: its settings, its counters and its way to report errors. */
#ifndef PROVIDER_PROVIDER_H
#define PROVIDER_PROVIDER_H

#include <stdatomic.h>
#include <stdint.h>

#include <openssl/core_dispatch.h>
#include <openssl/proverr.h>

#include "algorithms.h"
#include "sable/device.h"

#define ENTRY(id, function)                                                                        \
  { OSSL_FUNC_##id, (void (*)(void))(function) }

typedef struct provider_settings {
  char device[24];
  bool has_threshold; /* otherwise each cipher has its own */
  size_t threshold;
  size_t buffer_size;
  bool timing;
  char fault[192]; /* empty, or what is wrong with them */
} provider_settings;

typedef enum work_side { SIDE_CPU, SIDE_DEVICE, SIDE_COUNT } work_side;

typedef struct work_meter {
  _Atomic uint64_t calls;
  _Atomic uint64_t bytes;
  _Atomic uint64_t nanoseconds; /* only with the timing setting */
} work_meter;

typedef struct provider_state {
  const OSSL_CORE_HANDLE *handle;
  OSSL_FUNC_core_get_params_fn *get_configuration;
  OSSL_FUNC_core_new_error_fn *new_error;
  OSSL_FUNC_core_vset_error_fn *set_error;
  provider_settings settings;

  sable_device *_Atomic device; /* NULL until it has been started */
  atomic_bool start_failed;
  _Atomic uint64_t forgone_nanoseconds; /* of CPU time, in calls that a running GPU would take */
  work_meter meters[ALGORITHM_COUNT][SIDE_COUNT];
} provider_state;

/* Adds a PROV_R_ reason and a message to OpenSSL's error queue. Returns false. */
__attribute__((format(printf, 3, 4))) bool provider_fail(const provider_state *provider, int reason,
                                                         const char *format, ...);

/* Whether a call into the library succeeded; if not, its message is queued with this reason. */
bool provider_check(const provider_state *provider, int reason, sable_status status);

/* Fills in the settings from the provider's section of the configuration. OpenSSL passes over a
 * provider that fails to load without a word, so a bad one is kept to fail each cipher instead. */
void settings_read(provider_state *provider);

#endif
