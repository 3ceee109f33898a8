package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.POSTGRES;
import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.Replays;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a replay of the dead letters, each copy of a database equals its source. */
@Tag("campaign")
class DebeziumReplayIT {
  private static final String LARGE =
      "(SELECT string_agg(md5(id || '%s' || i), '') FROM generate_series(1, 600) i)";
  private static final String TABLE = "CREATE TABLE docs (id int PRIMARY KEY, n int, body text%s)";
  private static final String MENDED = "CONSTRAINT mended CHECK (n >= 0)";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Database source = cluster.database;
  private final String topic = cluster.name + ".public.docs";
  private final List<Map<String, String>> sinks = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"", "source"})
  void truncatesLargeValuesAndLiveChangesAllKeepTheirOrder(String versionField) {
    source.execute(TABLE.formatted("") + "; INSERT INTO docs VALUES (100, 0, '')");
    TOPICS.create(topic, 3);
    Map<String, String> debezium =
        cluster.debezium("docs", "poll.interval.ms=20", "skipped.operations=none");
    debezium.putAll(SharedCluster.json(true));
    WORKER.api().submit(cluster.name + "-source", debezium);
    try (Database copy = POSTGRES.createDatabase(cluster.name + "_copy");
        Database maria = STACK.startMariaDb().createDatabase(cluster.name)) {
      for (Database target : List.of(copy, maria)) {
        target.execute(
            TABLE.formatted((versionField.isEmpty() ? "" : ", source bigint") + ", " + MENDED));
        sink(versionField).putAll(target.login());
      }
      cluster.onClickHouse(sink(versionField), "linger.ms=0");
      inClickHouse(
          "CREATE TABLE docs (id Int32, n Int32, body String, _version UInt64, _deleted UInt8, "
              + MENDED
              + ") ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY id");
      sinks.forEach(sink -> WORKER.api().submit(sink.get("name"), sink));
      Await.until("the snapshot", () -> TOPICS.size(topic) == 1);

      change(
          "DELETE FROM docs; INSERT INTO docs SELECT id, -1, '' FROM generate_series(101, 106) id",
          8);
      change("TRUNCATE docs", 1);
      change(
          "INSERT INTO docs SELECT id, id % 2 - 1, "
              + LARGE.formatted("a")
              + " FROM generate_series(1, 40) id",
          40);
      change("UPDATE docs SET n = -2, body = " + LARGE.formatted("b") + " WHERE id <= 10", 10);
      change("UPDATE docs SET n = 3 WHERE id <= 4", 4);
      change("UPDATE docs SET n = -4 WHERE id BETWEEN 11 AND 14", 4);
      change("DELETE FROM docs WHERE id IN (5, 6)", 4);
      List.of(copy, maria)
          .forEach(target -> target.execute("ALTER TABLE docs DROP CONSTRAINT mended"));
      inClickHouse("ALTER TABLE docs DROP CONSTRAINT mended");

      List<Map<String, String>> replays =
          sinks.stream().map(sink -> Replays.of(sink, sink.get("name") + "-replay")).toList();
      replays.forEach(replay -> WORKER.api().submit(replay.get("name"), replay));
      for (int round = 0; round < 100; round++) {
        source.execute("UPDATE docs SET n = n + 1, body = 'live' WHERE id = " + (21 + round / 5));
        Await.pause(Duration.ofMillis(30));
        if (round == 30) {
          replays.forEach(replay -> WORKER.api().restartTasks(replay.get("name")));
        }
      }
      Await.until("the live changes", () -> TOPICS.size(topic) == 172);
      sinks.forEach(
          sink -> WholeDatabaseIT.awaitCaughtUp(WORKER, sink.get("name"), List.of(topic)));
      replays.forEach(replay -> Replays.awaitDone(WORKER, replay));

      String query = "SELECT id, n, md5(body) FROM docs ORDER BY id";
      List<String> rows = source.rows(query);
      assertThat(copy.rows(query)).isEqualTo(rows);
      assertThat(maria.rows(query)).isEqualTo(rows);
      assertThat(inClickHouse("SELECT id, n, lower(hex(MD5(body))) FROM docs FINAL ORDER BY id"))
          .isEqualTo(rows);
    }
  }

  /** Waits for the sinks, so that no later change replaces a bad one in its batch. */
  private void change(String sql, int events) {
    long size = TOPICS.size(topic) + events;
    source.execute(sql);
    Await.until("the events of " + sql, () -> TOPICS.size(topic) == size);
    sinks.forEach(sink -> WholeDatabaseIT.awaitCaughtUp(WORKER, sink.get("name"), List.of(topic)));
  }

  private Map<String, String> sink(String versionField) {
    String name = cluster.name + "-" + sinks.size();
    TOPICS.create(Replays.queueOf(name), 1);
    Map<String, String> sink =
        cluster.sink(
            "name=" + name,
            "topics.regex=" + cluster.name + "\\..*",
            "version.field=" + versionField,
            "errors.deadletterqueue.topic.name=" + Replays.queueOf(name));
    sink.keySet()
        .removeIf(
            option -> option.matches(".*headers.enable|topics|insert.mode|table.name.format"));
    sink.putAll(SharedCluster.json(true));
    sinks.add(sink);
    return sink;
  }

  private List<String> inClickHouse(String sql) {
    return STACK.clickHouse().rows(cluster.name, sql);
  }
}
