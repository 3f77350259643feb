/* sable bench: which rows run, and how they are printed. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct bench_row {
  const char *name;
  const char *unit;
  bench_function *run; /* NULL for a block cipher */
  bench_cipher cipher;
  bool needs_data;
  bool slow_on_cpu; /* there it runs only if a prefix names it */
} bench_row;

static const bench_row rows[] = {
    {"tfhe.bootstrap.throughput", "1/s", .run = bench_tfhe_bootstrap_throughput},
    {"tfhe.keyswitch.throughput", "1/s", .run = bench_tfhe_keyswitch_throughput},
    {"tfhe.bootstrap.core", "1/s", .run = bench_tfhe_bootstrap_core},
    {"tfhe.classic.throughput", "1/s", .run = bench_tfhe_classic_throughput},
    {"tfhe.gate.throughput", "1/s", .run = bench_tfhe_gate_throughput},
    {"tfhe.bootstrap.latency.1", "ms", .run = bench_tfhe_bootstrap_latency_1},
    {"tfhe.bootstrap.latency.32", "ms", .run = bench_tfhe_bootstrap_latency_32},
    {"tfhe.bootstrap.latency.132", "ms", .run = bench_tfhe_bootstrap_latency_132,
     .slow_on_cpu = true},
    {"tfhe.bootstrap6.latency", "ms", .run = bench_tfhe_bootstrap6_latency, .slow_on_cpu = true},
    {"tfhe.lookup16.latency", "ms", .run = bench_tfhe_lookup16_latency, .slow_on_cpu = true},
    {"int.u64.add.throughput", "1/s", .run = bench_int_add_throughput, .slow_on_cpu = true},
    {"int.u64.greater.throughput", "1/s", .run = bench_int_greater_throughput, .slow_on_cpu = true},
    {"int.u64.multiply.throughput", "1/s", .run = bench_int_multiply_throughput,
     .slow_on_cpu = true},
    {"int.u64.add.latency", "ms", .run = bench_int_add_latency, .slow_on_cpu = true},
    {"int.u64.greater.latency", "ms", .run = bench_int_greater_latency},
    {"int.u64.multiply.latency", "ms", .run = bench_int_multiply_latency, .slow_on_cpu = true},
    {"int.u64.divide.latency", "ms", .run = bench_int_divide_latency, .slow_on_cpu = true},
    {"query.randhie", "s", .run = bench_query_randhie, .needs_data = true, .slow_on_cpu = true},
    {"transcipher.aes128.block", "ms", .run = bench_transcipher_block, .slow_on_cpu = true},
    {"transcipher.aes128.latency", "ms", .run = bench_transcipher_latency, .slow_on_cpu = true},
    {"ring.ntt16", "us", .run = bench_ring_ntt16},
    {"bfv13.multiply", "us", .run = bench_bfv13_multiply},
    {"bfv13.multiply.throughput", "1/s", .run = bench_bfv13_multiply_throughput},
    {"bfv14.multiply", "us", .run = bench_bfv14_multiply},
    {"bfv14.multiply.throughput", "1/s", .run = bench_bfv14_multiply_throughput},
    {"bfv14.rotate", "us", .run = bench_bfv14_rotate},
    {"bfv14.rotate.throughput", "1/s", .run = bench_bfv14_rotate_throughput},
    {"bfv14.encode", "us", .run = bench_bfv14_encode},
    {"bfv15.multiply", "us", .run = bench_bfv15_multiply},
    {"bfv15.multiply.throughput", "1/s", .run = bench_bfv15_multiply_throughput},
    {"ckks14.multiply", "us", .run = bench_ckks14_multiply},
    {"ckks14.multiply.throughput", "1/s", .run = bench_ckks14_multiply_throughput},
    {"ckks15.multiply", "us", .run = bench_ckks15_multiply},
    {"ckks15.multiply.throughput", "1/s", .run = bench_ckks15_multiply_throughput},
    {"ckks16.multiply", "us", .run = bench_ckks16_multiply},
    {"ckks16.multiply.throughput", "1/s", .run = bench_ckks16_multiply_throughput},
    {"ckks16.multiply.scale40", "us", .run = bench_ckks16_multiply_scale40},
    {"ckks16.rotate", "us", .run = bench_ckks16_rotate},
    {"ckks16.rotate.throughput", "1/s", .run = bench_ckks16_rotate_throughput},
    {"ckks16.encode", "us", .run = bench_ckks16_encode},
    {"ckks16.decode", "us", .run = bench_ckks16_decode},
    {"ckks16.bootstrap", "ms", .run = bench_ckks16_bootstrap, .slow_on_cpu = true},
    {"cipher.aes128.ctr", "GB/s", .cipher = {.name = "aes-128-ctr"}},
    {"cipher.aes256.ctr", "GB/s", .cipher = {.name = "aes-256-ctr"}},
    {"cipher.aes128.cbc-decrypt", "GB/s", .cipher = {.name = "aes-128-cbc", .decrypt = true}},
    {"cipher.aes256.xts", "GB/s", .cipher = {.name = "aes-256-xts", .part_size = 4096}},
    {"cipher.aes256.gcm", "GB/s", .cipher = {.name = "aes-256-gcm"}},
    {"cipher.camellia128.ecb", "GB/s", .cipher = {.name = "camellia-128-ecb"}},
    {"cipher.blowfish.ecb", "GB/s", .cipher = {.name = "bf-ecb"}},
    {"cipher.cast5.ecb", "GB/s", .cipher = {.name = "cast5-ecb"}},
    {"cipher.des.ecb", "GB/s", .cipher = {.name = "des-ecb"}},
    {"cipher.idea.ecb", "GB/s", .cipher = {.name = "idea-ecb"}},
    {"cipher.aes128.ctr.bitsliced", "GB/s",
     .cipher = {.name = "aes-128-ctr", .variant = SABLE_AES_BITSLICED}},
    {"cipher.aes128.cbc-encrypt.batch", "GB/s",
     .cipher = {.name = "aes-128-cbc", .part_size = 4096}},
    {"cipher.aes128.ctr.opencl", "GB/s", .cipher = {.name = "aes-128-ctr", .opencl = true}},
    {"cipher.aes128.ctr.pinned", "GB/s",
     .cipher = {.name = "aes-128-ctr", .memory = BENCH_PINNED, .size = 256 << 20}},
    {"cipher.des3.ecb.host", "GB/s",
     .cipher = {.name = "des-ede3-ecb", .memory = BENCH_ORDINARY, .size = 16 << 20}},
};

