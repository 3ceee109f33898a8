package io.tenon.connect.transforms.lookup.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.cluster.ClientOptions;
import io.tenon.connect.transforms.format.Format;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a table holds, and where it is stored. Lookups with equal options share one table.
 *
 * @param joinColumns the columns by which rows are found
 * @param historyMs 0 to keep only each key's last row
 * @param directory null for a table in memory
 */
public record TopicTableOptions(
    ClientOptions client,
    String topic,
    Format keys,
    Format values,
    List<String> joinColumns,
    long historyMs,
    boolean skipsBadRows,
    boolean ignoresExpiredRows,
    @Nullable Path directory,
    long maxBytes,
    long stalenessMs) {
  public boolean keepsHistory() {
    return historyMs > 0;
  }

  /**
   * The name of the table's store on disk. Two tables have the same name exactly when each could
   * resume from the other's store.
   */
  public String storeName() {
    List<Object> contents =
        List.of(
            client.servers(),
            keys.name(),
            new TreeMap<>(keys.options()),
            values.name(),
            new TreeMap<>(values.options()),
            joinColumns,
            historyMs,
            skipsBadRows);
    // Version 0.1.0 did not index nested fields, so a store that it built for one is not resumed.
    String nested = joinColumns.stream().anyMatch(name -> name.contains(".")) ? " nested" : "";
    return topic.substring(0, Math.min(topic.length(), 200))
        + "-"
        + UUID.nameUUIDFromBytes((contents + nested).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "topic " + topic;
  }
}
