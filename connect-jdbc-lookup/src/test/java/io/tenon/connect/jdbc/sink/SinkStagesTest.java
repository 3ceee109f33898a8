package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.JdbcTableSinkConnector;
import io.tenon.connect.jdbc.Lookups;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stages in the sink. */
class SinkStagesTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTables() {
    db.execute(
        """
        CREATE TABLE customers AS SELECT id, 'c' || id AS name, id % 2 AS region FROM generate_series(1, 1000) id;
        CREATE TABLE regions AS SELECT * FROM (VALUES (0, 'n'), (1, 's'), (1, 'w')) r(id, area);
        CREATE TABLE t (seq serial, id int PRIMARY KEY, c int, name text, region int, area text)\
        """);
  }

  @Test
  void batchTakesOneQueryForItsMissingKeysAndKeepsItsOrder() {
    SinkRun sink = sink(true, List.of("delivery.guarantee=at_least_once"), Lookups.PARTIAL);
    IntStream.range(0, 500).forEach(id -> sink.add(null, order(id, 50 - id % 50)));
    sink.flush();
    IntStream.range(500, 1000).forEach(id -> sink.add(null, order(id, 1 + id % 60)));
    sink.flush();

    assertThat(db.rows("SELECT count(*) FROM t WHERE name = 'c' || c AND seq = id + 1"))
        .containsExactly("1000");
    assertThat(
            Stream.of("loadCount", "missCount", "hitCount", "numCachedRecords")
                .map(figure -> Lookups.metric("customers", figure)))
        .containsExactly(2L, 60L, 940L, 60L);
    assertThat(sink.metric("batches-written")).isEqualTo(2);
    assertThat(sink.metric("latest-batch-size")).isEqualTo(500);
    assertThat(sink.metric("write-time-ms"))
        .isPositive()
        .isGreaterThanOrEqualTo(sink.metric("latest-write-time-ms"));
  }

  @Test
  void secondStageSeesTheFirstsFieldsAndFansOut() {
    db.execute("ALTER TABLE t DROP CONSTRAINT t_pkey, ADD CHECK (id <> 3)");
    List<String> second =
        new ArrayList<>(
            List.of(
                Lookups.asStage(
                    db,
                    "r",
                    "table=regions",
                    "on=region=id",
                    "multiple.matches=each",
                    "order.by=area")));
    second.add("stages= c , r");

    SinkRun sink =
        sink(true, second)
            .add(null, order(1, 1))
            .add(null, order(2, "'x'"))
            .add(null, order(3, 3))
            .add(null, order(4, 2))
            .flush();

    assertThat(db.rows("SELECT id, area FROM t ORDER BY seq")).containsExactly("1|s", "1|w", "4|n");
    assertThat(sink.deadLetters())
        .satisfiesExactly(
            cause -> assertThat(cause).startsWith("t-0@1: join key c: "),
            cause -> assertThat(cause).startsWith("t-0@2: ").contains("t_id_check"));
  }

  @Test
  void fanOutFarPastTheBufferIsWrittenWhole() {
    db.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
    SinkRun sink =
        sink(
            true,
            List.of("buffer.max.bytes=1048576"),
            "on=c=region",
            "select=name",
            "multiple.matches=each");
    IntStream.range(0, 100).forEach(id -> sink.add(null, order(id, id % 2)));

    sink.put();
    Await.until(
        "the rows",
        () -> {
          assertThat(sink.metric("buffered-bytes")).isLessThan(4 << 20);
          return sink.metric("rows-written") == 50_000;
        });

    assertThat(db.rows("SELECT count(DISTINCT (id, name)) FROM t")).containsExactly("50000");
  }

  @Test
  void badRecordStopsASinkThatToleratesNone() {
    SinkRun sink =
        sink(false, List.of())
            .add(null, order(1, 1))
            .add(null, order(2, "'x'"))
            .add(null, order(3, 1));

    assertThatThrownBy(sink::flush).hasMessageContaining("t-0@1: join key c");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
    assertThat(sink.committable()).isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"drop, 1|c1, 1", "tombstone, , 0"})
  void rowThatStopsMatchingLeavesTheTableByOption(String filtered, String left, int dropped) {
    SinkRun sink =
        sink(true, List.of("insert.mode=upsert"), "join.type=inner", "on.filtered=" + filtered);

    sink.add(1, order(1, 1))
        .add(2, order(2, 2))
        .add(1, "{'op':'u','after':" + order(1, 0) + "}")
        .add(2, null)
        .flush();

    assertThat(db.rows("SELECT id, name FROM t")).isEqualTo(Stream.ofNullable(left).toList());
    assertThat(sink.metric("records-filtered")).isEqualTo(dropped);
  }

  @Test
  void lookupsGoOnWhileTheBatchBeforeIsWritten() throws SQLException {
    SinkRun sink = sink(true, List.of()).add(null, order(1, 1)).flush();
    try (Connection other = lock("t")) {
      sink.add(null, order(2, 2)).put();
      awaitWaiter();
      sink.add(null, order(3, 3)).put();

      Await.until("the third lookup", () -> Lookups.metric("customers", "loadCount") == 3);
      assertThat(sink.metric("rows-written")).isEqualTo(1);
    }
    sink.flush();
    assertThat(db.rows("SELECT name FROM t ORDER BY seq")).containsExactly("c1", "c2", "c3");
  }

  @Test
  void recordInAStageIsNotCommittedAndIsLeftOutOnceRevoked() throws SQLException {
    SinkRun sink = sink(true, List.of()).add(null, order(1, 1)).flush();
    try (Connection other = lock("customers")) {
      sink.add(null, order(2, 2)).put();
      awaitWaiter();

      assertThat(sink.committable()).isEqualTo(1);
      sink.revoke();
    }
    sink.add(null, order(3, 3)).flush();

    assertThat(db.rows("SELECT id FROM t ORDER BY seq")).containsExactly("1", "3");
    assertThat(sink.metric("buffered-bytes")).isZero();
  }

  @Test
  void stopEndsAStageThatIsWaiting() throws SQLException {
    SinkRun sink = sink(true, List.of()).add(null, order(1, 1)).flush();
    try (Connection other = lock("customers")) {
      sink.add(null, order(2, 2)).put();
      awaitWaiter();

      db.closePlugins();

      Lookups.assertNoThreadIsLeft();
    }
    assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void expiredRowIsServedInAnOutageAndAnUnknownKeyFailsTheTask() throws SQLException {
    SinkRun sink =
        sink(
            true,
            List.of("delivery.guarantee=at_least_once"),
            "lookup.cache=partial",
            "lookup.partial-cache.expire-after-write=1 ms",
            "lookup.partial-cache.max-stale=1 h",
            "query.timeout.ms=200",
            "retry.timeout.ms=500");
    sink.add(null, order(1, 5)).flush();
    try (Connection other = lock("customers")) {
      sink.add(null, order(2, 5)).add(null, order(3, 6));

      assertThatThrownBy(sink::flush).hasMessageContainingAll("t-0@2", "retry.timeout.ms");
    }

    assertThat(db.rows("SELECT id, name FROM t ORDER BY seq")).containsExactly("1|c5", "2|c5");
    assertThat(sink.committable()).isLessThanOrEqualTo(2);
    assertThat(sink.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stages.c.type=Nothing             | stages.c.type                | class of a Transformation
          stages.c.type=java.lang.String    | stages.c.type                | class of a Transformation
          stages=c,c                        | stages                       | twice
          stages.c.predicate=p              | stages.c.predicate           | one of those in predicates
          stages.c.negate=true              | stages.c.negate              | with a predicate
          stages.c.on=c                     | stages.c.on                  | path=column
          stages.c.on=c=nope                | stages.c.on                  | has only
          stages.c.order.by=nope            | stages.c.order.by            | has only
          stages.c.table=absent             | stages.c.table               | no table
          stages.c.table=docs               | stages.c.table               | operator does not exist
          stages.c.connection.password=no   | stages.c.connection.password | password
          stages.c.lookup.cache=FULL        | stages.c.lookup.full-cache.periodic-reload.interval | needs it
          stages.c.multiple.matches=array   | stages.c.into                | name the array
          """)
  void mistakeInAStageShowsAtSubmission(String mistake, String option, String problem) {
    db.execute("CREATE TABLE docs (id json)");
    Map<String, String> options = db.options(settings(List.of("topics=t", mistake)));
    options.put("consumer.override.isolation.level", "read_committed");

    assertThat(new JdbcTableSinkConnector().validate(options).configValues())
        .filteredOn(value -> !value.errorMessages().isEmpty())
        .singleElement()
        .satisfies(
            value -> assertThat(value.name()).isEqualTo(option),
            value -> assertThat(value.errorMessages().get(0)).contains(problem));
  }

  private SinkRun sink(boolean tolerant, List<String> own, String... lookup) {
    return tolerant ? db.sink(settings(own, lookup)) : db.intolerantSink(settings(own, lookup));
  }

  private String[] settings(List<String> own, String... lookup) {
    String[] stage =
        Lookups.asStage(
            db,
            "c",
            Stream.concat(Stream.of("table=customers", "on=c=id"), Stream.of(lookup))
                .toArray(String[]::new));
    return Stream.of(List.of("stages=c"), List.of(stage), own)
        .flatMap(List::stream)
        .toArray(String[]::new);
  }

  private Connection lock(String table) throws SQLException {
    Connection other = db.client().connect();
    other.createStatement().execute("BEGIN; LOCK " + table);
    return other;
  }

  private void awaitWaiter() {
    Await.until(
        "a statement to wait", () -> !db.rows("SELECT FROM pg_locks WHERE NOT granted").isEmpty());
  }

  private static String order(int id, Object customer) {
    return "{'id':" + id + ",'c':" + customer + "}";
  }
}
