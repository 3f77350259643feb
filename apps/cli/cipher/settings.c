#include "settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "files.h"

enum {
  DEFAULT_PIECE_SIZE = 8 << 20,
  LARGEST_PIECE_SIZE = 1 << 30,
  DEFAULT_SECTOR_SIZE = 512,
  KEY_FILE_LIMIT = 1024,
  FEWEST_HEX_DIGITS = 16 /* fewer random bytes may all be digits by chance */
};

static const char hex_digits[] = "0123456789abcdefABCDEF";

/* The text stays out of the messages, since it may be a key. */
static int read_hex(uint8_t *bytes, size_t capacity, size_t *size, const cli_arguments *arguments,
                    const char *option) {
  const char *text = cli_value(arguments, option);
  const size_t length = strlen(text);
  if (strspn(text, hex_digits) != length)
    return CLI_MISUSE(arguments->verb, "--%s takes hexadecimal digits alone, with no 0x or spaces",
                      option);
  if (length % 2 != 0)
    return CLI_FAIL("--%s has %zu digits, but a byte takes two", option, length);
  if (!OPENSSL_hexstr2buf_ex(bytes, capacity, size, text, '\0'))
    return CLI_FAIL("--%s has more than %zu bytes", option, capacity);
  return CLI_DONE;
}

/* Leaves the size as it is if the option is absent. */
static int read_size(size_t *size, const cli_arguments *arguments, const char *option,
                     size_t largest) {
  const char *text = cli_value(arguments, option);
  if (!text)
    return CLI_DONE;
  static const char units[] = "KMG";
  char *end = NULL;
  const unsigned long long number = strtoull(text, &end, 10);
  const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
  const long shift = unit ? 10 * (unit - units + 1) : 0;
  if (!isdigit((unsigned char)*text) || end[unit != NULL] || number > largest >> shift ||
      number << shift < SABLE_CIPHER_MAX_BLOCK_SIZE)
    return CLI_MISUSE(arguments->verb, "--%s takes 16 to %zuM bytes, such as 4096 or 4K", option,
                      largest >> 20);
  *size = number << shift;
  return CLI_DONE;
}

static int read_variant(sable_aes_variant *variant, const cli_arguments *arguments) {
  static const char *const names[] = {"tables", "four-threads", "bitsliced"};
  const char *name = cli_value(arguments, "aes-variant");
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (!name || strcmp(name, names[i]) == 0) {
      *variant = (sable_aes_variant)i;
      return CLI_DONE;
    }
  return CLI_MISUSE(arguments->verb, "--aes-variant takes tables, four-threads or bitsliced");
}

static int check_options_apply(const sable_cipher_info *info, const cli_arguments *arguments) {
  const struct {
    const char *name;
    bool applies;
  } options[] = {{"iv-hex", info->mode != SABLE_MODE_ECB},
                 {"aad-file", info->mode == SABLE_MODE_GCM},
                 {"sector-size", info->mode == SABLE_MODE_XTS},
                 {"aes-variant", strncmp(info->name, "aes", 3) == 0}};
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    if (cli_flag(arguments, options[i].name) && !options[i].applies)
      return CLI_MISUSE(arguments->verb, "%s takes no --%s", info->name, options[i].name);
  if (cli_flag(arguments, "key-file") == cli_flag(arguments, "key-hex"))
    return CLI_MISUSE(arguments->verb, "cipher needs either --key-file FILE or --key-hex HEX");
  return CLI_DONE;
}

static int read_iv(cipher_settings *settings, const cli_arguments *arguments) {
  const sable_cipher_info *info = settings->info;
  settings->iv_size = info->iv_size;
  if (cli_flag(arguments, "iv-hex"))
    return read_hex(settings->iv, sizeof settings->iv, &settings->iv_size, arguments, "iv-hex");
  if (info->mode != SABLE_MODE_ECB && info->mode != SABLE_MODE_XTS)
    return CLI_MISUSE(arguments->verb, "%s needs an IV of %zu bytes in --iv-hex", info->name,
                      info->iv_size);
  return CLI_DONE;
}

