package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;

/**
 * Counts how deep a walk of a value or a schema has gone, so that it stops before the stack does.
 */
public final class DepthLimit {
  private final String subject;
  private int depth;

  public DepthLimit(String walked) {
    this.subject = walked;
  }

  public static BadRecordException tooDeep(String walked) {
    return new BadRecordException(walked + " is nested more than " + Json.MAX_DEPTH + " deep");
  }

  public void enter() {
    if (++depth > Json.MAX_DEPTH) {
      throw tooDeep(subject);
    }
  }

  public void leave() {
    depth--;
  }

  /** Starts a walk. One that ended with an exception has not left what it entered. */
  public void reset() {
    depth = 0;
  }
}
