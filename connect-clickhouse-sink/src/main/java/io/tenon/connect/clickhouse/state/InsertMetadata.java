package io.tenon.connect.clickhouse.state;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.InsertTokens;
import io.tenon.connect.core.time.Clock;
import java.util.HashMap;
import java.util.Map;

/**
 * What an intent records about its insert, so that any task can resolve the insert if it is left in
 * doubt. It is stored as {@code name=value;...} in the state table's column {@code table_version}.
 *
 * @param holder the task that wrote the intent. A claim of the next intent takes that task's lock
 * @param sender the task that first sent the insert
 * @param insertToken the token of the first attempt. It is the insert's deduplication token, and
 *     the query id of every attempt is made from it
 * @param attemptToken the token of the last attempt that may have sent rows, or empty if the
 *     intent's rows are known not to be stored
 * @param size the number of streams and of rows in the whole insert
 * @param digest a checksum of the rows of the intent's own stream
 * @param checksDigest equal for two versions of a table only if they refuse the same rows
 * @param routingDigest equal for two versions of a table only if they send rows to the same shards
 * @param deduplicationWindow the smallest deduplication window that any of the tables had
 * @param watermarks read before the first attempt
 * @param repairedAt the time that is part of the deduplication token for sending rows that a
 *     restarted shard has lost, or 0
 */
public record InsertMetadata(
    String holder,
    String sender,
    String insertToken,
    String attemptToken,
    Size size,
    String digest,
    String checksDigest,
    String routingDigest,
    long deduplicationWindow,
    BlockWatermarks watermarks,
    long repairedAt) {
  /** The stored text of an intent whose rows an operator has found not to be stored. */
  static final String UNSENT = "attempt=";

  private static final String FORMAT = "1";

  public record Size(int streams, long rows) {}

  /**
   * Parses the intent's metadata. An intent with no metadata is taken to have had an insert to
   * itself, into tables with a deduplication window.
   */
  public static InsertMetadata of(InsertIntent intent, Clock clock) {
    Map<String, String> entries = entriesOf(intent);
    long claimed = clock.millis() - InsertTokens.ageOf(intent.token(), clock).toMillis();
    return new InsertMetadata(
        entries.getOrDefault("holder", ""),
        entries.getOrDefault("sender", ""),
        entries.getOrDefault("insert", intent.token()),
        entries.getOrDefault("attempt", intent.token()),
        new Size((int) number(entries, "streams", 1), number(entries, "rows", -1)),
        entries.getOrDefault("digest", ""),
        entries.getOrDefault("checks", ""),
        entries.getOrDefault("routing", ""),
        number(entries, "window", Long.MAX_VALUE),
        BlockWatermarks.parse(
            entries.getOrDefault("server", ""),
            number(entries, "time", intent.token().isEmpty() ? intent.timestamp() : claimed),
            entries.getOrDefault("marks", "")),
        number(entries, "repaired", 0));
  }

  static String holderOf(InsertIntent intent) {
    return entriesOf(intent).getOrDefault("holder", "");
  }

  private static Map<String, String> entriesOf(InsertIntent intent) {
    Map<String, String> entries = new HashMap<>();
    for (String item : intent.metadata().split(";", -1)) {
      String[] sides = item.split("=", 2);
      if (sides.length == 2) {
        entries.put(sides[0], sides[1]);
      }
    }
    if (!entries.getOrDefault("format", FORMAT).equals(FORMAT)) {
      throw new MisconfigurationException(
          "the state table has an intent of format "
              + entries.get("format")
              + "; upgrade the sink");
    }
    return entries;
  }

  /** Reads only {@link #attemptToken()}, which is cheap enough to do for each record. */
  public static String attemptTokenOf(InsertIntent intent) {
    String entries = intent.metadata();
    int start = entries.indexOf(UNSENT);
    int end = entries.indexOf(';', start);
    return start < 0
        ? intent.token()
        : entries.substring(start + UNSENT.length(), end < 0 ? entries.length() : end);
  }

  private static long number(Map<String, String> entries, String name, long fallback) {
    String text = entries.get(name);
    return text == null ? fallback : Long.parseLong(text);
  }

  /** The metadata for a later intent of the same insert. */
  public InsertMetadata withAttempt(String nextHolder, String nextAttempt, long nextRepairedAt) {
    return new InsertMetadata(
        nextHolder,
        sender,
        insertToken,
        nextAttempt,
        size,
        digest,
        checksDigest,
        routingDigest,
        deduplicationWindow,
        watermarks,
        nextRepairedAt);
  }

  /**
   * The query id that all attempts of the insert share. A server runs only one query with a given
   * id at a time, so two attempts never overlap there.
   */
  public String queryId() {
    return "tenon-" + insertToken;
  }

  public String text() {
    return ("format=%s;holder=%s;sender=%s;insert=%s;attempt=%s;streams=%s;rows=%s;digest=%s;checks=%s;"
                + "routing=%s;window=%s;server=%s;time=%s;marks=%s;repaired=%s")
        .formatted(
            FORMAT,
            holder,
            sender,
            insertToken,
            attemptToken,
            size.streams,
            size.rows,
            digest,
            checksDigest,
            routingDigest,
            deduplicationWindow,
            watermarks.server(),
            watermarks.time(),
            watermarks.tablesAsText(),
            repairedAt);
  }
}
