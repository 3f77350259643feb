/* sable --complete WORD...: what the scripts in packaging/completion offer for the last word, which
 * may be empty. The first line is "files", "folders" or "words". After "words" comes one a line,
 * perhaps with a colon and its meaning. The shell keeps those that fit what was typed. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

/* How far the finished words have taken a verb's arguments. */
typedef struct position {
  bool given[CLI_MAX_OPTIONS];
  const cli_option *awaiting_value;
  size_t operand_count;
  bool options_ended;
} position;

static bool has_choices(cli_choices choices) {
  return choices.words || choices.word_at;
}

static void offer_choices(cli_choices choices) {
  puts("words");
  for (size_t i = 0; choices.word_at && choices.word_at(i); i++)
    puts(choices.word_at(i));
  if (!choices.words)
    return;
  for (const char *next = choices.words; *next; next++)
    putchar(*next == ' ' ? '\n' : *next);
  putchar('\n');
}

static void offer_value(const cli_option *option) {
  const char *name = option && option->value_name ? option->value_name : "";
  if (strcmp(name, "DIR") == 0)
    puts("folders");
  else if (strcmp(name, "FILE") == 0 || strcmp(name, "KEY") == 0 || strcmp(name, "TABLE") == 0)
    puts("files");
  else
    offer_choices(option ? option->choices : (cli_choices){0});
}

static void offer_options(const cli_verb *verb, const position *at) {
  puts("words");
  for (size_t i = 0; i < cli_option_count(verb); i++)
    if (!at->given[i] || verb->options[i].repeats)
      printf("--%s:%s\n", verb->options[i].name, verb->options[i].help);
  printf("--%s:%s\n", cli_help_option.name, cli_help_option.help);
}

static void offer_verbs(const cli_verb *const *verbs, const char *word) {
  puts("words");
  if (word[0] == '-')
    puts("--help:list the verbs\n--version:print the version\n--manual:print the manual, in roff");
  else
    for (; *verbs; verbs++)
      printf("%s:%s\n", (*verbs)->name, (*verbs)->summary);
}

/* Takes --name, --name=VALUE, -x or -xVALUE. */
static const cli_option *find_option(const cli_verb *verb, const char *word) {
  for (size_t i = 0; i < cli_option_count(verb); i++) {
    const cli_option *option = &verb->options[i];
    if (word[1] != '-' ? word[1] == option->letter
                       : strcspn(word + 2, "=") == strlen(option->name) &&
                             strncmp(word + 2, option->name, strlen(option->name)) == 0)
      return option;
  }
  return NULL;
}

static bool holds_value(const char *option_word) {
  return option_word[1] == '-' ? strchr(option_word, '=') != NULL : strlen(option_word) > 2;
}

static void pass_word(position *at, const cli_verb *verb, const char *word) {
  if (at->awaiting_value) {
    at->awaiting_value = NULL;
  } else if (at->options_ended || word[0] != '-' || !word[1]) {
    at->operand_count++;
  } else if (strcmp(word, "--") == 0) {
    at->options_ended = true;
  } else {
    const cli_option *option = find_option(verb, word);
    if (!option)
      return;
    at->given[option - verb->options] = true;
    if (option->value_name && !holds_value(word))
      at->awaiting_value = option;
  }
}

static void offer_argument(const cli_verb *verb, const position *at, const char *word) {
  const bool is_option = word[0] == '-' && !at->options_ended;
  if (at->awaiting_value)
    offer_value(at->awaiting_value);
  else if (is_option && word[1] == '-' && holds_value(word))
    offer_value(find_option(verb, word));
  else if (is_option || at->operand_count >= verb->max_operands)
    offer_options(verb, at);
  else if (at->operand_count == 0 && has_choices(verb->actions))
    offer_choices(verb->actions);
  else if (has_choices(verb->operand_choices))
    offer_choices(verb->operand_choices);
  else
    puts("files");
}

void cli_print_completions(const cli_verb *const *verbs, cli_list words) {
  if (words.count < 2) {
    offer_verbs(verbs, words.count ? words.items[0] : "");
    return;
  }
  while (*verbs && strcmp((*verbs)->name, words.items[0]) != 0)
    verbs++;
  if (!*verbs) {
    puts("words");
    return;
  }
  position at = {0};
  for (size_t i = 1; i + 1 < words.count; i++)
    pass_word(&at, *verbs, words.items[i]);
  offer_argument(*verbs, &at, words.items[words.count - 1]);
}
