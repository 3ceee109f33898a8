package io.tenon.connect.it.source;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A table of orders, and an empty table for its copy. Until this is closed, writers change the
 * orders in transactions that commit out of order or roll back.
 */
final class BusyOrdersTable implements AutoCloseable {
  private static final int WRITERS = 4;

  final Database database;
  private final List<CompletableFuture<Void>> writers;
  private volatile boolean closed;

  BusyOrdersTable(Database database, long seed) {
    this.database = database;
    String columns =
        switch (database.url().split(":")[1]) {
          case "postgresql" ->
              "id serial PRIMARY KEY, updated_at timestamptz NOT NULL DEFAULT now()";
          case "sqlite" -> "id integer PRIMARY KEY";
          default -> "id serial PRIMARY KEY, updated_at timestamp(6) NOT NULL DEFAULT now(6)";
        };
    database.execute("CREATE TABLE orders (" + columns + ", n int, deleted boolean DEFAULT false)");
    database.execute("CREATE TABLE copied (id bigint PRIMARY KEY, n int)");
    writers =
        IntStream.range(0, isUpdated() ? WRITERS : 2)
            .mapToObj(
                i ->
                    CompletableFuture.runAsync(
                        () -> Unchecked.run(() -> write(new Random(seed * WRITERS + i))),
                        work -> new Thread(work).start()))
            .toList();
  }

  /**
   * Whether the writers also update rows. SQLite does not expose open transactions, so only an
   * incrementing column is a safe cursor there.
   */
  boolean isUpdated() {
    return !database.url().startsWith("jdbc:sqlite");
  }

  /** Hard-deletes rows, without using the soft-delete column. */
  void deleteOldest() {
    database
        .rows("SELECT id FROM orders ORDER BY id LIMIT 5")
        .forEach(id -> database.execute("DELETE FROM orders WHERE id = " + id));
  }

  List<String> liveRows() {
    return database.rows("SELECT id, n FROM orders WHERE NOT deleted ORDER BY id");
  }

  List<String> copiedRows() {
    return database.rows("SELECT id, n FROM copied ORDER BY id");
  }

  private void write(Random random) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      for (int round = 1; !closed; round++) {
        if (isUpdated() && random.nextBoolean()) {
          statement.execute(
              "UPDATE orders SET n = n + 1, updated_at = DEFAULT, deleted = "
                  + (random.nextInt(4) == 0)
                  + " WHERE id = "
                  + random.nextInt(round * 2));
        }
        statement.execute("INSERT INTO orders (n) VALUES (" + random.nextInt(1000) + ")");
        Await.pause(
            Duration.ofMillis(isUpdated() && random.nextInt(20) == 0 ? 1500 : random.nextInt(20)));
        if (random.nextInt(5) == 0) {
          connection.rollback();
        } else {
          connection.commit();
        }
        Await.pause(Duration.ofMillis(random.nextInt(100)));
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    writers.forEach(CompletableFuture::join);
  }

  @Override
  public String toString() {
    return database.url();
  }
}
