package io.tenon.connect.core.store;

import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A write stored nothing, because another task has come first. For a {@link FencedInsert}, the
 * server did not see its intents as the newest, which also happens on a replica that lags. For a
 * replay of dead letters, another replay may have written to the table.
 */
public final class FencedException extends ConnectException {
  private static final long serialVersionUID = 1L;

  public FencedException(@Nullable Throwable cause) {
    super("the insert was fenced", cause);
  }
}
