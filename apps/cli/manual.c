/* sable --manual: the page for man(1), made from the tables that give --help. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

static const char opening[] =
    ".SH NAME\n"
    "sable \\- compute on encrypted data, on a GPU or a CPU\n"
    ".SH SYNOPSIS\n"
    ".B sable\n"
    ".IR VERB \" [\" ARGUMENT ]...\n"
    ".br\n"
    ".B sable\n"
    ".RI [ VERB ]\n"
    ".B \\-\\-help\n"
    ".br\n"
    ".B sable\n"
    ".BR \\-\\-version \" | \" \\-\\-manual\n"
    ".SH DESCRIPTION\n"
    "Sable encrypts tables under TFHE, BFV or CKKS, and answers SQL on them with a key that "
    "cannot\n"
    "decrypt. It also runs block ciphers, and turns records under AES into an encrypted table.\n"
    "A verb that computes names its device on standard error.\n"
    ".SH VERBS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    "0 if the work is done, 1 if it was refused or failed, and 2 for wrong usage.\n"
    "A failure leaves no output file.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B OMP_NUM_THREADS\nHow many threads the CPU uses.\n"
    ".TP\n.B CUDA_VISIBLE_DEVICES\nWhich GPUs CUDA shows.\n"
    ".TP\n.B TMPDIR\nThe folder for scratch files.\n"
    ".SH EXAMPLES\n";

static const char example[] = "sable keygen -o keys\n"
                              "sable encrypt --key keys/public.key patients.csv -o t.sable\n"
                              "sable query --key keys/server.key t.sable \\\n"
                              "    'SELECT count(*) FROM t WHERE age > 50' -o r.sable\n"
                              "sable decrypt --key keys/secret.key r.sable";

/* So that roff reads no request in it, and prints ASCII that can be copied to a shell. */
static void print_span(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '.' && (i == 0 || text[i - 1] == '\n'))
      printf("\\&");
    switch (text[i]) {
    case '\\':
      printf("\\e");
      break;
    case '-':
      printf("\\-");
      break;
    case '\'':
      printf("\\(aq");
      break;
    case '^':
      printf("\\(ha");
      break;
    default:
      putchar(text[i]);
    }
  }
}

static void print_line(const char *text) {
  print_span(text, strlen(text));
  putchar('\n');
}

/* An example or a row of a table keeps its spaces, and what does not fit goes on under its last
 * column. */
static void print_row(const char *text, size_t length) {
  size_t last_column = 0;
  for (size_t i = 2; i < length; i++)
    if (text[i - 2] == ' ' && text[i - 1] == ' ' && text[i] != ' ')
      last_column = i;
  printf(".in +%zun\n.ti -%zun\n", last_column, last_column);
  print_span(text, length);
  puts("\n.in");
}

/* Prose is filled to the terminal's width. An indented line is a row. */
static void print_details(const char *text) {
  puts(".PP");
  while (*text) {
    const size_t length = strcspn(text, "\n");
    if (text[0] == ' ') {
      print_row(text, length);
    } else {
      print_span(text, length);
      puts(length == 0 ? ".PP" : "");
    }
    text += length + (text[length] == '\n');
  }
}

static void print_option(const cli_option *option) {
  puts(".TP");
  if (option->letter)
    printf("\\fB\\-%c\\fR, ", option->letter);
  printf("\\fB\\-\\-");
  print_span(option->name, strlen(option->name));
  if (option->value_name)
    printf(" \\fI%s", option->value_name);
  puts("\\fR");
  print_line(option->help);
  if (option->required)
    puts("(required)");
}

static void print_verb(const cli_verb *verb) {
  printf(".SS ");
  print_line(verb->name);
  printf(".B sable ");
  print_line(verb->name);
  if (*verb->usage)
    print_line(verb->usage);
  puts(".PP");
  print_line(verb->summary);
  if (verb->details)
    print_details(verb->details);
  for (size_t i = 0; i < cli_option_count(verb); i++)
    print_option(&verb->options[i]);
}

void cli_print_manual(const cli_verb *const *verbs) {
  printf(".TH SABLE 1 \"\" \"Sable %s\" \"User Commands\"\n.nh\n.ad l\n%s", sable_version(),
         opening);
  for (; *verbs; verbs++)
    print_verb(*verbs);
  printf("%s.EX\n", closing);
  print_line(example);
  puts(".EE\n.SH SEE ALSO\n.BR openssl\\-enc (1)");
}
