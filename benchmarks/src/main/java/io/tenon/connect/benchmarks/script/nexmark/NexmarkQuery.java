package io.tenon.connect.benchmarks.script.nexmark;

import java.util.List;
import java.util.Locale;

/** The queries that are measured, with their statements in Tenon's language. */
public enum NexmarkQuery {
  /** The auctions of one category whose sellers live in one of three states. */
  Q3(
      30_000_000,
      """
      CREATE VIEW offers AS SELECT id, seller FROM auctions WHERE category = 10;
      CREATE VIEW residents AS
        SELECT id, name, city, state FROM persons WHERE state IN ('CA', 'ID', 'OR');
      CREATE STREAM {output} AS
        SELECT a.seller AS seller, a.id AS auction, p.name AS name, p.city AS city, p.state AS state
        FROM offers a JOIN residents p ON a.seller = p.id;
      """,
      "STREAM auctions",
      "TABLE persons"),

  /** The average winning price in each category. A bid counts until its auction expires. */
  Q4(
      3_000_000,
      """
      CREATE VIEW valid_bids AS
        SELECT b.auction AS auction, a.category AS category, b.price AS price
        FROM bids b JOIN auctions a ON b.auction = a.id WHERE b.date_time <= a.expires;
      CREATE VIEW winning_bids AS
        SELECT auction, category, MAX(price) AS winning FROM valid_bids GROUP BY auction, category;
      CREATE TABLE {output} AS
        SELECT category, AVG(winning) AS average FROM winning_bids GROUP BY category;
      """,
      "STREAM bids",
      "TABLE auctions"),

  /**
   * The auction with the most bids in each hopping window. The greater id wins a tie, so the script
   * ranks by one number that holds both the count and the id.
   */
  Q5(
      4_000_000,
      """
      CREATE VIEW counts AS
        SELECT auction, COUNT(*) AS num
        FROM bids WINDOW HOPPING (SIZE 10 SECONDS, ADVANCE BY 2 SECONDS, GRACE PERIOD 1 SECOND)
        GROUP BY auction EMIT FINAL;
      CREATE TABLE {output} AS
        SELECT WINDOWSTART AS window_start,
          MAX(num * 1000000000 + auction) % 1000000000 AS hottest,
          MAX(num * 1000000000 + auction) / 1000000000 AS bids
        FROM counts GROUP BY WINDOWSTART;
      """,
      "STREAM bids"),

  /** The highest bid in each tumbling window. */
  Q7(
      8_000_000,
      """
      CREATE TABLE {output} AS
        SELECT WINDOWSTART AS window_start,
          TOPK(price, auction, bidder, 1)[1]->sort_col AS price,
          TOPK(price, auction, bidder, 1)[1]->col0 AS auction,
          TOPK(price, auction, bidder, 1)[1]->col1 AS bidder
        FROM bids WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 1 SECOND) EMIT FINAL;
      """,
      "STREAM bids"),

  /** The persons who opened an auction in the tumbling window in which they registered. */
  Q8(
      30_000_000,
      """
      CREATE VIEW newcomers AS
        SELECT id, WINDOWSTART AS window_start, LATEST_BY_OFFSET(name) AS name
        FROM persons WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 1 SECOND)
        GROUP BY id EMIT FINAL;
      CREATE VIEW sellers AS
        SELECT seller, COUNT(*) AS opened
        FROM auctions WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 1 SECOND)
        GROUP BY seller EMIT FINAL;
      CREATE TABLE {output} AS
        SELECT p.id AS id, p.window_start AS window_start, p.name AS name
        FROM newcomers p JOIN sellers s ON p.id = s.seller;
      """,
      "STREAM auctions",
      "STREAM persons"),

  /**
   * The number of bids in each session of each bidder. Its size is what the slowest peer allows.
   */
  Q11(
      1_700_000,
      """
      CREATE TABLE {output} AS
        SELECT bidder, WINDOWSTART AS window_start, WINDOWEND AS window_end, COUNT(*) AS bids
        FROM bids WINDOW SESSION (10 SECONDS, GRACE PERIOD 1 SECOND) GROUP BY bidder EMIT FINAL;
      """,
      "STREAM bids"),

  /** Statistics of each auction's bids on each day. */
  Q17(
      5_000_000,
      """
      CREATE TABLE {output} AS
        SELECT auction, date_time / 86400000 AS epoch_day, COUNT(*) AS bids,
          COUNT(*) FILTER (WHERE price < 10000) AS low_bids,
          COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middle_bids,
          COUNT(*) FILTER (WHERE price >= 1000000) AS high_bids,
          MIN(price) AS lowest, MAX(price) AS highest, AVG(price) AS average, SUM(price) AS total
        FROM bids GROUP BY auction, epoch_day;
      """,
      "STREAM bids");

  private final int events;
  final String statements;

  /** How the script declares each topic that it reads. */
  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  final List<String> sources;

  NexmarkQuery(int events, String statements, String... sources) {
    this.events = events;
    this.statements = statements;
    this.sources = List.of(sources);
  }

  /** How many events are generated at full scale, including the kinds that the query ignores. */
  public int events() {
    return events;
  }

  /** The parts of the command that run this query. */
  public List<String> parts() {
    return List.of("nexmark", toString());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
