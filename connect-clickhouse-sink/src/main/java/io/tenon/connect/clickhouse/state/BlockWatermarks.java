package io.tenon.connect.clickhouse.state;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The block number watermarks, at one moment, of the tables that an insert writes to. ClickHouse
 * gives each new part a higher block number than any before it. So a comparison with watermarks
 * from before an insert shows whether a table can have stored the insert, and in which parts.
 *
 * @param server a hash of the identity of the server that answered, or empty if no watermarks were
 *     recorded
 * @param time that server's time, in milliseconds
 * @param tables each table's watermark, by {@link StorageTable#key()}
 */
public record BlockWatermarks(String server, long time, Map<String, Watermark> tables) {
  /** The server reports its uptime in whole seconds. */
  private static final long START_PRECISION_MS = 1000;

  /**
   * A summary of one table's active parts. A table that is not replicated takes block numbers from
   * one sequence as it commits parts. A replicated table has a sequence for each partition.
   *
   * @param started when the table's server started, in milliseconds
   * @param block the highest block number, or -1 if the user may not see the parts
   * @param blockSum the sum, over partitions, of the highest block number plus one. It grows with
   *     each new part of a replicated table
   * @param mutation the number of the latest mutation, which comes from the same sequence as block
   *     numbers
   */
  public record Watermark(
      long started, long block, long blockSum, long rows, long partitions, long mutation) {
    public boolean isKnown() {
      return block >= 0;
    }

    /**
     * Whether no part has been added since the earlier watermark. Merges do not affect the answer.
     */
    public boolean isUnchangedSince(Watermark before) {
      return isKnown() && block == before.block && partitions == before.partitions;
    }

    public boolean hasRestartedSince(Watermark before) {
      return started > before.started + START_PRECISION_MS;
    }
  }

  public @Nullable Watermark of(StorageTable storage) {
    return tables.get(storage.key());
  }

  /** The watermarks of only the layout's tables. */
  public BlockWatermarks of(StorageLayout layout) {
    Map<String, Watermark> some = new HashMap<>(tables);
    some.keySet().retainAll(layout.storages().stream().map(StorageTable::key).toList());
    return new BlockWatermarks(server, time, some);
  }

  static BlockWatermarks parse(String server, long time, String text) {
    Map<String, Watermark> tables = new HashMap<>();
    for (String item : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      String[] words = item.split(":", -1);
      long[] numbers = Stream.of(words).skip(1).mapToLong(Long::parseLong).toArray();
      tables.put(
          words[0],
          new Watermark(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]));
    }
    return new BlockWatermarks(server, time, tables);
  }

  String tablesAsText() {
    return tables.entrySet().stream()
        .map(
            table -> {
              Watermark watermark = table.getValue();
              return "%s:%s:%s:%s:%s:%s:%s"
                  .formatted(
                      table.getKey(),
                      watermark.started,
                      watermark.block,
                      watermark.blockSum,
                      watermark.rows,
                      watermark.partitions,
                      watermark.mutation);
            })
        .collect(joining(","));
  }
}