int cipher_read_settings(cipher_settings *settings, const cli_arguments *arguments) {
  const char *action = arguments->operands.items[0];
  const bool encrypt = strcmp(action, "encrypt") == 0;
  if (!encrypt && strcmp(action, "decrypt") != 0)
    return CLI_MISUSE(arguments->verb, "cipher takes encrypt or decrypt, not '%s'", action);
  *settings = (cipher_settings){.direction = encrypt ? SABLE_ENCRYPT : SABLE_DECRYPT,
                                .options = {.struct_size = sizeof settings->options,
                                            .no_padding = cli_flag(arguments, "no-pad")},
                                .piece_size = DEFAULT_PIECE_SIZE};
  CLI_TRY(cli_check_usage(arguments->verb,
                          sable_cipher_find(&settings->info, cli_value(arguments, "cipher"))));
  CLI_TRY(check_options_apply(settings->info, arguments));
  CLI_TRY(read_variant(&settings->options.aes_variant, arguments));
  CLI_TRY(read_size(&settings->piece_size, arguments, "buffer-size", LARGEST_PIECE_SIZE));
  if (settings->info->mode == SABLE_MODE_XTS) {
    size_t sector = DEFAULT_SECTOR_SIZE;
    CLI_TRY(read_size(&sector, arguments, "sector-size", SABLE_CIPHER_MAX_SECTOR_SIZE));
    settings->options.sector_size = sector;
    settings->piece_size = (settings->piece_size + sector - 1) / sector * sector;
  }
  return read_iv(settings, arguments);
}

/* Digits and white space, as editors save them: with a byte order mark, or as UTF-16, too. */
static bool is_hex_text(const uint8_t *bytes, size_t size) {
  const bool wide = size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0;
  size_t start = wide ? 2 : 0;
  if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
    start = 3;
  size_t digit_count = 0;
  for (size_t i = start; i < size; i += wide ? 2 : 1) {
    if (!isxdigit(bytes[i]) && !isspace(bytes[i]))
      return false;
    digit_count += isxdigit(bytes[i]) != 0;
  }
  return digit_count >= FEWEST_HEX_DIGITS;
}

static int read_key_file(uint8_t key[KEY_FILE_LIMIT], size_t *size, const char *path,
                         const sable_cipher_info *info) {
  cipher_source file;
  CLI_TRY(cipher_source_open(&file, path));
  const int status = cipher_source_read(&file, key, KEY_FILE_LIMIT, size);
  cipher_source_close(&file);
  CLI_TRY(status);
  if (is_hex_text(key, *size))
    return CLI_FAIL("%s is hex text, but --key-file takes raw bytes; convert it with 'xxd -r -p', "
                    "or use --key-hex",
                    file.name);
  if (*size == KEY_FILE_LIMIT)
    return CLI_FAIL("%s is far too long for a key; %s takes %zu raw bytes", file.name, info->name,
                    info->key_size);
  if (*size == info->key_size + 1 && key[*size - 1] == '\n')
    return CLI_FAIL("%s has a line break after the key's %zu bytes; remove it, or use --key-hex",
                    file.name, info->key_size);
  return CLI_DONE;
}

int cipher_create(sable_cipher **cipher, const cipher_settings *settings,
                  const cli_arguments *arguments) {
  uint8_t key[KEY_FILE_LIMIT];
  size_t size = 0;
  char *hex = (char *)cli_value(arguments, "key-hex");
  int status = hex ? read_hex(key, sizeof key, &size, arguments, "key-hex")
                   : read_key_file(key, &size, cli_value(arguments, "key-file"), settings->info);
  if (status == CLI_DONE)
    status =
        cli_check(sable_cipher_create(cipher, settings->info->name, key, size, &settings->options));
  OPENSSL_cleanse(key, sizeof key);
  if (hex)
    OPENSSL_cleanse(hex, strlen(hex));
  return status;
}
