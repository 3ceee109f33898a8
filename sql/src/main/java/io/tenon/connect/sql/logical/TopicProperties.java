package io.tenon.connect.sql.logical;

import io.tenon.connect.core.format.MessageFormat;
import org.jspecify.annotations.Nullable;

/**
 * What a WITH clause says of a topic, with its defaults filled in. A null was not stated.
 *
 * @param wrapsValue whether a value of one column is a row, and not the column's bare value
 * @param window the window that follows the columns in each key
 * @param startFrom the time of the first record to read: {@link #EARLIEST}, {@link #LATEST}, or
 *     milliseconds since 1970
 */
public record TopicProperties(
    String name,
    TopicFormat key,
    TopicFormat value,
    boolean wrapsValue,
    @Nullable Integer partitions,
    @Nullable Short replicas,
    @Nullable Long retentionMs,
    long startFrom,
    @Nullable WindowedKey window) {
  public static final long EARLIEST = Long.MIN_VALUE;
  public static final long LATEST = Long.MAX_VALUE;

  public MessageFormat keyFormat() {
    return key.format();
  }

  public MessageFormat valueFormat() {
    return value.format();
  }
}
