package io.tenon.connect.transforms.lookup.config;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.RecordPosition;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/**
 * The retention and compaction settings of a table's topic.
 *
 * @param expires whether the topic deletes old records by time or by size
 * @param tombstonesMs its {@code delete.retention.ms}
 * @param versionsMs its {@code min.compaction.lag.ms}
 */
public record TopicRetention(
    boolean compacts, boolean expires, long tombstonesMs, long versionsMs) {
  private static final String OR_IGNORE =
      ", or set " + TopicLookupOptions.ON_EXPIRED_ROWS + "=ignore to join without them";

  public static TopicRetention of(Map<String, String> settings) {
    String policy = settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "");
    return new TopicRetention(
        policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT),
        policy.contains(TopicConfig.CLEANUP_POLICY_DELETE)
            && (number(settings, TopicConfig.RETENTION_MS_CONFIG) >= 0
                || number(settings, TopicConfig.RETENTION_BYTES_CONFIG) >= 0),
        number(settings, TopicConfig.DELETE_RETENTION_MS_CONFIG),
        number(settings, TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG));
  }

  /** Throws {@link OptionException} if compaction could erase versions of the table's history. */
  public void requireHistory(TopicTableOptions table) {
    if (compacts && versionsMs < table.historyMs()) {
      throw new OptionException(
          TopicLookupOptions.HISTORY,
          "compaction may erase versions of "
              + table.topic()
              + " after "
              + versionsMs
              + " ms; raise the topic's min.compaction.lag.ms to "
              + table.historyMs()
              + " or more");
    }
  }

  /**
   * Whether retention would delete rows whose loss the user has not accepted. A topic that is also
   * compacted was set up as a table, so its rows are taken to expire on purpose.
   */
  public boolean mayLoseRows(TopicTableOptions table) {
    return expires && !compacts && !table.ignoresExpiredRows();
  }

  /**
   * At submission, throws {@link OptionException} if the topic {@linkplain #mayLoseRows may lose
   * rows}.
   */
  public void requireLastingRows(TopicTableOptions table) {
    if (mayLoseRows(table)) {
      throw new OptionException(
          TopicLookupOptions.TOPIC,
          table.topic()
              + " deletes old records, so a table that is loaded later would lack rows; set the"
              + " topic's cleanup.policy=compact"
              + OR_IGNORE);
    }
  }

  /**
   * Before a load from these start offsets, throws {@link MisconfigurationException} if retention
   * has already deleted rows that the table needs.
   */
  public void requireAllRows(TopicTableOptions table, Map<TopicPartition, Long> starts) {
    starts.forEach(
        (partition, start) -> {
          if (start > 0 && !compacts && !table.ignoresExpiredRows()) {
            throw new MisconfigurationException(
                "the records before "
                    + RecordPosition.of(partition, start)
                    + " have been deleted, so the table would lack their rows; set the topic's"
                    + " cleanup.policy=compact and write those rows again"
                    + OR_IGNORE);
          }
        });
  }

  /** Whether compaction may have removed a tombstone that was written this long ago. */
  public boolean mayHaveLostTombstones(long elapsedMs) {
    return compacts && elapsedMs > tombstonesMs;
  }

  private static long number(Map<String, String> settings, String name) {
    return Long.parseLong(requireNonNullElse(settings.get(name), "-1"));
  }
}
