package io.tenon.connect.it.stress;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** Upserts and deletes, joined to their customers. */
final class ChangelogFlow extends SinkFlow {
  private static final int BUSY_KEYS = 500;
  private static final int CUSTOMERS = 100;

  private final Map<Integer, String> model = new HashMap<>();
  private final Guarantee guarantee;

  ChangelogFlow(
      CampaignServers servers,
      String name,
      Function<String, FlowDatabase> createDatabase,
      Guarantee guarantee) {
    super(servers, name, createDatabase.apply(name), guarantee);
    this.guarantee = guarantee;
    database.execute(
        database.isClickHouse()
            ? "CREATE TABLE t (id Int32, n Int32, customer_id Int32, name String, alias String,"
                + " _version UInt64, _deleted UInt8, "
                + CHECK
                + ") ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY id"
            : "CREATE TABLE t (id int PRIMARY KEY, n int, customer_id int, name text, alias text, "
                + CHECK
                + ")");
    set("insert.mode=upsert");
  }

  static FlowDatabase customers(CampaignServers servers, String name) {
    FlowDatabase customers = servers.onPostgres(name);
    customers.execute(
        "CREATE TABLE customers AS SELECT id, 'c' || id AS name FROM generate_series(0, "
            + CUSTOMERS
            + ") id");
    return customers;
  }

  /**
   * Adds one lookup for each kind of cache. {@code list} is {@code transforms} or {@code stages}.
   */
  ChangelogFlow joinIn(String list, FlowDatabase customers) {
    set(list + "=some,all");
    join(
        list + ".some.",
        customers,
        "select=name",
        "lookup.cache=PARTIAL",
        "lookup.partial-cache.expire-after-write=1 s");
    join(
        list + ".all.",
        customers,
        "select=name AS alias",
        "lookup.cache=FULL",
        "lookup.full-cache.periodic-reload.interval=1 s");
    return this;
  }

  private void join(String prefix, FlowDatabase customers, String... settings) {
    customers.login().forEach((option, value) -> config.put(prefix + option, value));
    set(prefix + "type=JdbcLookup", prefix + "table=customers", prefix + "on=customer_id=id");
    Stream.of(settings).forEach(setting -> set(prefix + setting));
  }

  /** Half of the keys are never written again, so that no later change hides a lost one. */
  @Override
  void sendGood(int number, Random random) {
    int id = random.nextBoolean() ? BUSY_KEYS + number : random.nextInt(BUSY_KEYS);
    if (random.nextInt(10) == 0) {
      model.remove(id);
      sendJson(number, id, null);
    } else {
      model.put(id, id + "|" + number + ("|c" + number % CUSTOMERS).repeat(2));
      sendJson(number, id, "{'n':" + number + ",'customer_id':" + number % CUSTOMERS + "}");
    }
  }

  /**
   * A bad record gets a unique key, because the database never sees a change that a later change of
   * the same batch replaces.
   */
  @Override
  void sendBad(int number, Random random) {
    sendJson(number, BUSY_KEYS + number, badJson(random).replace("}", ",'customer_id':1}"));
  }

  @Override
  ResultDiff diff() {
    return ResultDiff.of(
        model.values(),
        database.rows(
            "SELECT id, n, name, alias FROM t" + (database.isClickHouse() ? " FINAL" : "")));
  }

  @Override
  void alter(int change) {
    super.alter(change);
    // ClickHouse's own mutation can fail on a column that was dropped just before.
    if (!database.isClickHouse()) {
      database.retype("t", "customer_id", change);
    }
  }

  /** ClickHouse needs no fencing here, because a stale write has a lower version and loses. */
  @Override
  boolean isUnfenced() {
    return !database.isClickHouse() && !guarantee.isExact();
  }
}
