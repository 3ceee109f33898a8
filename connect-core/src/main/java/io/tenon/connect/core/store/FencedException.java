package io.tenon.connect.core.store;

import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A {@link FencedInsert} stored nothing, because the server did not see its intents as the newest.
 * Either another task has claimed a stream, or the server is a replica that lags.
 */
public final class FencedException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public FencedException(@Nullable Throwable cause) {
    super("the insert was fenced", cause);
  }
}
