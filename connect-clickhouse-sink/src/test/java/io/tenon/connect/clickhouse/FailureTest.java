package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.AT_LEAST_ONCE;
import static io.tenon.connect.clickhouse.TestServer.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad records go alone, outages are waited out, and mistakes stop the task. */
class FailureTest {
  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void badRecordGoesAloneAndNamesItsColumn() {
    db.appendTable("id Int32, day Date");

    SinkRun sink =
        db.sink()
            .add(null, "{'id':1,'day':'2025-03-01'}")
            .add(null, "{'id':2,'day':'soon'}")
            .add(null, "{'id':3,'day':'2025-03-03'}")
            .flush();

    assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "3");
    assertThat(sink.deadLetters()).singleElement().asString().startsWith("t-0@1: field \"day\"");
    assertThat(sink.metric("records-rejected")).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"0, at_least_once", "300, at_least_once", "0, exactly_once", "300, exactly_once"})
  void withNoToleranceAllBeforeABadRecordIsCommittedAndNothingAfterIsWritten(
      int bad, String guarantee) {
    db.appendTable("id UInt8, share Int32 MATERIALIZED intDiv(100, id)");
    SinkRun sink = db.intolerantSink("delivery.guarantee=" + guarantee);
    List.of(1, 2, bad, 4).forEach(id -> sink.add(null, "{'id':" + id + "}"));

    assertThatThrownBy(sink::flush).hasMessageContaining("t-0@2");

    assertThat(sink.committable()).isEqualTo(2);
    assertThat(db.all()).containsExactly("1", "2");
  }

  /** A refusal takes two requests, since the insert is tried again with no rows. */
  @ParameterizedTest
  @ValueSource(strings = {"at_least_once", "exactly_once"})
  void rowThatTheServerNamesIsSingledOutWithoutASearch(String guarantee) {
    db.appendTable("id Int32, CONSTRAINT c CHECK id % 500 != 300");
    Gateway gateway = db.gateway();
    SinkRun sink = db.sink(gateway.option(), "linger.ms=60000", "delivery.guarantee=" + guarantee);
    IntStream.range(0, 2000).forEach(id -> sink.add(null, "{'id':" + id + "}"));

    sink.flush();

    assertThat(db.rows("SELECT count() FROM t")).containsExactly("1996");
    assertThat(db.rows("SELECT uniqExact(id) FROM t")).containsExactly("1996");
    assertThat(sink.deadLetters())
        .map(letter -> letter.split(":")[0])
        .containsExactly("t-0@300", "t-0@800", "t-0@1300", "t-0@1800");
    assertThat(gateway.requests(Gateway.ROWS).size()).isEqualTo(4 * (2 + 1 + 2) + 1);
  }

  @Test
  void namedRowIsFoundAmongChangesThatWereMerged() {
    db.upsertTable("id Int32, n Int32, CONSTRAINT c CHECK n != 150", "ORDER BY id");
    Gateway gateway = db.gateway();
    SinkRun sink = db.sink(gateway.option(), "linger.ms=60000", TestServer.UPSERT);
    IntStream.range(0, 200).forEach(n -> sink.add("{'id':" + n / 100 * n + "}", "{'n':" + n + "}"));

    sink.flush();

    assertThat(db.live()).hasSize(100);
    assertThat(sink.deadLetters()).singleElement().asString().startsWith("t-0@150");
    assertThat(gateway.requests(Gateway.ROWS).size()).isEqualTo(2 + 1 + 2 + 1);
  }

  /**
   * The server always names the key's last change, because that has replaced the earlier changes.
   */
  @Test
  void badChangesOfOneKeyAreNotPeeledOffOneByOne() {
    db.upsertTable("id Int32, n Int32, CONSTRAINT c CHECK n >= 0", "ORDER BY id");
    Gateway gateway = db.gateway();
    SinkRun sink = db.intolerantSink(gateway.option(), "linger.ms=60000", TestServer.UPSERT);
    IntStream.range(0, 256).forEach(i -> sink.add("{'id':1}", "{'n':-1}"));

    assertThatThrownBy(sink::flush).hasMessageContaining("t-0@0");

    // Two refusals for each of eight halvings, and two requests for each refusal.
    assertThat(gateway.requests(Gateway.ROWS).size()).isLessThanOrEqualTo(2 * 8 * 2);
  }

  /** The server names a row of the first constraint that any row breaks. */
  @ParameterizedTest
  @ValueSource(strings = {"at_least_once", "exactly_once"})
  void badRowsBeforeAndBesideANamedOneGoAloneToo(String guarantee) {
    db.appendTable(
        "id Int32, share Int32 MATERIALIZED intDiv(100, id - 15), CONSTRAINT a CHECK id NOT IN (8,"
            + " 9, 19), CONSTRAINT b CHECK id NOT IN (0, 3, 7)");
    SinkRun sink = db.sink("linger.ms=60000", "delivery.guarantee=" + guarantee);
    IntStream.range(0, 20).forEach(id -> sink.add(null, "{'id':" + id + "}"));

    sink.flush();

    assertThat(String.join(" ", db.all())).isEqualTo("1 2 4 5 6 10 11 12 13 14 16 17 18");
    assertThat(sink.deadLetters()).hasSize(7);
  }

  @Test
  void refusalInOneTableRepeatsNothingInAnother() {
    db.execute(
        "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id",
        "CREATE TABLE u (id Int32, CONSTRAINT c CHECK id > 0) ENGINE = MergeTree ORDER BY id");

    SinkRun sink =
        db.sink()
            .add(null, "{'id':1}")
            .route("u", null, "{'id':0}")
            .route("u", null, "{'id':2}")
            .flush();

    assertThat(db.all()).containsExactly("1");
    assertThat(db.rows("SELECT id FROM u")).containsExactly("2");
    assertThat(sink.deadLetters()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          parts_to_throw_insert = 2 | SYSTEM START MERGES t; OPTIMIZE TABLE t FINAL
          table_readonly = 1        | ALTER TABLE t MODIFY SETTING table_readonly = 0
          """)
  void tableThatTakesNoInsertForNowIsWaitedFor(String setting, String cure) {
    db.appendTable("id Int32");
    db.execute("SYSTEM STOP MERGES t");
    SinkRun sink = db.sink().add(null, "{'id':1}").flush().add(null, "{'id':2}").flush();
    db.execute("ALTER TABLE t MODIFY SETTING " + setting);

    awaitRetries(sink.add(null, "{'id':3}"));
    assertThat(db.problems()).isEmpty();
    db.execute(cure.split(";"));
    sink.flush();

    assertThat(db.all()).containsExactly("1", "2", "3");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void memoryLimitIsWaitedOut() {
    db.execute(
        "CREATE TABLE load (n UInt32) ENGINE = Memory",
        "INSERT INTO load VALUES (1)",
        "CREATE TABLE sums (n UInt64) ENGINE = MergeTree ORDER BY n" + TestServer.WINDOW,
        "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id" + TestServer.WINDOW);
    db.execute(
        "CREATE MATERIALIZED VIEW v TO sums AS SELECT id + (SELECT uniqExact(number) FROM"
            + " numbers(20000000) WHERE number % greatest(1, (SELECT max(n) FROM load)) = 0) AS n"
            + " FROM t");
    SinkRun sink = db.sink("clickhouseSettings=max_memory_usage=40000000").add(null, "{'id':1}");

    awaitRetries(sink);
    db.execute("INSERT INTO load VALUES (1000000)");
    sink.flush();

    assertThat(db.rows("SELECT n FROM sums")).hasSize(1);
    assertThat(db.all()).containsExactly("1");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void nothingIsCommittedWhileTheServerIsDown() {
    db.appendTable("id Int32");
    SinkRun sink =
        db.sink(TestServer.EXACTLY_ONCE, "linger.ms=60000").add(null, "{'id':1}").flush();
    SERVER.kill();

    assertThat(sink.add(null, "{'id':2}").put().committable()).isEqualTo(1);
    SERVER.start();
    sink.flush();

    assertThat(db.all()).containsExactly("1", "2");
    assertThat(sink.metric("retries")).isPositive();
  }

  @Test
  void silentConnectionMeetsItsDeadlineAndNothingIsRepeated() {
    db.appendTable("id Int32");
    Gateway gateway = db.gateway();
    gateway.on(Gateway.ROWS, Kind.LOSE_REPLY);
    gateway.on("system.columns", Kind.HOLD);

    SinkRun sink =
        db.sink(gateway.option(), "clickhouseClientInsertTimeoutMs=700", "timeoutSeconds=1")
            .add(null, "{'id':1}")
            .flush();

    assertThat(db.all()).containsExactly("1");
    assertThat(sink.metric("retries")).isGreaterThanOrEqualTo(2);
  }

  @Test
  void outageThatLastsFailsTheTask() {
    Gateway gone = db.gateway();
    gone.close();
    SinkRun sink = db.sink(gone.option(), "retry.timeout.ms=200").add(null, "{'id':1}");

    assertThatThrownBy(sink::flush).hasMessageContaining("retry.timeout.ms=200");
    assertThat(sink.committable()).isZero();
    assertThat(sink.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          password=wr0ng                | password           | Authentication failed
          username=viewer               | username           | INSERT
          username=reader               | username           | only
          table.name.format=nowhere     | table.name.format  | there is no table
          clickhouseSettings=no_such=1  | clickhouseSettings | no_such
          """)
  void mistakeShowsAtSubmissionAndNeverDeadLetters(String mistake, String option, String cause) {
    db.appendTable("id Int32");
    SinkRun sink = db.sink(mistake, AT_LEAST_ONCE, "retry.timeout.ms=100").add(null, "{'id':1}");

    assertThat(db.problems(mistake, AT_LEAST_ONCE))
        .singleElement()
        .asString()
        .startsWith(option + ":")
        .contains(cause)
        .doesNotContain("wr0ng");
    assertThatThrownBy(sink::flush).hasMessageContaining(cause).hasMessageNotContaining("wr0ng");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          username=writer;auto.evolve=true                        | username           | GRANT ALTER ADD COLUMN
          username=adder;auto.evolve=true                         | username           | ALTER MODIFY COLUMN
          username=adder;auto.evolve=true;auto.create=true;topics=new | username       | ALTER MODIFY COLUMN
          username=adder;auto.evolve=true;topics=;topics.regex=t.* | username          | ALTER DROP COLUMN ON
          username=writer;auto.create=true;topics=new             | username           | GRANT CREATE TABLE
          database=nowhere;auto.create=true;exactlyOnce=false     | database           | no database
          hostname=https://db:8443                                | hostname           | name or address alone
          ssl=true                                                | ssl                | https
          table.name.format=a.b.c                                 | table.name.format  | more parts
          clickhouseSettings=wait_for_async_insert=0              | clickhouseSettings | could lose
          clickhouseSettings=insert_deduplicate=0;exactlyOnce=true | clickhouseSettings | exactly_once
          exactlyOnce=true;delivery.guarantee=at_least_once       | exactlyOnce        | contradicts
          version.field=seq;insert.mode=insert                    | version.field      | upsert
          delete.enabled=true;insert.mode=insert                  | delete.enabled     | upsert
          merge.functions=a:sum                                   | merge.functions    | not supported
          fields.whitelist=nmae                                   | fields.whitelist   | nmae
          proxyType=http                                          | proxyType          | proxyHost
          stages=s;stages.s.type=Nothing                          | stages.s.type      | class
          """)
  void submissionNamesTheOptionAtFault(String settings, String option, String cause) {
    db.appendTable("id Int32");
    if (settings.startsWith("username=writer")) {
      db.sink().add(null, "{'id':1}").flush();
    }

    assertThat(db.problems(settings.split(";")))
        .singleElement()
        .asString()
        .startsWith(option + ":")
        .contains(cause);
  }

  @Test
  void userWhoMayOnlyInsertCanAppendAtLeastOnce() {
    db.appendTable("id Int32, note String DEFAULT 'd'");

    assertThat(db.problems("username=inserter", AT_LEAST_ONCE)).isEmpty();
    db.intolerantSink("username=inserter", AT_LEAST_ONCE)
        .add(null, "{'id':1}")
        .add(null, "{'id':2,'note':'n'}")
        .flush();

    assertThat(db.all()).containsExactly("1|d", "2|n");
  }

  @ParameterizedTest
  @ValueSource(ints = {164, 733, 1002})
  void codeOfAFailoverIsAnOutage(int code) {
    db.appendTable("id Int32");
    String fails =
        "SELECT throwIf(1, 'away', toInt32(%s)) SETTINGS allow_custom_error_code_in_throwif = 1";
    Gateway gateway = db.gateway().rewriting(statement -> fails.formatted(code));
    SinkRun sink = db.sink(gateway.option()).add(null, "{'id':1}");

    awaitRetries(sink);
    gateway.rewriting(statement -> statement);

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.all()).containsExactly("1");
  }

  @Test
  void rowThatItsOwnTableRefusesGoesAloneBesideAView() {
    db.appendTable("s String, n Int32 MATERIALIZED toInt32(s), CONSTRAINT c CHECK s != '4'");
    db.execute("CREATE TABLE copy AS t", "CREATE MATERIALIZED VIEW v TO copy AS SELECT s FROM t");
    SinkRun sink = db.sink();
    List.of("1", "", "x", "4", "5").forEach(text -> sink.add(null, "{'s':'" + text + "'}"));

    assertThat(sink.flush().deadLetters()).hasSize(3);
    assertThat(db.all()).containsExactly("1", "5");
    assertThat(db.rows("SELECT s FROM copy ORDER BY s")).containsExactly("1", "5");
  }

  private static void awaitRetries(SinkRun sink) {
    Await.until("two retries", () -> sink.put().metric("retries") >= 2);
  }

  @Test
  void emptyTextThatAnExpressionParsesIsABadRecord() {
    db.appendTable("s String, n Int32 MATERIALIZED toInt32(s)");

    SinkRun sink =
        db.sink().add(null, "{'s':'1'}").add(null, "{'s':''}").add(null, "{'s':'3'}").flush();

    assertThat(db.all()).containsExactly("1", "3");
    assertThat(sink.deadLetters()).singleElement().asString().startsWith("t-0@1");
  }
}
