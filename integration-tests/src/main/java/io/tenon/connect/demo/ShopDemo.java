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
 * Debezium captures a shop's orders and customers as they change. A script keeps each order joined
 * to its customer, and the revenue of each country. Two sinks keep both in PostgreSQL.
 */
public final class ShopDemo {
  private static final String COPY = "wide";
  private static final String REVENUE = "revenue";
  private static final List<String> EXAMPLES =
      List.of(
          "debezium-orders-source.json",
          "revenue-script.json",
          "wide-sink.json",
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
      topics.create("shop.public.orders", 2);
      topics.create("shop.public.customers", 1);
      // A sink's consumer would otherwise have the broker create these, without compaction.
      topics.createTable(COPY, 1, Map.of());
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
    awaitCopy("the snapshot", () -> exists(COPY) && shop.differencesFrom(COPY) == 0);
    say("The snapshot is in %s. The shop opens:", COPY);

    long before = shop.changes();
    long start = System.nanoTime();
    for (int round = 1; round <= ROUNDS; round++) {
      shop.trade();
      if (round % 10 == 0) {
        say(
            "  %,7d changes made; %,d orders in the shop, %,d of them with a customer in wide",
            shop.changes() - before, shop.orders(), copiedRows());
      }
    }
    say("The shop closes. Waiting for its last change to arrive...");
    awaitCopy("the last change", () -> shop.differencesFrom(COPY) == 0);
    double seconds = (System.nanoTime() - start) / 1e9;
    long changes = shop.changes() - before;

    showRows();
    say(
        "%n%,d changes in %.1f s: %,.0f a second, from the shop through Debezium, the script and a"
            + " sink.%nThat is the whole chain, cold and on one machine. bin/benchmark times each"
            + " part alone.",
        changes, seconds, changes / seconds);
    say("Checked with SQL: all %,d rows equal orders JOIN customers.", copiedRows());
    awaitCopy(
        "the revenue to equal the shop's",
        () -> exists(REVENUE) && shop.differencesFromRevenue(REVENUE) == 0);
    showRevenue();
    say(
        "Checked with SQL: the revenue equals that join grouped by country, after every move and"
            + " delete.");
  }

  private void showRevenue() {
    String line = "  %-8s %12s %8s";
    say("%nThe revenue by country:%n%n" + line, "country", "total", "largest");
    for (String row :
        database.rows("SELECT country, total, largest FROM " + REVENUE + " ORDER BY country")) {
      say(line, (Object[]) row.split("\\|", -1));
    }
    say("");
  }

  private void showRows() {
    String line = "  %6s  %-18s %-7s %8s";
    say("%n" + line, "id", "name", "country", "total");
    for (String row :
        database.rows("SELECT id, name, country, total FROM " + COPY + " ORDER BY id LIMIT 5")) {
      say(line, (Object[]) row.split("\\|", -1));
    }
  }

  private void showAddresses() {
    say(
        "%nThe servers are up. Kafka is at %s, and Connect's REST API at %s. Try:%n",
        kafka, worker.api().address());
    say("  curl %s/connectors/%s/status", worker.api().address(), examples.get(1).name());
    say(
        "  psql postgresql://%s:%s@%s:%d/shop -c \"UPDATE customers SET country = 'NZ' WHERE id <"
            + " 9\" -c \"SELECT pg_sleep(2)\" -c \"TABLE %s\"",
        Postgres.USER, Postgres.PASSWORD, server.host(), server.port(), REVENUE);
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
