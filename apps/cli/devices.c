/* sable devices, and the choice of a device for the other verbs. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

int cli_open_named_stream(sable_stream **stream, const cli_verb *verb, const char *name) {
  return cli_check_usage(verb, sable_stream_open(stream, name ? name : "auto"));
}

int cli_open_stream(sable_stream **stream, const cli_arguments *arguments) {
  return cli_open_named_stream(stream, arguments->verb, cli_value(arguments, "device"));
}

bool cli_has_tfhe(const sable_device *device) {
  return sable_device_kind_of(device) != SABLE_DEVICE_OPENCL;
}

int cli_require_tfhe(const sable_device *device) {
  if (!cli_has_tfhe(device))
    return CLI_FAIL("%s runs block ciphers only; use --device cuda or cpu for TFHE, BFV and CKKS",
                    sable_device_name(device));
  return CLI_DONE;
}

int cli_check_device(const cli_arguments *arguments) {
  const char *name = cli_value(arguments, "device");
  if (!name || strcmp(name, "auto") == 0)
    return CLI_DONE;
  sable_device *device = NULL;
  CLI_TRY(cli_check_usage(arguments->verb, sable_device_find(&device, name)));
  CLI_TRY(cli_require_tfhe(device));
  if (sable_device_kind_of(device) != SABLE_DEVICE_CPU)
    cli_note("using cpu, not %s: secrets stay on the CPU", sable_device_name(device));
  return CLI_DONE;
}

void cli_report_device(const sable_stream *stream) {
  const sable_device *device = sable_stream_device(stream);
  cli_note("using %s (%s)", sable_device_name(device), sable_device_model(device));
}

static int print_device(size_t index) {
  const double gibibyte = 1 << 30;
  sable_device *device = NULL;
  size_t total = 0;
  size_t available = 0;
  CLI_TRY(cli_check(sable_device_at(&device, index)));
  CLI_TRY(cli_check(sable_device_memory(device, &total, &available)));
  printf("%-8s %s, %.1f of %.1f GiB free%s\n", sable_device_name(device),
         sable_device_model(device), (double)available / gibibyte, (double)total / gibibyte,
         cli_has_tfhe(device) ? "" : ", block ciphers only");
  return CLI_DONE;
}

static int run(const cli_arguments *arguments) {
  (void)arguments;
  for (size_t i = 0; i < sable_device_count(); i++)
    CLI_TRY(print_device(i));
  sable_device *gpu = NULL;
  if (sable_device_find(&gpu, "cuda") != SABLE_OK)
    cli_note("%s", sable_last_error());
  if (sable_device_find(&gpu, "opencl") != SABLE_OK)
    cli_note("%s", sable_last_error());
  return CLI_DONE;
}

const cli_verb cli_devices = {
    .name = "devices",
    .summary = "List the devices that --device can name.",
    .usage = "",
    .run = run,
};
