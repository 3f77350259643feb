/* Text and categories. A category stays a code for as long as it can: what is asked of its texts is
 * worked out once for each entry of the dictionary, and not in every row. */
#include <string.h>

#include "base/memory.h"
#include "table/plan/planner.h"

static sbl_term blank_text(uint32_t size, size_t present) {
  sbl_term text = sbl_term_number(SBL_TERM_TEXT, SBL_ZERO, present);
  text.text_size = size;
  return text;
}

sbl_term sbl_plan_text(sbl_planner *planner, const sbl_syntax *syntax) {
  sbl_graph *graph = &planner->graph;
  char *bytes = sbl_token_name(&syntax->token);
  const sbl_text literal = sbl_text_of(bytes ? bytes : "");
  sbl_term text = sbl_term_null();
  if (literal.length > SABLE_MAX_TEXT_SIZE)
    sbl_graph_refuse(graph, "this text has %zu bytes, and text has at most %d", literal.length,
                     SABLE_MAX_TEXT_SIZE);
  if (sbl_graph_check(graph, bytes ? SABLE_OK : SABLE_ERROR_MEMORY)) {
    uint64_t words[SBL_MAX_TEXT_WORDS];
    text = blank_text(literal.length > 0 ? (uint32_t)literal.length : 1, SBL_ONE);
    sbl_text_to_words(words, 1, text.text_size, literal);
    for (size_t i = 0; i < sbl_term_word_count(&text); i++)
      text.words[i] = sbl_node_integer(graph, words[i]);
  }
  sbl_free(bytes);
  return text;
}

/* A text whose words are nodes like `word`, from a category's dictionary. */
static sbl_term read_dictionary(sbl_graph *graph, const sbl_term *category, sbl_plan_node word) {
  sbl_term text = blank_text(category->text_size, category->present);
  word.column = category->column;
  for (; word.part < sbl_term_word_count(&text); word.part++) {
    word.interval = sbl_interval_of_type(sbl_text_word_type(text.text_size, word.part));
    text.words[word.part] = sbl_graph_add(graph, word);
  }
  return text;
}

static sbl_term entry_of(sbl_graph *graph, const sbl_term *category, size_t entry) {
  return read_dictionary(graph, category, (sbl_plan_node){.kind = SBL_NODE_ENTRY, .entry = entry});
}

static size_t entry_count(const sbl_planner *planner, const sbl_term *category) {
  return planner->inputs->dictionaries[category->column]->entry_count;
}

sbl_term sbl_term_decode(sbl_planner *planner, const sbl_term *term) {
  if (term->kind != SBL_TERM_CATEGORY)
    return *term;
  return read_dictionary(&planner->graph, term,
                         (sbl_plan_node){.kind = SBL_NODE_DECODE,
                                         .operands = (size_t[]){term->words[0]},
                                         .operand_count = 1});
}

/* Under encryption, which takes a choice for every entry. */
static sbl_term spell_out(sbl_planner *planner, const sbl_term *category) {
  sbl_graph *graph = &planner->graph;
  sbl_term text = blank_text(category->text_size, category->present);
  for (size_t code = 0; graph->status == SABLE_OK && code < entry_count(planner, category);
       code++) {
    const sbl_term entry = entry_of(graph, category, code);
    const size_t is_it = code == 0 ? SBL_ONE : sbl_node_equals(graph, category->words[0], code);
    for (size_t i = 0; i < sbl_term_word_count(&text); i++)
      text.words[i] = sbl_node_select(graph, is_it, entry.words[i], text.words[i]);
  }
  return text;
}

/* Pads text with zero bytes. Words past the last are SBL_ZERO already. */
static void widen(sbl_planner *planner, sbl_term *term, uint32_t size) {
  if (term->kind == SBL_TERM_CATEGORY)
    *term = spell_out(planner, term);
  if (term->kind == SBL_TERM_NULL) {
    *term = blank_text(size, SBL_ZERO);
    term->is_blank = true;
  }
  const size_t last = sbl_term_word_count(term) - 1;
  const uint32_t shift =
      sbl_text_word_type(size, last).bits - sbl_text_word_type(term->text_size, last).bits;
  term->words[last] = sbl_node_multiply(&planner->graph, term->words[last],
                                        sbl_node_integer(&planner->graph, (sbl_int128)1 << shift));
  term->text_size = size;
}

static bool is_number(const sbl_term *term) {
  return term->kind != SBL_TERM_NULL && !sbl_term_is_text(term);
}

void sbl_term_match(sbl_planner *planner, sbl_term *left, sbl_term *right) {
  if (!sbl_term_is_text(left) && !sbl_term_is_text(right))
    return;
  if (is_number(left) || is_number(right)) {
    sbl_graph_refuse(&planner->graph, "text and a number cannot be mixed; write text in single "
                                      "quotes, and a number without them");
    *left = *right = sbl_term_null();
    return;
  }
  const uint32_t size = left->text_size > right->text_size ? left->text_size : right->text_size;
  widen(planner, left, size);
  widen(planner, right, size);
}

static bool is_uniform_text(const sbl_graph *graph, const sbl_term *term) {
  bool is_uniform = term->kind == SBL_TERM_TEXT;
  for (size_t i = 0; i < sbl_term_word_count(term); i++)
    is_uniform &= sbl_node(graph, term->words[i])->is_uniform;
  return is_uniform;
}

/* Entries differ, so the text is at most one of them, and a row need only look for that code. */
static size_t compare_for_equality(sbl_planner *planner, const sbl_term *category,
                                   unsigned relation, const sbl_term *text) {
  sbl_graph *graph = &planner->graph;
  size_t wanted = sbl_node_integer(graph, entry_count(planner, category));
  for (size_t code = 0; code < entry_count(planner, category); code++) {
    const size_t matches =
        sbl_term_compare_text(planner, entry_of(graph, category, code), SBL_RELATION_EQUAL, *text);
    wanted = sbl_node_select(graph, matches, sbl_node_integer(graph, code), wanted);
  }
  return sbl_node_compare(graph, category->words[0], relation, wanted);
}

static size_t compare_category(sbl_planner *planner, const sbl_term *category, unsigned relation,
                               const sbl_term *text) {
  if (relation == SBL_RELATION_EQUAL || relation == SBL_RELATION_NOT_EQUAL)
    return compare_for_equality(planner, category, relation, text);
  sbl_graph *graph = &planner->graph;
  size_t cases[SBL_MAX_ENTRIES];
  for (size_t code = 0; code < entry_count(planner, category); code++) {
    const size_t holds =
        sbl_term_compare_text(planner, entry_of(graph, category, code), relation, *text);
    cases[code] = sbl_node_and(graph, holds, sbl_node_equals(graph, category->words[0], code));
  }
  return sbl_node_join(graph, SBL_NODE_OR, cases, entry_count(planner, category));
}

size_t sbl_term_compare_text(sbl_planner *planner, sbl_term left, unsigned relation,
                             sbl_term right) {
  if (left.kind == SBL_TERM_NULL || right.kind == SBL_TERM_NULL)
    return SBL_ZERO;
  if (left.kind == SBL_TERM_CATEGORY && is_uniform_text(&planner->graph, &right))
    return compare_category(planner, &left, relation, &right);
  if (right.kind == SBL_TERM_CATEGORY && is_uniform_text(&planner->graph, &left))
    return compare_category(planner, &right, sbl_relation_mirrored(relation), &left);
  sbl_term_match(planner, &left, &right);
  return sbl_node_compare_words(&planner->graph, left.words, relation, right.words,
                                sbl_term_word_count(&left));
}
