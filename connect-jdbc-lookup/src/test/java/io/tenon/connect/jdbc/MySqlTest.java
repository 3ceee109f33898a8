package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The ways in which MySQL and MariaDB change data in silence, and their own types. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
class MySqlTest {
  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  MySqlTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          tinyint                       | 300                            | !outside
          tinyint(1)                    | true                           | 1
          int unsigned                  | -1                             | !outside
          bigint unsigned               | '18446744073709551615'         | 18446744073709551615
          bigint unsigned               | 0.5                            | !whole number
          int                           | 'x'                            | !a number
          decimal(5,2)                  | 1.005                          | !decimal.rounding
          double                        | 'NaN'                          | !NaN
          varchar(3)                    | 'abc '                         | !longer
          tinytext CHARACTER SET latin1 | '😀'                           | !1366
          varbinary(2)                  | 'AAAA'                         | !1406
          enum('up','it''s','7')        | 'UP'                           | up
          enum('up','it''s','7')        | 1                              | !labels
          set('a','b')                  | 'a,c'                          | !labels
          bit(3)                        | 5                              | 5
          bit(1)                        | true                           | true
          year                          | 24                             | !outside
          json                          | '{'                            | !refused
          int CHECK (v > 0)             | 0                              | !refused
          time(1)                       | '10:00:00.5'                   | 10:00:00.5
          timestamp(3) NULL             | '2024-03-01T12:00:00.25+02:00' | 2024-03-01T10:00:00.250Z
          """)
  void valueArrivesOrIsABadRecord(String type, String value, String result) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v " + type + ")");

    SinkRun sink =
        db.sink("on.duplicate=ignore", "db.timezone=Asia/Tokyo")
            .add(null, "{'id':0,'v':" + value + "}")
            .add(null, "{'id':1}")
            .flush();

    if (result.startsWith("!")) {
      assertThat(sink.deadLetters()).singleElement().asString().contains(result.substring(1));
      assertThat(db.rows("SELECT id FROM t")).containsExactly("1");
    } else {
      assertThat(Lookups.open(db, false, "table=t;on=key=id").apply(Lookups.records("{}")))
          .singleElement()
          .asString()
          .matches("\\{'v':'?" + result + "'?}");
    }
  }

  @Test
  void keysAreEqualAsTheCollationSays() {
    db.execute("CREATE TABLE t (id varchar(9) PRIMARY KEY, v int)");

    db.upsertSink()
        .add("'a'", "{'v':1}")
        .add("'A'", "{'v':2}")
        .add("'a'", "{'v':3}")
        .add("'b'", "{'v':4}")
        .add("'B'", null)
        .add("'á'", "{'v':5}")
        .flush();

    assertThat(db.rows("SELECT * FROM t")).containsExactly("a|5");
    assertThat(
            Lookups.open(db, true, "table=t;on=k=id")
                .apply(Lookups.records("{'k':'A'}", "{'k':'b'}", "{'k':'á'}")))
        .containsExactly("{'k':'A','v':5}", "{'k':'b','v':null}", "{'k':'á','v':5}");
    assertThatThrownBy(
            () ->
                Lookups.open(db, true, "table=t;on=k=id", Lookups.FULL)
                    .apply(Lookups.records("{'k':'a'}")))
        .hasMessageContaining("collation");
  }

  @Test
  void fractionOfASecondIsLostOnlyAsTheServerLosesIt() {
    db.execute(
        "CREATE TABLE t (at datetime PRIMARY KEY, v int); CREATE TABLE model LIKE t; INSERT INTO"
            + " model VALUES ('2024-12-31 23:59:59.7', 2)");

    db.upsertSink()
        .add("'2024-12-31 23:59:59.6'", "{'v':1}")
        .add("'2024-12-31 23:59:59.7'", "{'v':2}")
        .flush();

    assertThat(db.rows("SELECT * FROM t")).isEqualTo(db.rows("SELECT * FROM model"));
  }

  @Test
  void keyOfZeroStaysZeroAndItsClashIsNoticed() {
    db.execute("CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, email varchar(9) UNIQUE)");

    SinkRun sink = db.upsertSink().add(0, "{'email':'a'}").add(5, "{'email':'a'}").flush();

    assertThat(db.rows("SELECT * FROM t")).containsExactly("0|a");
    assertThat(sink.deadLetters()).singleElement().asString().contains("Duplicate");
  }

  @Test
  void statementsHoldManyRowsAndKeepWithinThePacket() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v longtext); SET GLOBAL max_allowed_packet = 65536");
    try {
      SinkRun sink = db.upsertSink();
      long before = inserts();
      IntStream.range(0, 300).forEach(id -> sink.add(id, Map.of("v", "'".repeat(1000))));
      sink.flush();
      assertThat(inserts() - before).isBetween(10L, 30L);

      sink.add(1, Map.of("v", "x".repeat(70_000))).add(2, Map.of("v", "x".repeat(60_000))).flush();

      assertThat(db.rows("SELECT count(*), max(length(v)) FROM t")).containsExactly("300|60000");
      assertThat(sink.deadLetters()).singleElement().asString().contains("max_allowed_packet");
    } finally {
      db.execute("SET GLOBAL max_allowed_packet = DEFAULT");
    }
  }

  @Test
  void missingGrantAndEngineWithNoTransactionsAreRefused() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE old (id int) ENGINE = MyISAM;"
            + " CREATE USER reader IDENTIFIED BY 'pw'; GRANT SELECT, UPDATE ON tests.* TO reader");
    String[] login = {"connection.user=reader", "connection.password=pw"};
    SinkRun sink =
        db.upsertSink(login[0], login[1], "delivery.guarantee=at_least_once").add(1, "{}");

    assertThat(
            db.problems(login[0], login[1], "topics=t", "insert.mode=upsert")
                .get("connection.user"))
        .contains("GRANT INSERT, DELETE");
    assertThat(db.problems("topics=old").get("table.name.format")).contains("ENGINE = InnoDB");
    assertThatThrownBy(sink::flush).hasMessageContaining("denied");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void urlMayBeWrittenForConnectorJ() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE USER fresh IDENTIFIED BY 'pw'; GRANT ALL ON"
            + " tests.* TO fresh");
    String url = "connection.url=jdbc:mysql://127.0.0.1:" + engine.port() + "/tests";

    assertThat(
            db.problems("topics=t", url + "?sslMode=MAYBE&password=hunter2").get("connection.url"))
        .doesNotContain("hunter2");
    assertThat(
            db.problems(
                    "topics=t",
                    url + "?useSSL=false",
                    "connection.user=fresh",
                    "connection.password=pw")
                .toString())
        .matches(
            engine == Engine.MYSQL
                ? ".*connection.url.*sslMode=trust, which checks no certificate.*"
                : "\\{}");
    assertThat(db.problems("topics=t", url, "connection.user=fresh", "connection.password=pw"))
        .isEmpty();
    db.upsertSink(
            url
                + "?useSSL=false&serverTimezone=UTC&rewriteBatchedStatements=true&useAffectedRows=true&allowPublicKeyRetrieval=true")
        .add(1, "{}")
        .flush()
        .add(1, "{}")
        .flush();
    assertThat(db.rows("SELECT * FROM t")).containsExactly("1");
  }

  private long inserts() {
    return Long.parseLong(db.rows("SHOW GLOBAL STATUS LIKE 'Com_insert'").get(0).split("\\|")[1]);
  }

  @Test
  void insertTriggerLeavesStoredRowsAloneAndANullTimeIsNotNow() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, s varchar(9), at timestamp NOT NULL DEFAULT"
            + " '2024-01-01'); INSERT INTO t (id) VALUES (1), (2); CREATE TRIGGER fresh BEFORE"
            + " INSERT ON t FOR EACH ROW SET NEW.s = 'new'");

    SinkRun sink =
        db.upsertSink().add(1, "{'s':'paid'}").add(2, "{'s':'paid'}").add(3, "{'at':null}").flush();

    assertThat(db.rows("SELECT s FROM t")).containsExactly("paid", "paid");
    assertThat(sink.deadLetters()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"3, 1, 255", "3, 2, 254", "4, 0, 192", "8, 1, 95"})
  void textColumnsOfANewKeyShareItsBytes(int texts, int numbers, int length) {
    Map<String, Object> key = new HashMap<>();
    IntStream.range(0, texts).forEach(i -> key.put("t" + i, "😀".repeat(length)));
    IntStream.range(0, numbers).forEach(i -> key.put("n" + i, 1L));
    Map<String, Object> tooLong = new HashMap<>(key);
    tooLong.put("t0", "x".repeat(length + 1));

    SinkRun sink =
        db.upsertSink("auto.create=true")
            .add(new SchemaAndValue(null, key), "{'v':'a'}")
            .add(new SchemaAndValue(null, tooLong), "{'v':'b'}")
            .flush();

    assertThat(db.rows("SELECT char_length(t0), v FROM t")).containsExactly(length + "|a");
    assertThat(sink.deadLetters()).singleElement().asString().contains("longer");
  }
}
