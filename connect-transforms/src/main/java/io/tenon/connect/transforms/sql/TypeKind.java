package io.tenon.connect.transforms.sql;

/** The types of the language. */
enum TypeKind {
  /** Of the literal NULL. */
  NULL,
  /** Of a value with no schema, whose class tells its type. */
  ANY,
  BOOLEAN,
  // The numbers stand in the order in which they widen.
  INT,
  BIGINT,
  DECIMAL,
  DOUBLE,
  STRING,
  BYTES,
  DATE,
  TIME,
  TIMESTAMP,
  ARRAY,
  MAP,
  STRUCT;

  boolean isWhole() {
    return this == INT || this == BIGINT;
  }

  boolean isNumber() {
    return isWhole() || this == DECIMAL || this == DOUBLE;
  }

  boolean isTemporal() {
    return this == DATE || this == TIME || this == TIMESTAMP;
  }

  boolean isNested() {
    return this == ARRAY || this == MAP || this == STRUCT;
  }

  /** As a message names a value of it. */
  String withArticle() {
    return (name().matches("[AI].*") ? "an " : "a ") + name();
  }

  /** Of two numbers. */
  TypeKind wider(TypeKind other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
