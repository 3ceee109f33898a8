package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.AT_LEAST_ONCE;
import static io.tenon.connect.clickhouse.TestServer.SERVER;
import static io.tenon.connect.clickhouse.TestServer.WINDOW;
import static io.tenon.connect.clickhouse.TestServer.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A server that is killed as it commits an insert can keep the token and not the part. No test can
 * hit that instant, so these take parts away while the server is down.
 */
class KilledServerTest {
  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @ValueSource(strings = {"0", "100"})
  void onlyThePartThatWasLostIsStoredAgain(String window) {
    db.execute(
        "CREATE TABLE t (id Int32, note Nullable(String), `n.a` Array(Int8), price Float64, doc"
            + " JSON, tag UUID DEFAULT generateUUIDv4(), twice Int64 DEFAULT 2 * id) ENGINE ="
            + " MergeTree PARTITION BY id % 2 ORDER BY (id, note) SETTINGS allow_nullable_key = 1,"
            + " non_replicated_deduplication_window = "
            + window);
    String rest = ",'n.a':[1],'price':-0.0,'doc':{'b':1,'a':[null]}}";
    Gateway gateway = db.gateway();
    Gateway.Fault unanswered = gateway.on(Gateway.ROWS, Kind.LOSE_REPLY);
    SinkRun sink =
        db.sink(gateway.option(), "linger.ms=0")
            .add(null, "{'id':1,'note':null,'twice':7" + rest)
            .add(null, "{'id':2,'note':null,'tag':'00000000-0000-0000-0000-000000000002'" + rest)
            .add(null, "{'id':3,'note':'x'" + rest)
            .add(null, "{'id':3,'note':'x'" + rest)
            .add(null, "{'id':4,'note':'y'" + rest)
            .put();
    unanswered.await();

    killAndLose(SERVER, db, "table = 't' AND partition = '1'");
    unanswered.release();
    sink.flush();

    assertThat(db.rows("SELECT id, note, twice FROM t ORDER BY id"))
        .containsExactly("1|null|7", "2|null|4", "3|x|6", "3|x|6", "4|y|8");
  }

  /** One kill serves several connectors, each of which writes the table of its own name. */
  @Test
  void eachKindOfTableGetsItsRowsOnceOrStopsItsTask() {
    String summing =
        " (id Int32, n Int32 DEFAULT 1) ENGINE = SummingMergeTree ORDER BY id" + WINDOW;
    db.execute(
        "CREATE TABLE kept (id Int32) ENGINE = MergeTree ORDER BY id",
        "CREATE TABLE sum_lost" + summing,
        "CREATE TABLE sum_kept" + summing,
        "CREATE TABLE viewed (id Int32) ENGINE = MergeTree ORDER BY id" + WINDOW,
        "CREATE TABLE view_lost AS viewed",
        "CREATE MATERIALIZED VIEW v TO view_lost AS SELECT id FROM viewed",
        "CREATE TABLE acknowledged_lost AS kept",
        "CREATE TABLE weak_lost AS viewed");
    for (String table : List.of("kept", "sum_lost", "sum_kept", "viewed")) {
      db.crash(Kind.LOSE_REPLY, sink -> ids(sink, 1, 2, 3), into(table));
    }
    SinkRun running = ids(db.task(into("acknowledged_lost")), 1).flush();
    Gateway gateway = db.gateway();
    Gateway.Fault unanswered = gateway.on(Gateway.ROWS, Kind.LOSE_REPLY);
    SinkRun weak =
        ids(
                db.sink(
                    gateway.option(), "table.name.format=weak_lost", AT_LEAST_ONCE, "linger.ms=0"),
                1)
            .put();
    unanswered.await();

    killAndLose(SERVER, db, "endsWith(table, '_lost')");
    unanswered.release();

    for (String table : List.of("kept", "sum_lost")) {
      ids(db.task(into(table)), 1, 2, 3).flush();
      assertThat(db.rows("SELECT id FROM " + table + " ORDER BY id"))
          .containsExactly("1", "2", "3");
    }
    assertThatThrownBy(ids(db.task(into("sum_kept")), 1, 2, 3)::flush)
        .hasMessageContaining("cannot tell");
    assertThatThrownBy(ids(db.task(into("viewed")), 1, 2, 3)::flush)
        .hasMessageContainingAll("cannot tell", "view_lost");
    assertThatThrownBy(ids(running, 2)::flush)
        .hasMessageContaining("lacks the last insert that it acknowledged");
    weak.flush();
    assertThat(db.rows("SELECT id FROM weak_lost")).containsExactly("1");
  }

  private static String[] into(String table) {
    return new String[] {"name=" + table, "table.name.format=" + table};
  }

  /** Restarts a server without the parts that meet a condition on {@code system.parts}. */
  static void killAndLose(ClickHouse server, TestServer db, String parts) {
    // The server tells its uptime in whole seconds, so a very short life would not show.
    Await.until("an uptime", () -> server.rows("default", "SELECT uptime() >= 2").contains("1"));
    List<String> paths =
        server.rows(
            db.database(),
            "SELECT path FROM system.parts WHERE database = currentDatabase() AND " + parts);
    assertThat(paths).isNotEmpty();
    server.kill();
    for (String part : paths) {
      Path path = Path.of(part);
      Unchecked.call(
          () -> Files.move(path, path.resolveSibling("tmp_insert_" + path.getFileName())));
    }
    server.start();
  }
}
