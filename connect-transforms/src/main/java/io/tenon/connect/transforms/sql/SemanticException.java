package io.tenon.connect.transforms.sql;

/** A statement cannot be parsed, or does not suit the types of its input. */
final class SemanticException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  SemanticException(String problem) {
    super(problem);
  }
}
