package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;

/** A stretch of a statement's text, for messages. Positions count characters from 1. */
record NodeLocation(String source, int start, int end) {
  private static final int LONGEST_EXCERPT = 60;

  String text() {
    return source.substring(start, end);
  }

  /** The statement is wrong, whatever values a record holds. */
  SemanticException semanticError(String problem) {
    return new SemanticException(this + ": " + problem);
  }

  BadRecordException badRecord(String problem) {
    return new BadRecordException(this + ": " + problem);
  }

  /** The coercion, with this place in its failures. */
  Coercion withContext(Coercion coercion) {
    return value -> {
      try {
        return coercion.apply(value);
      } catch (BadRecordException e) {
        throw e.at(toString());
      }
    };
  }

  @Override
  public String toString() {
    String excerpt =
        end - start > LONGEST_EXCERPT
            ? source.substring(start, start + LONGEST_EXCERPT) + "..."
            : text();
    return "at position "
        + (start + 1)
        + (start == end ? "" : ", " + excerpt.replaceAll("\\s+", " "));
  }
}
