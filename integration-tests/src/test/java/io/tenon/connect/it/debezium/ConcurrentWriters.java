package io.tenon.connect.it.debezium;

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
 * Writers that insert, update and delete the ids below 30 of a table {@code source (id, n)} in
 * overlapping transactions, until they are closed.
 */
final class ConcurrentWriters implements AutoCloseable {
  private static final int WRITERS = 3;
  private static final int KEYS = 30;

  private final List<CompletableFuture<Void>> writers;
  private volatile boolean closed;

  ConcurrentWriters(Database database, long seed) {
    writers =
        IntStream.range(0, WRITERS)
            .mapToObj(i -> new Random(seed * WRITERS + i))
            .map(
                random ->
                    CompletableFuture.runAsync(
                        () -> Unchecked.run(() -> write(database, random)),
                        work -> new Thread(work).start()))
            .toList();
  }

  private void write(Database database, Random random) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      while (!closed) {
        try {
          // Keys are locked in rising order, and some twice.
          for (int id : random.ints(3, 0, KEYS).sorted().toArray()) {
            change(statement, id, random);
            Await.pause(Duration.ofMillis(random.nextInt(15)));
          }
          connection.commit();
        } catch (SQLException e) {
          // Another writer has inserted the same key, or has won a deadlock.
          if (!e.getSQLState().matches("(23|40).*")) {
            throw e;
          }
          connection.rollback();
        }
      }
    }
  }

  private static void change(Statement statement, int id, Random random) throws SQLException {
    int n = random.nextInt(1_000_000);
    String change = random.nextInt(3) == 0 ? "DELETE FROM source" : "UPDATE source SET n = " + n;
    if (statement.executeUpdate(change + " WHERE id = " + id) == 0) {
      statement.execute("INSERT INTO source (id, n) VALUES (" + id + ", " + n + ")");
    }
  }

  @Override
  public void close() {
    closed = true;
    writers.forEach(CompletableFuture::join);
  }
}
