package io.tenon.connect.sql.logical;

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
    MessageFormat keyFormat,
    MessageFormat valueFormat,
    boolean wrapsValue,
    @Nullable String keySchemaName,
    @Nullable String valueSchemaName,
    @Nullable Integer partitions,
    @Nullable Short replicas,
    @Nullable Long retentionMs,
    long startFrom,
    @Nullable WindowedKey window) {
  public static final long EARLIEST = Long.MIN_VALUE;
  public static final long LATEST = Long.MAX_VALUE;

  /** The formats of keys and values, named as in ksqlDB. NONE is for a stream with no key. */
  public enum MessageFormat {
    KAFKA,
    JSON,
    AVRO,
    NONE
  }
}
