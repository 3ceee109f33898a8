package io.tenon.connect.benchmarks.script.peer;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * A Nexmark query in Flink SQL.
 *
 * @param sources the columns of each topic. A query declares only those that it needs, so that the
 *     parser skips the others
 * @param result the columns of the result
 * @param key the columns of the result's key, separated by semicolons
 */
record FlinkQuery(Map<String, String> sources, String result, String key, String select) {
  private static final String TIME =
      ", ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts - INTERVAL '1'"
          + " SECOND";

  private static final FlinkQuery Q3 =
      new FlinkQuery(
          Map.of(
              "persons", "id BIGINT, name STRING, city STRING, state STRING",
              "auctions", "id BIGINT, seller BIGINT, category INT"),
          "seller BIGINT, auction BIGINT, name STRING, city STRING, state STRING",
          "seller",
          """
          SELECT a.seller, a.id, p.name, p.city, p.state
          FROM auctions a JOIN persons p ON a.seller = p.id
          WHERE a.category = 10 AND p.state IN ('CA', 'ID', 'OR')
          """);

  /** No auction lasts a second, so an interval join can forget what a regular join would keep. */
  private static final FlinkQuery Q4 =
      new FlinkQuery(
          Map.of(
              "auctions", "id BIGINT, category INT, expires BIGINT" + TIME,
              "bids", "auction BIGINT, price BIGINT, date_time BIGINT" + TIME),
          "category INT, average DOUBLE, PRIMARY KEY (category) NOT ENFORCED",
          "",
          """
          SELECT category, AVG(CAST(winning AS DOUBLE)) FROM (
            SELECT a.category, MAX(b.price) AS winning
            FROM bids b JOIN auctions a ON b.auction = a.id AND b.date_time <= a.expires
              AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND
            GROUP BY a.id, a.category)
          GROUP BY category
          """);

  private static final FlinkQuery Q5 =
      new FlinkQuery(
          Map.of("bids", "auction BIGINT" + TIME),
          "window_start BIGINT, hottest BIGINT, bids BIGINT",
          "window_start",
          """
          SELECT %s, auction, num FROM (
            SELECT *, ROW_NUMBER() OVER (
              PARTITION BY window_start, window_end ORDER BY num DESC, auction DESC) AS place
            FROM (
              SELECT window_start, window_end, auction, COUNT(*) AS num
              FROM TABLE(HOP(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
              GROUP BY window_start, window_end, auction))
          WHERE place <= 1
          """
              .formatted(millis("window_start")));

  private static final FlinkQuery Q7 =
      new FlinkQuery(
          Map.of("bids", "auction BIGINT, bidder BIGINT, price BIGINT" + TIME),
          "window_start BIGINT, price BIGINT, auction BIGINT, bidder BIGINT",
          "window_start",
          """
          SELECT %s, price, auction, bidder FROM (
            SELECT *, ROW_NUMBER() OVER (
              PARTITION BY window_start, window_end ORDER BY price DESC) AS place
            FROM %s)
          WHERE place <= 1
          """
              .formatted(millis("window_start"), tumbling("bids")));

  private static final FlinkQuery Q8 =
      new FlinkQuery(
          Map.of("persons", "id BIGINT, name STRING" + TIME, "auctions", "seller BIGINT" + TIME),
          "id BIGINT, window_start BIGINT, name STRING",
          "id;window_start",
          """
          SELECT p.id, %s, p.name
          FROM (SELECT id, name, window_start, window_end FROM %s) p
          JOIN (
            SELECT seller, window_start, window_end FROM %s
            GROUP BY seller, window_start, window_end) s
          ON p.id = s.seller AND p.window_start = s.window_start AND p.window_end = s.window_end
          """
              .formatted(millis("p.window_start"), tumbling("persons"), tumbling("auctions")));

  /** Flink ends a session one gap after its last event. */
  private static final FlinkQuery Q11 =
      new FlinkQuery(
          Map.of("bids", "bidder BIGINT" + TIME),
          "bidder BIGINT, window_start BIGINT, window_end BIGINT, bids BIGINT",
          "bidder;window_start",
          """
          SELECT bidder, %s, %s - 10000, COUNT(*)
          FROM TABLE(SESSION(TABLE bids PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '10' SECOND))
          GROUP BY bidder, window_start, window_end
          """
              .formatted(millis("window_start"), millis("window_end")));

  private static final FlinkQuery Q17 =
      new FlinkQuery(
          Map.of("bids", "auction BIGINT, price BIGINT, date_time BIGINT"),
          """
          auction BIGINT, epoch_day BIGINT, bids BIGINT, low_bids BIGINT, middle_bids BIGINT,
          high_bids BIGINT, lowest BIGINT, highest BIGINT, average DOUBLE, total BIGINT,
          PRIMARY KEY (auction, epoch_day) NOT ENFORCED
          """,
          "",
          """
          SELECT auction, epoch_day, COUNT(*), COUNT(*) FILTER (WHERE price < 10000),
            COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000),
            COUNT(*) FILTER (WHERE price >= 1000000),
            MIN(price), MAX(price), CAST(SUM(price) AS DOUBLE) / COUNT(*), SUM(price)
          FROM (SELECT auction, price, date_time / 86400000 AS epoch_day FROM bids)
          GROUP BY auction, epoch_day
          """);

  static FlinkQuery named(String name) {
    return requireNonNull(
        Map.of("q3", Q3, "q4", Q4, "q5", Q5, "q7", Q7, "q8", Q8, "q11", Q11, "q17", Q17).get(name),
        name);
  }

  /** A result that is updated has its key among its columns, as a primary key. */
  boolean isUpdated() {
    return key.isEmpty();
  }

  private static String tumbling(String table) {
    return "TABLE(TUMBLE(TABLE " + table + ", DESCRIPTOR(ts), INTERVAL '10' SECOND))";
  }

  private static String millis(String timestamp) {
    return """
    CAST(TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', %1$s) AS BIGINT) * 1000
      + MOD(EXTRACT(MILLISECOND FROM %1$s), 1000)
    """
        .formatted(timestamp);
  }
}
