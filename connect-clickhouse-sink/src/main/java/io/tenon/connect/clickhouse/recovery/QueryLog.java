package io.tenon.connect.clickhouse.recovery;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseErrorClassifier;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Looks an insert up in {@code system.query_log}, if the server keeps that log and the user may
 * read it.
 *
 * <p>The server flushes the log only every few seconds, so a missing entry proves nothing by
 * itself. The caller first runs a marker query, after the insert has ended. Once the log shows the
 * marker, it also shows everything that it ever will about the insert.
 */
final class QueryLog {
  /** A server flushes its log every 7.5 seconds by default. */
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(20);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private static final String ENTRIES =
      """
      SELECT countIf(query_kind = 'Select' AND type = 'QueryStart' AND position(query, %1$s) > 0),
        countIf(query_kind = 'Insert' AND type = 'QueryFinish' AND multiSearchAny(query, [%2$s])),
        toInt64(countIf(query_kind = 'Insert' AND type = 'QueryStart')) - toInt64(countIf(
          query_kind = 'Insert' AND type = 'ExceptionWhileProcessing' AND (%3$s))),
        toUInt8(getSetting('log_queries_probability') = 1 AND (SELECT count() FROM (SELECT 1
          FROM system.query_log WHERE event_date >= toDate(toDateTime(%4$s)) - 1
            AND event_time <= toDateTime(%4$s) LIMIT 1)) = 1)
      FROM system.query_log WHERE event_date >= toDate(toDateTime(%4$s)) - 1 AND query_id = %5$s\
      """;

  private static final String NO_PART =
      "notEmpty(ProfileEvents) AND ProfileEvents['InsertedCompactParts'] ="
          + " 0 AND ProfileEvents['InsertedWideParts'] = 0";

  private final Server server;
  private final Map<String, String> userSettings;
  private final Clock clock;

  /** Runs a statement. The result is empty if the server refuses the statement. */
  interface Server {
    Optional<List<List<String>>> executeIfAllowed(String sql);
  }

  /**
   * The columns of {@link #ENTRIES}, which count the log's entries for the insert's query id.
   *
   * @param markers the marker queries, which ran after the insert
   * @param finished the attempts that succeeded
   * @param mayHaveStored the attempts that started and are not known to have stored nothing
   * @param coversInsert whether the server logs every query, and the log reaches back to before the
   *     insert
   */
  private record Counts(long markers, long finished, long mayHaveStored, boolean coversInsert) {
    static Counts of(List<String> row) {
      return new Counts(
          Long.parseLong(row.get(0)),
          Long.parseLong(row.get(1)),
          Long.parseLong(row.get(2)),
          row.get(3).equals("1"));
    }
  }

  /** What the log shows of an insert. */
  enum Outcome {
    FINISHED,
    /** No attempt committed a part. Trust this only if the server has not restarted since. */
    STORED_NOTHING,
    UNCLEAR
  }

  QueryLog(Server server, Map<String, String> userSettings, Clock clock) {
    this.server = server;
    this.userSettings = userSettings;
    this.clock = clock;
  }

  /**
   * Waits until the log shows either a finished attempt or the marker query.
   *
   * @param marker a text in the marker query, which ran under the insert's query id
   * @param countsParts whether the insert writes only to MergeTrees, so that the log's count of
   *     parts covers everything that it stored
   */
  Outcome find(InsertMetadata metadata, String marker, boolean countsParts) {
    // An attempt that repairs a restarted shard consists of two inserts, so one finished insert
    // with its token proves nothing.
    List<String> attempts =
        metadata.repairedAt() == 0
            ? List.of(metadata.insertToken(), metadata.attemptToken())
            : List.of(metadata.insertToken());
    String sql =
        ENTRIES.formatted(
            ClickHouseSyntax.literal(marker),
            attempts.stream().map(ClickHouseSyntax::literal).collect(joining(", ")),
            "exception_code IN "
                + ClickHouseErrorClassifier.codesThatStoreNothing()
                + (countsParts ? " OR " + NO_PART : ""),
            metadata.watermarks().time() / 1000,
            ClickHouseSyntax.literal(metadata.queryId()));
    server.executeIfAllowed("SYSTEM FLUSH LOGS query_log");
    long deadline = clock.nanoTime() + FLUSH_TIMEOUT.toNanos();
    while (true) {
      Counts counts = server.executeIfAllowed(sql).map(rows -> Counts.of(rows.get(0))).orElse(null);
      if (counts == null || clock.nanoTime() - deadline > 0) {
        return Outcome.UNCLEAR;
      } else if (counts.finished != 0) {
        return Outcome.FINISHED;
      } else if (counts.markers != 0) {
        boolean complete =
            counts.coversInsert
                && userSettings.keySet().stream().noneMatch(name -> name.startsWith("log_queries"));
        return complete && counts.mayHaveStored == 0 ? Outcome.STORED_NOTHING : Outcome.UNCLEAR;
      }
      clock.sleep(POLL_INTERVAL);
    }
  }
}
