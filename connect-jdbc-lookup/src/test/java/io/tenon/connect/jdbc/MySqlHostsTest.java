package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import io.tenon.connect.localstack.process.Loopback;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which of a URL's hosts gets the session. */
class MySqlHostsTest {
  private static final String TABLE = "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, v text)";

  @RegisterExtension final TestDatabase db = new TestDatabase(Engine.MARIADB);

  @BeforeEach
  void createTable() {
    db.execute(TABLE);
  }

  @Test
  void formerPrimaryThatIsStillFirstInTheUrlHidesNoNewOne() {
    MySql first = Engine.STACK.startMariaDb();
    db.closeLater(first::kill);
    Database former = db.closeLater(first.createDatabase("tests"));
    former.execute(TABLE);
    String url = url("sequential:", Loopback.freePort(), first.port(), Engine.MARIADB.port());
    SinkRun sink =
        db.upsertSink(url, "delivery.guarantee=at_least_once").add(0, "{'v':'old'}").flush();

    former.execute("SET GLOBAL read_only = ON");
    sink.add(0, "{'v':'new'}").flush();

    assertThat(former.rows("SELECT v FROM t")).containsExactly("old");
    assertThat(db.rows("SELECT v FROM t")).containsExactly("new");
    assertThat(lookUp(url)).containsExactly("{'v':'new'}");
    assertThat(db.source(url, "mode=incrementing").column("v", 1)).containsExactly("new");
    assertThat(lookUp(url("", first.port(), Loopback.freePort())))
        .as("a replica serves where no primary answers")
        .containsExactly("{'v':'old'}");
  }

  @Test
  void hostThatTheUrlCallsAReplicaIsNeverUsed() {
    String url = url("replication:", Loopback.freePort(), Engine.MARIADB.port());

    assertThat(db.problems("topics=t", url)).containsOnlyKeys("connection.url");
  }

  @Test
  void failureNamesEachHostWithItsCause() {
    int away = Loopback.freePort();

    assertThat(
            db.problems(
                    "topics=t", url("", away, Engine.MARIADB.port()), "connection.password=hunter2")
                .toString())
        .contains(away + ": Socket fail", "Access denied")
        .doesNotContain("hunter2");
  }

  @Test
  void serverDoesNotRedirectASession() {
    FaultProxy elsewhere = db.closeLater(new FaultProxy(Engine.MARIADB.port()));
    String redirect =
        "&permitRedirect=true&initSql=/*M!110300 SET redirect_url = 'mariadb://127.0.0.1:%d' */"
            .formatted(elsewhere.port());

    db.upsertSink("connection.url=" + db.client().url() + redirect).add(1, "{}").flush();

    assertThat(elsewhere.connections()).isZero();
  }

  @Test
  @Tag("installed-servers")
  void offlineModeIsAnOutage() {
    TestDatabase mySql = new TestDatabase(Engine.MYSQL);
    mySql.reset();
    db.closeLater(mySql::closePlugins);
    mySql.execute(TABLE + "; CREATE USER plain IDENTIFIED BY 'pw'; GRANT ALL ON tests.* TO plain");
    SinkRun sink =
        mySql.upsertSink("connection.user=plain", "connection.password=pw").add(1, "{}").flush();

    mySql.execute("SET GLOBAL offline_mode = ON");
    try {
      sink.add(2, "{}");
      // The first try loses its session, and the second is refused a new one.
      Await.until("two tries", () -> sink.put().metric("retries") > 1);
    } finally {
      mySql.execute("SET GLOBAL offline_mode = OFF");
    }

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(mySql.rows("SELECT id FROM t")).containsExactly("1", "2");
  }

  private List<String> lookUp(String url) {
    return Lookups.open(db, false, url, "table=t;on=key=id").apply(Lookups.records("{}"));
  }

  private static String url(String mode, int... ports) {
    return IntStream.of(ports)
        .mapToObj(port -> "127.0.0.1:" + port)
        .collect(Collectors.joining(",", "connection.url=jdbc:mariadb:" + mode + "//", "/tests"));
  }
}
