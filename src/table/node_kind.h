/* The operations on integers that plans (plan/plan.h) and formulas (formula.h) are made of. Files
 * hold these values. */
#ifndef SBL_TABLE_NODE_KIND_H
#define SBL_TABLE_NODE_KIND_H

/* A comparison is the set of outcomes for which it holds. */
typedef enum sbl_relation {
  SBL_RELATION_LESS = 1,
  SBL_RELATION_EQUAL = 2,
  SBL_RELATION_LESS_OR_EQUAL = 3,
  SBL_RELATION_GREATER = 4,
  SBL_RELATION_NOT_EQUAL = 5,
  SBL_RELATION_GREATER_OR_EQUAL = 6
} sbl_relation;

typedef enum sbl_plan_node_kind {
  /* Arithmetic. */
  SBL_NODE_COLUMN = 0, /* `part` of `column`, in this row */
  SBL_NODE_CONSTANT = 1,
  /* The same number at a larger scale: its operand's integer times `constant`. */
  SBL_NODE_RESCALE = 2,
  SBL_NODE_NEGATE = 3,
  SBL_NODE_ADD = 4,      /* of two operands that have the node's scale */
  SBL_NODE_SUBTRACT = 5, /* likewise, and neither is a constant */
  SBL_NODE_MULTIPLY = 6, /* of two operands, perhaps one node twice, whose scales add up */
  /* The rest needs TFHE. */
  SBL_NODE_PARAMETER = 7, /* `part` of `column`, in the one row of the parameters */
  SBL_NODE_ENTRY = 8,     /* word `part` of `entry`, in the dictionary of the table's `column` */
  /* These two truncate, as in C, and either operand may be a constant. For a divisor of 0 they give
   * any value of the node's type: if that can happen, the interval is the whole type. */
  SBL_NODE_DIVIDE = 9,
  SBL_NODE_REMAINDER = 10,
  SBL_NODE_ABS = 11,
  SBL_NODE_LEAST = 12, /* of two operands that have the node's scale; the last may be a constant */
  SBL_NODE_GREATEST = 13,
  /* A condition, then the values if it holds and if not, which may be constants. */
  SBL_NODE_SELECT = 14,
  /* The left side's k words and then the right's, each the most significant first. The first pair
   * that differs decides. With k > 1 no word is negative, any may be a constant, and the two of a
   * pair may differ in width. With k = 1 they have one scale, and only the last may be a constant.
   */
  SBL_NODE_COMPARE = 15,
  SBL_NODE_NOT = 16,
  SBL_NODE_AND = 17, /* of two or more different conditions */
  SBL_NODE_OR = 18,
  /* These two are only in formulas, so no executor sees them. */
  SBL_NODE_INPUT = 19,  /* a decrypted output, or a group's key */
  SBL_NODE_DECODE = 20, /* a word of the text whose code in a dictionary is the operand */
  /* This needs CKKS, and is in no formula. `entry` is its kind, and `constant` any stated gap. */
  SBL_NODE_FUNCTION = 21
} sbl_plan_node_kind;

#endif
