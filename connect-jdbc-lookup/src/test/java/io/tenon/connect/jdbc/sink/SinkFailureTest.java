package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad records, outages and misconfigurations, each on a real server. */
class SinkFailureTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(3) CHECK (v <> 'bad'))");
  }

  @Test
  void rejectedRecordsGoAloneAndTheChangeBeforeThemLands() {
    SinkRun sink = db.upsertSink();
    sink.add(1, "{'v':'ok'}")
        .add(1, "{'v':'toolong'}")
        .add(2, "{'v':'a\\u0000'}")
        .add(3, "{'v':'yes'}")
        .add(3, "{'v':'bad'}")
        .flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|ok", "3|yes");
    assertThat(sink.deadLetters())
        .satisfiesExactly(
            message -> assertThat(message).contains("t-0@1", "\"v\"", "longer than 3"),
            message -> assertThat(message).contains("t-0@2", "NUL"),
            message -> assertThat(message).contains("t-0@4", "t_v_check"));
    assertThat(List.of(sink.metric("retries"), sink.metric("records-rejected")))
        .containsExactly(0L, 3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"bad", "toolong"})
  void withNoToleranceTheTaskStopsExactlyAtTheBadRecord(String value) {
    SinkRun sink = db.intolerantSink("pk.mode=record_key");
    IntStream.range(0, 200)
        .forEach(id -> sink.add(id, "{'v':'" + (id == 150 ? value : "ok") + "'}"));
    assertThatThrownBy(sink::flush)
        .isExactlyInstanceOf(ConnectException.class)
        .hasMessageContainingAll("t-0@150", "errors.tolerance");
    assertThat(sink.committable()).isEqualTo(150);
    assertThat(db.rows("SELECT count(*), max(id) FROM t")).containsExactly("150|149");
  }

  @Test
  void triggerDeferredConstraintAndOversizedIndexEntryEachRejectOneRecord() {
    db.execute(
        """
        CREATE TABLE u (id int PRIMARY KEY, parent int REFERENCES t DEFERRABLE INITIALLY DEFERRED, s text);
        CREATE INDEX ON u (s);
        CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'not thirteen'; END$$;
        CREATE TRIGGER guard BEFORE INSERT ON u FOR EACH ROW WHEN (NEW.id = 13) EXECUTE FUNCTION guard()
        """);
    String incompressible = new BigInteger(60_000, new Random(1)).toString(36);
    SinkRun sink = db.upsertSink("table.name.format=u", "foreign.key.wait.ms=0");
    sink.add(1, "{}")
        .add(13, "{}")
        .add(2, "{'parent':5}")
        .add(3, Map.of("s", incompressible))
        .add(4, "{}")
        .flush();
    assertThat(db.rows("SELECT id FROM u ORDER BY id")).containsExactly("1", "4");
    assertThat(sink.deadLetters()).hasSize(3).first().asString().contains("not thirteen");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          revoked | REVOKE INSERT ON t FROM revoked                                             | permission denied
          dropped | DROP TABLE t                                                                | there is no table t
          keyless | ALTER TABLE t DROP CONSTRAINT t_pkey                                        | has no primary key
          counted | ALTER TABLE t ADD n smallserial; GRANT ALL ON t_n_seq TO counted; SELECT setval('t_n_seq', 32767) | maximum value
          broken  | CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN EXECUTE ''nonsense''; END'; CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f() | syntax error
          """)
  void misconfigurationFailsTheTaskAndCommitsNothing(String user, String fault, String cause) {
    String[] login = db.newWriter(user);
    db.execute("GRANT ALL ON t TO " + user);
    SinkRun sink = db.upsertSink(login).add(0, "{'v':'ok'}").flush();
    db.execute(fault);
    assertThatThrownBy(sink.add(1, "{'v':'a'}").add(2, "{'v':'b'}")::flush)
        .hasMessageContaining(cause);
    assertThat(sink.deadLetters()).isEmpty();
    assertThat(sink.committable()).isEqualTo(1);
  }

  @Test
  void wrongPasswordFailsTheTaskWithoutShowingIt() {
    assertThatThrownBy(() -> db.upsertSink("connection.password=hunter2"))
        .hasMessageContaining("connection.password")
        .satisfies(failure -> assertThat(failure.toString()).doesNotContain("hunter2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"53100", "53200", "40P01", "40001", "57014", "55P03", "58030", "25006"})
  void passingFaultOfTheServerIsWaitedOut(String state) {
    db.execute(
        """
        CREATE SEQUENCE tries;
        CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN IF nextval('tries') < 4 THEN RAISE SQLSTATE '%s'; END IF; RETURN NULL; END$$;
        CREATE TRIGGER fault AFTER INSERT ON t EXECUTE FUNCTION fault()
        """
            .formatted(state));
    SinkRun sink =
        db.upsertSink("retry.backoff.ms=1").add(1, "{'v':'a'}").add(2, "{'v':'b'}").flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|a", "2|b");
    assertThat(sink.deadLetters()).isEmpty();
    assertThat(sink.metric("retries")).isEqualTo(3);
  }

  @Test
  void realDeadlockIsRetried() throws SQLException {
    SinkRun sink = db.upsertSink().add(1, "{}").add(2, "{}").flush();
    try (Connection other = db.client().connect();
        Statement statement = other.createStatement()) {
      statement.execute("SET deadlock_timeout = '1min'; BEGIN; UPDATE t SET v = 'o' WHERE id = 2");
      sink.add(1, "{'v':'a'}").add(2, "{'v':'b'}").put();
      awaitLockWaiter();
      statement.execute("UPDATE t SET v = 'o' WHERE id = 1; COMMIT");
    }
    assertThat(sink.flush().metric("retries")).isEqualTo(1);
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|a", "2|b");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0})
  void rowThatAnotherSessionInsertsDuringABulkUpsertIsUpdated(int storedKey) throws SQLException {
    SinkRun sink = db.upsertSink().add(storedKey, "{}").flush();
    try (Connection other = db.client().connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; INSERT INTO t VALUES (50, 'o')");
      IntStream.range(0, 300).forEach(id -> sink.add(id, "{'v':'a'}"));
      sink.put();
      awaitLockWaiter();
      statement.execute("COMMIT");
    }
    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT v FROM t WHERE id >= 0")).hasSize(300).containsOnly("a");
  }

  @Test
  void outageLongerThanThePoolsOwnTimeoutIsWaitedOut() {
    SinkRun sink = db.upsertSink().add(1, "{'v':'a'}").flush();
    TestDatabase.SERVER.stop();
    sink.add(2, "{'v':'b'}").put();
    Await.until("the pool to give up once", () -> sink.put().metric("retries") >= 2);
    assertThat(sink.committable()).isEqualTo(1);
    TestDatabase.SERVER.start();
    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|a", "2|b");
  }

  @Test
  void lockHeldPastTheRetryTimeoutFailsTheTask() throws SQLException {
    SinkRun sink =
        db.upsertSink("query.timeout.ms=300", "retry.timeout.ms=500").add(1, "{}").flush();
    try (Connection other = db.client().connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; LOCK t");
      assertThatThrownBy(sink.add(2, "{}")::flush).hasMessageContaining("retry.timeout.ms=500");
    }
    assertThat(sink.deadLetters()).isEmpty();
    assertThat(sink.committable()).isEqualTo(1);
  }

  @Test
  void silentConnectionMeetsTheDeadline() {
    FaultProxy proxy = db.closeLater(new FaultProxy(TestDatabase.SERVER.port()));
    SinkRun sink =
        db.upsertSink("connection.url=" + db.client().url(proxy.port()), "query.timeout.ms=500")
            .add(1, "{}")
            .flush();
    proxy.silence();
    sink.add(2, "{}").flush();
    assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
  }

  /** Two waits in a row would outlast the time that a worker gives a task to stop. */
  @Test
  void stalledWriterIsWaitedForInFullOnlyOnce() {
    SinkRun sink = db.upsertSink().add(1, "{}").flush();
    db.begin("LOCK t");
    assertThat(sink.add(2, "{}").put().committable()).isEqualTo(1);

    assertThat(assertTimeout(Duration.ofSeconds(2), sink::committable)).isEqualTo(1);
  }

  @Test
  void envelopeThatWasReadAsPlainJsonNamesItsCure() {
    assertThat(
            db.upsertSink()
                .add(1, "{'schema':{'type':'struct'},'payload':{}}")
                .flush()
                .deadLetters())
        .singleElement()
        .asString()
        .contains("schemas.enable=true");
  }

  @Test
  void keyThatNoRecordOfTheTopicCouldGiveFailsTheTask() {
    db.execute(
        "CREATE TABLE pairs (a int, b int, PRIMARY KEY (a, b)); CREATE TABLE keyless (a int)");
    SinkRun text =
        db.upsertSink("table.name.format=pairs")
            .add(new SchemaAndValue(Schema.STRING_SCHEMA, "1,2"), "{}");
    SinkRun nameless = db.sink("table.name.format=keyless", "pk.mode=record_key").add(1, "{}");

    for (SinkRun sink : List.of(text, nameless)) {
      assertThatThrownBy(sink::flush).hasMessageContaining("key.converter");
      assertThat(sink.deadLetters()).isEmpty();
    }
  }

  @Test
  void fieldNamedLikeASystemColumnIsABadRecord() {
    SinkRun sink = db.upsertSink("auto.evolve=true").add(1, "{'xmin':1}").add(2, "{}").flush();

    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@0", "\"xmin\"");
    assertThat(db.rows("SELECT id FROM t")).containsExactly("2");
  }

  @Test
  void logicalMessageIsABadRecordAndAddsNoColumn() {
    SinkRun sink =
        db.upsertSink("auto.evolve=true")
            .add(1, "{'op':'m','source':{},'message':{'prefix':'p'}}")
            .flush();

    assertThat(sink.deadLetters()).singleElement().asString().contains("is a message");
  }

  @Test
  void writeThatIsStuckWhenItsPartitionIsRevokedNeverLands() throws SQLException {
    SinkRun sink = db.upsertSink().add(1, "{'v':'a'}").flush();
    try (Connection other = db.client().connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; UPDATE t SET v = 'new'");
      sink.add(1, "{'v':'old'}").put();
      awaitLockWaiter();
      sink.revoke();
      statement.execute("COMMIT");
    }
    sink.add(2, "{}").flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|new", "2|null");
  }

  @Test
  void stoppedTaskLeavesNoThreadOrConnection() {
    db.upsertSink().add(1, "{}").flush().close();
    Await.until(
        "threads and connections to end",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("tenon-"))
                && db.rows("SELECT FROM pg_stat_activity WHERE application_name = 'tenon-connect'")
                    .isEmpty());
    assertThat(ManagementFactory.getPlatformMBeanServer().getDomains())
        .doesNotContain("io.tenon.connect");
  }

  private void awaitLockWaiter() {
    Await.until(
        "the sink to wait for a lock",
        () -> !db.rows("SELECT FROM pg_locks WHERE NOT granted").isEmpty());
  }
}
