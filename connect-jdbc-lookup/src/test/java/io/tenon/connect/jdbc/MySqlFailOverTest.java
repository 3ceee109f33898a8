package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions that are lost, servers that step down, and routers that have no server. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
class MySqlFailOverTest {
  private static final String SUMS =
      "delivery.guarantee=exactly_once;merge.functions=total:sum;retry.backoff.ms=10";
  private static final String NOON = "{'at':'2024-03-01T12:00:00Z'}";

  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  MySqlFailOverTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTableAndUser() {
    db.execute(
        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, total bigint, at timestamp NULL);"
            + " CREATE USER IF NOT EXISTS app IDENTIFIED BY 'pw'; GRANT ALL ON tests.* TO app;"
            + " GRANT PROCESS ON *.* TO app");
  }

  /** The server's own zone is not UTC. */
  @ParameterizedTest
  @ValueSource(strings = {"mariadb:sequential", "mysql:loadbalance", "mysql:replication"})
  void sessionThatReplacesAKilledOneHasItsSettings(String scheme) {
    String login = login(scheme, engine.port(), "");
    SinkRun sink = db.upsertSink(Lookups.split(login)).add(1, NOON).flush();
    Function<List<SinkRecord>, List<String>> lookup =
        Lookups.open(db, true, login, "table=t;on=key=id;select=at");
    List<String> before = lookup.apply(Lookups.records("{}", "{}"));
    SourceRun source = db.source(login, "mode=incrementing;table.whitelist=t");
    Object noon = source.column("at", 1).get(0);

    killSessions();
    sink.add(2, NOON).add(0, NOON).flush();

    assertThat(db.rows("SELECT id, unix_timestamp(at) FROM t"))
        .containsExactly("0|1709294400", "1|1709294400", "2|1709294400");
    assertThat(lookup.apply(Lookups.records("{}", "{}"))).containsOnly(before.get(1));
    assertThat(source.column("at", 1)).containsExactly(noon);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INSERT INTO `tests`.`t`", "\3COMMIT"})
  void sessionThatIsLostInAWriteIsAnOutage(String request) {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    SinkRun sink =
        db.upsertSink(Lookups.split(login("mariadb:sequential", proxy.port(), ""), SUMS));
    proxy.loseReplyTo(request);

    sink.add(1, "{'total':5}").flush();

    assertThat(proxy.repliesLost()).isEqualTo(1);
    assertThat(db.rows("SELECT id, total FROM t")).containsExactly("1|5");
  }

  /** A replay would not notice that its move of the offset changes no row any more. */
  @Test
  void transactionIsNotReplayedAfterAnotherTaskHasWrittenItsRecords() {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    String replaying = login("mariadb:sequential", proxy.port(), "&transactionReplay=true");
    SinkRun stale = db.sink(Lookups.split(replaying, "name=same;delivery.guarantee=exactly_once"));
    SinkRun owner = db.sink("name=same", "delivery.guarantee=exactly_once");
    proxy.loseReplyTo("INSERT INTO `tests`.`t`");
    proxy.onLostReply(
        () -> {
          killSessions();
          owner.add(null, "{'total':5}").flush();
        });

    stale.add(null, "{'total':5}").flush();

    assertThat(proxy.repliesLost()).isEqualTo(1);
    assertThat(db.rows("SELECT total FROM t")).containsExactly("5");
  }

  /** The owner has all privileges, so the server itself would let it write. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void serverThatHasSteppedDownIsNotWrittenTo(boolean asOwner) {
    String login = asOwner ? SUMS : login("mysql", engine.port(), "") + ";" + SUMS;
    SinkRun sink = db.upsertSink(Lookups.split(login)).add(1, "{'total':5}").flush();
    db.execute("SET GLOBAL read_only = ON");
    try {
      sink.add(1, "{'total':2}");
      Await.until("two tries", () -> sink.put().metric("retries") > 1);
      assertThat(db.rows("SELECT total FROM t")).containsExactly("5");
    } finally {
      db.execute("SET GLOBAL read_only = OFF");
    }

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT total FROM t")).containsExactly("7");
  }

  /** No router is to be had here, so a stored function gives a router's answers. */
  @Test
  void answersOfARouterWithNoServerAreOutages() {
    db.execute(
        """
        INSERT INTO t (id) VALUES (1);
        CREATE TABLE fault (code int); INSERT INTO fault VALUES (0);
        CREATE FUNCTION routed() RETURNS int READS SQL DATA BEGIN
          DECLARE answer int DEFAULT (SELECT code FROM fault);
          IF answer > 0 THEN SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = answer; END IF;
          RETURN 1;
        END;
        CREATE VIEW v AS SELECT id, total FROM t WHERE routed() = 1;
        CREATE TRIGGER routed BEFORE INSERT ON t FOR EACH ROW SET NEW.total = routed()
        """);
    Function<List<SinkRecord>, List<String>> lookup =
        Lookups.open(db, false, "table=v;on=key=id;retry.timeout.ms=0");
    SourceRun source =
        db.source(
            "mode=incrementing;incrementing.column.name=id;query=SELECT * FROM v;topic.prefix=v");
    assertThat(source.column("id", 1)).containsExactly(1);
    SinkRun sink = db.upsertSink("retry.backoff.ms=10");

    for (int code : List.of(1815, 2002, 2003, 2006, 2013, 3032, 3796, 9002, 9004, 9001)) {
      db.execute("UPDATE fault SET code = " + code);
      assertThatThrownBy(() -> lookup.apply(Lookups.records("{}", "{}").subList(1, 2)))
          .hasMessageContainingAll("code " + code, "gave up after retry.timeout.ms");
    }
    sink.add(2, "{}");
    Await.until("retries", () -> sink.put().metric("retries") > 0 && source.metric("retries") > 0);
    db.execute("UPDATE fault SET code = 0");

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(source.column("id", 1)).containsExactly(2);
  }

  @Test
  void triggerThatRefusesARowUnderARoutersCodeMakesABadRecord() {
    db.execute(
        "CREATE TRIGGER no BEFORE INSERT ON t FOR EACH ROW SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO"
            + " = 9001");

    assertThat(db.upsertSink().add(1, "{}").flush().deadLetters()).hasSize(1);
  }

  private void killSessions() {
    for (String id : db.rows("SELECT id FROM information_schema.processlist WHERE user = 'app'")) {
      // A session of an earlier test may end by itself meanwhile.
      catchThrowable(() -> db.execute("KILL " + id));
    }
  }

  private static String login(String scheme, int port, String parameters) {
    return "connection.user=app;connection.password=pw;connection.url=jdbc:"
        + scheme
        + "://127.0.0.1:"
        + port
        + "/tests?sslMode=disable&allowPublicKeyRetrieval=true"
        + parameters;
  }
}
