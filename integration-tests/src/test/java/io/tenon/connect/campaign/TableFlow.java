package io.tenon.connect.campaign;

import io.tenon.connect.localstack.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/**
 * The JDBC source, on two tables whose writers commit out of order and roll back. The tables are
 * the model.
 */
final class TableFlow extends Flow {
  private static final List<String> TABLES = List.of("a", "b");
  private static final int WRITERS = 3;

  private final Target origin;

  TableFlow(
      Rig rig, String name, Function<String, Target> place, String mode, Guarantee guarantee) {
    super(rig, name, "JdbcTableSourceConnector");
    origin = place.apply(name);
    for (String table : TABLES) {
      origin.execute(
          "CREATE TABLE "
              + table
              + " (id serial PRIMARY KEY, at timestamp(6) NOT NULL DEFAULT localtimestamp(6), n"
              + " int)");
      origin.execute("CREATE INDEX " + table + "_at ON " + table + " (at, id)");
      rig.topics.create(name + "_" + table, 2);
    }
    config.putAll(origin.login());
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
        .mapToLong(table -> rig.topics.size(name + "_" + table))
        .min()
        .orElseThrow();
  }

  @Override
  boolean isDone() {
    return result().lost().isEmpty();
  }

  @Override
  Verdict result() {
    return Verdict.of(
        TABLES.stream()
            .flatMap(table -> origin.rows("SELECT '" + table + "', id FROM " + table).stream())
            .toList(),
        TABLES.stream()
            .flatMap(
                table ->
                    rig.topics.read(name + "_" + table).stream()
                        .map(record -> table + "|" + record.key()))
            .toList());
  }

  @Override
  void alter(int change) {
    TABLES.forEach(table -> origin.alter(table, change));
  }

  private void write(Random random) {
    try (Connection connection = origin.database().connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (int transactions = 0; transactions < 5; transactions++) {
        statement.execute(
            "INSERT INTO "
                + TABLES.get(random.nextInt(TABLES.size()))
                + " (n) VALUES (1), (2), (3)");
        Await.pause(Duration.ofMillis(random.nextInt(random.nextInt(10) == 0 ? 1500 : 200)));
        statement.execute(random.nextInt(5) == 0 ? "ROLLBACK" : "COMMIT");
      }
    } catch (SQLException serverAway) {
      Await.pause(Duration.ofMillis(200));
    }
  }
}
