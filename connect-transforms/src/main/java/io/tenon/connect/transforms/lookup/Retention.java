package io.tenon.connect.transforms.lookup;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.plugin.OptionException;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;

/** How long a topic keeps what a table needs of it. */
record Retention(boolean compacts, boolean expires, long tombstonesMs, long versionsMs) {
  static Retention of(Map<String, String> settings) {
    String policy = settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "");
    return new Retention(
        policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT),
        policy.contains(TopicConfig.CLEANUP_POLICY_DELETE)
            && (number(settings, TopicConfig.RETENTION_MS_CONFIG) >= 0
                || number(settings, TopicConfig.RETENTION_BYTES_CONFIG) >= 0),
        number(settings, TopicConfig.DELETE_RETENTION_MS_CONFIG),
        number(settings, TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG));
  }

  /** Throws {@link OptionException} if compaction could erase versions of the table's history. */
  void requireHistory(TableOptions table) {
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

  /** Whether a tombstone that was written since then may be gone again. */
  boolean mayHaveLostTombstones(long sinceMillis) {
    return compacts && System.currentTimeMillis() - sinceMillis > tombstonesMs;
  }

  private static long number(Map<String, String> settings, String name) {
    return Long.parseLong(requireNonNullElse(settings.get(name), "-1"));
  }
}
