package io.tenon.connect.demo;

import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Debezium captures a shop's orders as they change. Tenon keeps an enriched copy of them, and their
 * revenue by status.
 */
public final class ShopDemo {
  private static final String COPY = "enriched_orders";
  private static final String REVENUE = "revenue";
  private static final List<String> EXAMPLES =
      List.of(
          "debezium-orders-source.json",
          "enriched-orders.json",
          "revenue-script.json",
          "revenue-sink.json");
  private static final int ROUNDS = Integer.getInteger("tenon.demo.rounds", 60);
  private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(5);

  private final Postgres server;
  private final Database database;
  private final String kafka;
  private final ConnectWorker worker;
  private final List<Example> examples;

  private ShopDemo(LocalStack stack) {
    say("Starting PostgreSQL...");
    server = stack.postgres();
    database = server.createDatabase("shop");
    say("Starting Kafka (the first run downloads it)...");
    kafka = stack.broker().address();
    try (Topics topics = stack.broker().topics()) {
      topics.create("shop.public.orders", 1);
      // The sink's consumer would otherwise have the broker create it, without compaction.
      topics.createTable(REVENUE, 1, Map.of());
    }
    say("Starting a Connect worker with Debezium and %s...", PluginArchive.suite().getFileName());
    worker =
        stack.startWorker(
            WorkerOptions.standard(
                "demo", List.of(PluginArchive.suite(), Downloads.debeziumPostgresSource())));
    examples = EXAMPLES.stream().map(file -> Example.read(file, server, database, kafka)).toList();
  }

  public static void main(String[] arguments) throws InterruptedException {
    boolean keep = List.of(arguments).equals(List.of("--keep"));
    if (arguments.length > 0 && !keep) {
      System.err.println("Usage: bin/demo [--keep]");
      System.exit(2);
    }
    try (LocalStack stack = new LocalStack()) {
      ShopDemo demo = new ShopDemo(stack);
      demo.run();
      if (keep) {
        demo.showAddresses();
        Thread.currentThread().join();
      }
      say("%nStopping the servers. With --keep they stay up.");
    }
  }

  private void run() {
    Shop shop = new Shop(database);
    say(
        "%nThe shop has %,d customers and %,d orders. Posting four files of examples/...",
        Shop.CUSTOMERS, shop.orders());
    examples.forEach(example -> example.submitTo(worker.api()));
    awaitCopy("the snapshot", () -> copiedRows() == shop.orders());
    say("The snapshot is in %s. The shop opens:", COPY);

    long before = shop.changes();
    long start = System.nanoTime();
    for (int round = 1; round <= ROUNDS; round++) {
      shop.trade();
      if (round % 10 == 0) {
        say(
            "  %,7d changes made; %,d orders in the shop, %,d in the copy",
            shop.changes() - before, shop.orders(), copiedRows());
      }
    }
    String last = "SELECT FROM " + COPY + " WHERE id = " + shop.placeLastOrder();
    say("The shop closes. Waiting for its last order to reach the copy...");
    awaitCopy("the last order", () -> !database.rows(last).isEmpty());
    double seconds = (System.nanoTime() - start) / 1e9;
    long changes = shop.changes() - before;

    showRows();
    say(
        "%n%,d changes in %.1f s: %,.0f a second, from the shop through Debezium and Kafka to the"
            + " copy.%nThat is the whole chain, cold and on one machine. bin/benchmark times the"
            + " sink alone.",
        changes, seconds, changes / seconds);
    long differences = shop.differencesFrom(COPY);
    if (differences != 0) {
      throw new IllegalStateException(differences + " rows differ between the copy and the source");
    }
    say("Checked with SQL: all %,d rows equal orders LEFT JOIN customers.", copiedRows());
    awaitCopy(
        "the revenue to equal the shop's",
        () -> exists(REVENUE) && shop.differencesFromRevenue(REVENUE) == 0);
    showRevenue();
    say(
        "Checked with SQL: the revenue equals orders GROUP BY status, after every update and"
            + " delete.");
  }

  private void showRevenue() {
    String line = "  %-8s %7s %12s %8s";
    say(
        "%nA script has kept the revenue by status:%n%n" + line,
        "status",
        "orders",
        "total",
        "largest");
    for (String row :
        database.rows(
            "SELECT status, orders, total, largest FROM " + REVENUE + " ORDER BY status")) {
      say(line, (Object[]) row.split("\\|", -1));
    }
    say("");
  }

  private void showRows() {
    String line = "  %6s  %-18s %-7s %8s  %s";
    say("%n" + line, "id", "customer_name", "tier", "total", "status");
    for (String row :
        database.rows(
            "SELECT id, customer_name, tier, total, status FROM "
                + COPY
                + " ORDER BY id LIMIT 5")) {
      say(line, (Object[]) row.split("\\|", -1));
    }
  }

  private void showAddresses() {
    say(
        "%nThe servers are up. Kafka is at %s, and Connect's REST API at %s. Try:%n",
        kafka, worker.api().address());
    say("  curl %s/connectors/%s/status", worker.api().address(), examples.get(1).name());
    say(
        "  psql postgresql://%s:%s@%s:%d/shop -c \"UPDATE orders SET customer_id = 7 WHERE id < 9\""
            + " -c \"SELECT pg_sleep(1)\" -c \"SELECT * FROM %s WHERE id < 9\"",
        Postgres.USER, Postgres.PASSWORD, server.host(), server.port(), COPY);
    say("%nThe worker's log is %s", worker.logFile());
    say("Press Ctrl-C to stop the servers and delete their data.");
  }

  private long copiedRows() {
    return exists(COPY) ? database.number("SELECT count(*) FROM " + COPY) : 0;
  }

  private boolean exists(String table) {
    return !database.rows("SELECT FROM pg_tables WHERE tablename = '" + table + "'").isEmpty();
  }

  private void awaitCopy(String what, BooleanSupplier arrived) {
    Await.until(
        what,
        CATCH_UP_TIMEOUT,
        () -> {
          Await.pause(Duration.ofMillis(200));
          examples.forEach(example -> worker.api().checkHealthy(example.name()));
          return arrived.getAsBoolean();
        });
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is in a library that we do not use.
  private static void say(String pattern, Object... values) {
    System.out.println(String.format(Locale.ROOT, pattern, values));
  }
}
