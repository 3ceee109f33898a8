package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;

/**
 * Limits the depth of a recursive walk over a value or a schema, so that the stack cannot overflow.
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

  /** Starts a new walk. A walk that ended with an exception has left the depth above zero. */
  public void reset() {
    depth = 0;
  }
}