enum { ROW_COUNT = sizeof rows / sizeof *rows };

/* Marks the rows that the operands name. */
static int find_named_rows(bool named[ROW_COUNT], const cli_arguments *arguments) {
  for (size_t i = 0; i < arguments->operands.count; i++) {
    const char *prefix = arguments->operands.items[i];
    bool found = false;
    for (size_t row = 0; row < ROW_COUNT; row++) {
      if (strncmp(rows[row].name, prefix, strlen(prefix)) != 0)
        continue;
      if (rows[row].needs_data && !cli_value(arguments, "data"))
        return CLI_MISUSE(arguments->verb, "%s needs --data", rows[row].name);
      found = named[row] = true;
    }
    if (!found)
      return CLI_MISUSE(arguments->verb, "no benchmark's name begins with '%s'", prefix);
  }
  return CLI_DONE;
}

static bool runs_unnamed(const bench_row *row, const bench_session *session) {
  if (row->run && !cli_has_tfhe(sable_stream_device(session->stream)))
    return false;
  if (row->needs_data && !session->data_folder) {
    cli_note("leaving out %s, which needs --data", row->name);
    return false;
  }
  if (row->slow_on_cpu && bench_on_cpu(session->stream)) {
    cli_note("leaving out %s, which is slow on a CPU; name it to run it", row->name);
    return false;
  }
  return true;
}

static void print_json_text(const char *key, const char *text) {
  printf(", \"%s\": \"", key);
  for (; *text; text++)
    if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
      printf("\\u%04x", (unsigned)*text);
    else
      putchar(*text);
  putchar('"');
}

void bench_begin_json(const char *name, const char *unit, const bench_result *result) {
  printf("{\"name\": \"%s\", \"value\": %.9g", name, result->value);
  print_json_text("unit", unit);
  print_json_text("device", sable_device_model(result->device));
  printf(", \"checked\": %s", result->checked ? "true" : "false");
  print_json_text("workload", result->workload);
}

static void print_json(const bench_row *row, const bench_result *result) {
  bench_begin_json(row->name, row->unit, result);
  puts("}");
}

static int decimals_of(double value) {
  if (value < 10)
    return 3;
  return value < 1000 ? 2 : 0;
}

static void print_plain(const bench_row *row, const bench_result *result) {
  printf("%-32s %12.*f %-4s %s on %s\n    %s\n", row->name, decimals_of(result->value),
         result->value, row->unit, result->checked ? "checked" : "WRONG",
         sable_device_model(result->device), result->workload);
}

static int run_row(bench_session *session, const bench_row *row, bool json) {
  bench_result result = {.device = sable_stream_device(session->stream)};
  if (row->run)
    CLI_TRY(cli_require_tfhe(result.device));
  CLI_TRY(row->run ? row->run(session, &result) : bench_cipher_row(session, &result, &row->cipher));
  (json ? print_json : print_plain)(row, &result);
  (void)fflush(stdout);
  if (!result.checked)
    return CLI_FAIL("%s gave a wrong result; run 'sable selftest' on this device", row->name);
  return cli_interrupted() ? CLI_FAILED : CLI_DONE;
}

