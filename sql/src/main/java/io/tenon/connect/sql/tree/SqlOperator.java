package io.tenon.connect.sql.tree;

/** The operators. {@code IS NOT NULL}, {@code NOT IN} and the like are {@link #NOT} of these. */
public enum SqlOperator {
  /** Takes two or more operands, as do {@link #AND} and {@link #CONCATENATE}. */
  OR,
  AND,
  NOT,
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  IS_NULL,
  IS_DISTINCT,
  /** Takes the value and then each member of the list. */
  IN,
  /** Takes the value, the lower bound and the upper bound. */
  BETWEEN,
  /** Takes the text, the pattern and an optional escape character. */
  LIKE,
  CONCATENATE,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  UNARY_PLUS,
  UNARY_MINUS,
  /** {@code collection[index]}. */
  SUBSCRIPT,
  /** {@code ARRAY[...]}, which takes the elements. */
  ARRAY,
  /** {@code MAP(...)}, which takes keys and values alternately. */
  MAP
}
