/* A verb's table of options gives both its parser and its help. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

/* getopt_long gives this plus its index for an option without a letter. */
enum { FIRST_LONG_CODE = 256 };

typedef struct getopt_tables {
  struct option names[CLI_MAX_OPTIONS + 2];
  char letters[2 * CLI_MAX_OPTIONS + 3];
} getopt_tables;

const cli_option cli_help_option = {.name = "help", .help = "show the verb's help", .letter = 'h'};

size_t cli_option_count(const cli_verb *verb) {
  size_t count = 0;
  while (count < CLI_MAX_OPTIONS && verb->options[count].name)
    count++;
  return count;
}

static int option_code(const cli_verb *verb, size_t index) {
  const char letter = verb->options[index].letter;
  return letter ? letter : FIRST_LONG_CODE + (int)index;
}

static void print_option(const cli_option *option) {
  char spelling[64];
  (void)snprintf(spelling, sizeof spelling, "--%s %s", option->name,
                 option->value_name ? option->value_name : "");
  if (option->letter)
    printf("  -%c, %-20s %s\n", option->letter, spelling, option->help);
  else
    printf("      %-20s %s\n", spelling, option->help);
}

static void print_help(const cli_verb *verb) {
  printf("Usage: %s %s%s%s\n\n%s\n", cli_self.name, verb->name, *verb->usage ? " " : "",
         verb->usage, verb->summary);
  if (verb->details)
    printf("\n%s\n", verb->details);
  puts("\nOptions:");
  for (size_t i = 0; i < cli_option_count(verb); i++)
    print_option(&verb->options[i]);
  print_option(&cli_help_option);
}

static getopt_tables make_tables(const cli_verb *verb) {
  getopt_tables tables = {.names = {{"help", no_argument, NULL, 'h'}}, .letters = ":h"};
  char *next_letter = tables.letters + strlen(tables.letters);
  for (size_t i = 0; i < cli_option_count(verb); i++) {
    const cli_option *option = &verb->options[i];
    tables.names[i + 1] =
        (struct option){option->name, option->value_name ? required_argument : no_argument, NULL,
                        option_code(verb, i)};
    if (option->letter)
      *next_letter++ = option->letter;
    if (option->letter && option->value_name)
      *next_letter++ = ':';
  }
  return tables;
}

/* `word` is the last argument that getopt_long has finished with. */
static int take_option(cli_arguments *arguments, int code, const char *word) {
  const cli_verb *verb = arguments->verb;
  if (code == ':')
    return CLI_MISUSE(verb, "%s needs a value", word);
  for (size_t i = 0; i < cli_option_count(verb); i++) {
    const cli_option *option = &verb->options[i];
    cli_list *values = &arguments->values[i];
    if (code == '?' && optopt == option_code(verb, i))
      return CLI_MISUSE(verb, "--%s takes no value", option->name);
    if (code != option_code(verb, i))
      continue;
    if (values->count > 0 && !option->repeats)
      return CLI_MISUSE(verb, "--%s is given twice", option->name);
    if (option->value_name && !*optarg)
      return CLI_MISUSE(verb, "--%s needs a value", option->name);
    values->items[values->count++] = option->value_name ? optarg : "";
    return CLI_DONE;
  }
  if (optopt)
    return CLI_MISUSE(verb, "%s has no option -%c", verb->name, optopt);
  return CLI_MISUSE(verb, "%s has no option %s", verb->name, word);
}

static int check_complete(const cli_arguments *arguments) {
  const cli_verb *verb = arguments->verb;
  for (size_t i = 0; i < cli_option_count(verb); i++)
    if (verb->options[i].required && arguments->values[i].count == 0)
      return CLI_MISUSE(verb, "%s needs --%s %s", verb->name, verb->options[i].name,
                        verb->options[i].value_name);
  if (arguments->operands.count < verb->min_operands)
    return CLI_MISUSE(verb, "an argument is missing from: %s %s %s", cli_self.name, verb->name,
                      verb->usage);
  if (arguments->operands.count > verb->max_operands)
    return CLI_MISUSE(verb, "unexpected argument '%s'",
                      arguments->operands.items[verb->max_operands]);
  return CLI_DONE;
}

/* getopt_long takes abbreviations, which a later option could make ambiguous. */
static int check_spelling(const cli_verb *verb, const char *name, char **argv) {
  const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
  const size_t length = strcspn(word, "=");
  if (length < strlen("--") + strlen(name))
    return CLI_MISUSE(verb, "%s has no option %.*s, but it has --%s", verb->name, (int)length, word,
                      name);
  return CLI_DONE;
}

static int parse_and_run(cli_arguments *arguments, int argc, char **argv) {
  const getopt_tables tables = make_tables(arguments->verb);
  for (int code, index = -1;
       (code = getopt_long(argc, argv, tables.letters, tables.names, &index)) != -1; index = -1) {
    const char *long_name = index < 0 ? NULL : tables.names[index].name;
    if (long_name)
      CLI_TRY(check_spelling(arguments->verb, long_name, argv));
    if (code == 'h') {
      print_help(arguments->verb);
      return CLI_DONE;
    }
    CLI_TRY(take_option(arguments, code, argv[optind - 1]));
  }
  arguments->operands = (cli_list){(const char **)argv + optind, (size_t)(argc - optind)};
  CLI_TRY(check_complete(arguments));
  return arguments->verb->run(arguments);
}

int cli_run_verb(const cli_verb *verb, int argc, char **argv) {
  const char **slots = calloc((size_t)argc * CLI_MAX_OPTIONS, sizeof *slots);
  if (!slots)
    return CLI_FAIL("out of memory");
  cli_arguments arguments = {.verb = verb};
  for (size_t i = 0; i < CLI_MAX_OPTIONS; i++)
    arguments.values[i].items = slots + i * (size_t)argc;
  const int status = parse_and_run(&arguments, argc, argv);
  free(slots);
  return status;
}

cli_list cli_values(const cli_arguments *arguments, const char *name) {
  for (size_t i = 0; i < cli_option_count(arguments->verb); i++)
    if (strcmp(arguments->verb->options[i].name, name) == 0)
      return arguments->values[i];
  return (cli_list){NULL, 0};
}

const char *cli_value(const cli_arguments *arguments, const char *name) {
  const cli_list values = cli_values(arguments, name);
  return values.count > 0 ? values.items[0] : NULL;
}

bool cli_flag(const cli_arguments *arguments, const char *name) {
  return cli_values(arguments, name).count > 0;
}

bool cli_parse_integer(int64_t *value, const char *text, size_t length) {
  char *end = NULL;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return length > 0 && end == text + length && errno == 0;
}

int cli_read_number(uint32_t *number, const cli_arguments *arguments, const char *name, int least,
                    int most) {
  const char *text = cli_value(arguments, name);
  int64_t value = 0;
  if (!text)
    return CLI_DONE;
  if (!cli_parse_integer(&value, text, strlen(text)) || value < least || value > most)
    return CLI_MISUSE(arguments->verb, "--%s takes a whole number from %d to %d", name, least,
                      most);
  *number = (uint32_t)value;
  return CLI_DONE;
}