static int run_rows(bench_session *session, const bool named[ROW_COUNT],
                    const cli_arguments *arguments) {
  size_t run_count = 0;
  if (arguments->operands.count == 0 && !cli_has_tfhe(sable_stream_device(session->stream)))
    cli_note("leaving out TFHE, which this device does not run");
  for (size_t i = 0; i < ROW_COUNT; i++) {
    if (!named[i] && (arguments->operands.count > 0 || !runs_unnamed(&rows[i], session)))
      continue;
    if (rows[i].cipher.opencl && !bench_opencl_device(session)) {
      cli_note("leaving out %s, since OpenCL lists no GPU", rows[i].name);
      continue;
    }
    CLI_TRY(run_row(session, &rows[i], cli_flag(arguments, "json")));
    run_count++;
  }
  return run_count > 0 ? CLI_DONE : CLI_FAILED;
}

/* Containers often hold NVIDIA's OpenCL driver without the file that registers it. This may change
 * OpenCL's numbers, so it is left undone when the user names one. */
static void offer_nvidia_opencl(const char *device_name) {
  if (!device_name || !strstr(device_name, "opencl"))
    (void)setenv("OCL_ICD_FILENAMES", "libnvidia-opencl.so.1", false);
}

static int run(const cli_arguments *arguments) {
  bool named[ROW_COUNT] = {false};
  const bool sweep = cli_flag(arguments, "sweep");
  if (sweep && arguments->operands.count > 0)
    return CLI_MISUSE(arguments->verb, "--sweep takes no PREFIX");
  CLI_TRY(find_named_rows(named, arguments));
  offer_nvidia_opencl(cli_value(arguments, "device"));
  bench_session session = {.data_folder = cli_value(arguments, "data")};
  CLI_TRY(cli_open_stream(&session.stream, arguments));
  cli_report_device(session.stream);
  const int status = sweep ? bench_sweep(&session) : run_rows(&session, named, arguments);
  bench_cipher_data_free(&session.cipher_data);
  cli_tfhe_keys_free(&session.tfhe);
  sable_stream_free(session.stream);
  return status;
}

static const char *row_name_at(size_t index) {
  return index < ROW_COUNT ? rows[index].name : NULL;
}

const cli_verb cli_bench = {
    .name = "bench",
    .summary = "Measure a device's speed, and check what it computed.",
    .usage = "[--json] [--data DIR] [--device NAME] [--sweep | PREFIX...]",
    .details = "Runs the benchmarks whose names begin with a PREFIX, or all of them:\n"
               "  tfhe.bootstrap.throughput  keyswitch and bootstrap, in a large batch\n"
               "  tfhe.keyswitch.throughput  the keyswitch alone\n"
               "  tfhe.bootstrap.core        keyswitch and bootstrap on one thread of the CPU\n"
               "  tfhe.classic.throughput    as the first, with the classic bootstrap\n"
               "  tfhe.gate.throughput       boolean gates, in a large batch\n"
               "  tfhe.bootstrap.latency.N   one lookup of 1, 32 or 132 blocks, waited for\n"
               "  tfhe.bootstrap6.latency    the same, of one 6-bit block\n"
               "  tfhe.lookup16.latency      one lookup from 16 bits to 16, waited for\n"
               "  int.u64.OP.throughput      add, greater or multiply, on arrays of integers\n"
               "  int.u64.OP.latency         the same, or divide, on one pair, waited for\n"
               "  query.randhie              a query on DIR/randhie.csv\n"
               "  transcipher.aes128.WHAT    AES under TFHE: block (to a table), or latency\n"
               "  ring.ntt16                 the forward NTT of one limb at N = 2^16\n"
               "  bfvN.multiply              one product at N = 2^13, 2^14 or 2^15, waited for\n"
               "  bfv14.OPERATION            likewise: rotate, encode\n"
               "  bfvN.OPERATION.throughput  products or rotations, in a batch\n"
               "  ckksN.multiply             one product at N = 2^14, 2^15 or 2^16, waited for\n"
               "  ckks16.OPERATION           likewise: rotate, encode, decode, multiply.scale40\n"
               "  ckks16.bootstrap           one bootstrap of all slots, with its set-up's time\n"
               "  ckksN.OPERATION.throughput products or rotations, in a batch\n"
               "  cipher.NAME.MODE           block ciphers, such as cipher.aes128.ctr\n"
               "On a CPU, the slowest run only if named.",
    .options = {{"json", .help = "print one JSON object a line"},
                {"data", "DIR", .help = "the folder that holds randhie.csv"},
                {"sweep", .help = "print each cipher's speed by size of message, as JSON"},
                CLI_DEVICE_OPTION},
    .max_operands = SIZE_MAX,
    .operand_choices.word_at = row_name_at,
    .run = run,
};
