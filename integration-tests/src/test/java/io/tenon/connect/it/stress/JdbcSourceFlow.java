package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The JDBC source, on two tables whose writers commit out of order and roll back. The tables are
 * the model.
 */
final class JdbcSourceFlow extends Flow {
  private static final List<String> TABLES = List.of("a", "b");
  private static final int WRITERS = 3;

  private final FlowDatabase database;
  private final boolean updates;
  private final boolean fenced;

  JdbcSourceFlow(
      CampaignServers servers,
      String name,
      Function<String, FlowDatabase> createDatabase,
      String mode,
      Guarantee guarantee) {
    super(servers, name, "JdbcTableSourceConnector");
    database = createDatabase.apply(name);
    updates = mode.contains("timestamp");
    fenced = guarantee.isExact();
    for (String table : TABLES) {
      database.execute(
          "CREATE TABLE "
              + table
              + " (id serial PRIMARY KEY, at timestamp(6) NOT NULL DEFAULT localtimestamp(6), n"
              + " int)");
      database.execute("CREATE INDEX " + table + "_at ON " + table + " (at, id)");
      servers.topics.create(name + "_" + table, 2);
    }
    config.putAll(database.login());
    set(
        "mode=" + mode,
        "timestamp.column.name=at",
        "incrementing.column.name=id",
        "key.form=value",
        "key.converter=org.apache.kafka.connect.storage.StringConverter",
        "topic.prefix=" + name + "_",
        "poll.interval.ms=500",
        "batch.max.rows=50",
        "exactly.once.support=" + (guarantee.isExact() ? "required" : "requested"));
  }

  @Override
  List<Runnable> writers(Random random) {
    return random
        .longs(WRITERS)
        .mapToObj(Random::new)
        .<Runnable>map(own -> () -> write(own))
        .toList();
  }

  @Override
  long progress() {
    return TABLES.stream()
        .mapToLong(table -> servers.topics.size(name + "_" + table))
        .min()
        .orElseThrow();
  }

  @Override
  boolean isDone() {
    return diff().lost().isEmpty();
  }

  /**
   * Each update raises {@code n}. Without fencing, a task that wakes from a freeze may send an
   * older version of a row late, so the highest {@code n} counts instead of the last.
   */
  @Override
  ResultDiff diff() {
    List<String> expected = new ArrayList<>();
    List<String> versions = new ArrayList<>();
    Map<String, Integer> last = new HashMap<>();
    for (String table : TABLES) {
      expected.addAll(database.rows("SELECT '" + table + "', id, n FROM " + table));
      for (ConsumerRecord<String, String> record : servers.topics.read(name + "_" + table)) {
        int n = Integer.parseInt(record.value().replaceAll(".*\"n\":(\\d+).*", "$1"));
        versions.add(table + "|" + record.key() + "|" + n);
        last.merge(
            table + "|" + record.key(),
            n,
            (earlier, later) -> fenced ? later : Math.max(earlier, later));
      }
    }
    ResultDiff rows =
        ResultDiff.of(
            expected,
            last.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList());
    return new ResultDiff(
        rows.expected(),
        rows.lost(),
        rows.unexpected(),
        ResultDiff.of(List.of(), versions).duplicates());
  }

  @Override
  void alter(int change) {
    TABLES.forEach(
        table -> {
          database.alter(table, change);
          database.retype(table, "n", change);
        });
  }

  private void write(Random random) {
    try (Connection connection = database.database().connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (int transactions = 0; transactions < 5; transactions++) {
        String table = TABLES.get(random.nextInt(TABLES.size()));
        statement.execute("INSERT INTO " + table + " (n) VALUES (1), (2), (3)");
        if (updates) {
          statement.execute(
              "UPDATE "
                  + table
                  + " SET n = n + 1, at = DEFAULT WHERE id = (SELECT max(id) - "
                  + random.nextInt(500)
                  + " FROM "
                  + table
                  + ")");
        }
        Await.pause(Duration.ofMillis(random.nextInt(random.nextInt(10) == 0 ? 1500 : 200)));
        statement.execute(random.nextInt(5) == 0 ? "ROLLBACK" : "COMMIT");
      }
    } catch (SQLException serverAway) {
      Await.pause(Duration.ofMillis(200));
    }
  }
}
