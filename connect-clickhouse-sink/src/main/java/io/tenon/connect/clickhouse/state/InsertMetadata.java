package io.tenon.connect.clickhouse.state;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.InsertTokens;
import java.util.HashMap;
import java.util.Map;

/**
 * What an intent records of its insert, so that any task can later find out what became of the
 * insert. It is stored as {@code name=value;...}.
 *
 * @param holder the task that wrote the intent, whose lock a claim of the next intent must take
 * @param sender the task that first sent the insert
 * @param insert the token of the first attempt. It is the deduplication token, and names the query
 *     of each attempt
 * @param attempt the token of the last attempt that may have sent rows, or empty if the intent's
 *     rows are known not to be stored
 * @param size the streams and the rows of the whole insert
 * @param digest of the rows of the intent's own stream
 * @param checks equal for two versions of a table only if they refuse the same rows
 * @param routing equal for two versions of a table only if they send rows to the same shards
 * @param window the fewest parts whose tokens any of the tables remembered
 * @param marks taken before the first attempt
 * @param repairedAt the time that names the token for rows that a restarted shard has lost, or 0
 */
public record InsertMetadata(
    String holder,
    String sender,
    String insert,
    String attempt,
    Size size,
    String digest,
    String checks,
    String routing,
    long window,
    BlockWatermarks marks,
    long repairedAt) {
  /** The terms of an intent whose rows a person has found not to be stored. */
  static final String UNSENT = "attempt=";

  private static final String FORMAT = "1";

  public record Size(int streams, long rows) {}

  /** An intent that records nothing stands for an insert of its own, into tables with a window. */
  public static InsertMetadata of(InsertIntent intent) {
    Map<String, String> terms = new HashMap<>();
    for (String item : intent.terms().split(";", -1)) {
      String[] sides = item.split("=", 2);
      if (sides.length == 2) {
        terms.put(sides[0], sides[1]);
      }
    }
    if (!terms.getOrDefault("format", FORMAT).equals(FORMAT)) {
      throw new MisconfigurationException(
          "the state table has an intent of format " + terms.get("format") + "; upgrade the sink");
    }
    long claimed = System.currentTimeMillis() - InsertTokens.ageOf(intent.token()).toMillis();
    return new InsertMetadata(
        terms.getOrDefault("holder", ""),
        terms.getOrDefault("sender", ""),
        terms.getOrDefault("insert", intent.token()),
        terms.getOrDefault("attempt", intent.token()),
        new Size((int) number(terms, "streams", 1), number(terms, "rows", -1)),
        terms.getOrDefault("digest", ""),
        terms.getOrDefault("checks", ""),
        terms.getOrDefault("routing", ""),
        number(terms, "window", Long.MAX_VALUE),
        BlockWatermarks.parse(
            terms.getOrDefault("server", ""),
            number(terms, "time", intent.token().isEmpty() ? intent.timestamp() : claimed),
            terms.getOrDefault("marks", "")),
        number(terms, "repaired", 0));
  }

  /** As {@link #attempt()}, without reading the other terms. */
  public static String attemptOf(InsertIntent intent) {
    String terms = intent.terms();
    int start = terms.indexOf(UNSENT);
    int end = terms.indexOf(';', start);
    return start < 0
        ? intent.token()
        : terms.substring(start + UNSENT.length(), end < 0 ? terms.length() : end);
  }

  private static long number(Map<String, String> terms, String name, long fallback) {
    String text = terms.get(name);
    return text == null ? fallback : Long.parseLong(text);
  }

  /** The terms of a later intent of the same insert. */
  public InsertMetadata next(String nextHolder, String nextAttempt, long nextRepairedAt) {
    return new InsertMetadata(
        nextHolder,
        sender,
        insert,
        nextAttempt,
        size,
        digest,
        checks,
        routing,
        window,
        marks,
        nextRepairedAt);
  }

  /** A server runs one query of an id at a time, so no two attempts of an insert overlap there. */
  public String queryId() {
    return "tenon-" + insert;
  }

  public String text() {
    return ("format=%s;holder=%s;sender=%s;insert=%s;attempt=%s;streams=%s;rows=%s;digest=%s;checks=%s;"
                + "routing=%s;window=%s;server=%s;time=%s;marks=%s;repaired=%s")
        .formatted(
            FORMAT,
            holder,
            sender,
            insert,
            attempt,
            size.streams,
            size.rows,
            digest,
            checks,
            routing,
            window,
            marks.server(),
            marks.time(),
            marks.tablesAsText(),
            repairedAt);
  }
}
