package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.POSTGRES;
import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.it.fixture.SinkUnderTest.DatabaseKind;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.database.PgBouncer;
import io.tenon.connect.localstack.process.FaultProxy;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The JDBC sink on its default guarantee, with restricted logins, a pooler and MySQL's TLS. */
class JdbcDeploymentsIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @BeforeEach
  void createTopic() {
    TOPICS.create(cluster.name, 1);
  }

  @Test
  void loginThatMayNotCreateTablesWorksOnceTheGivenStatementsHaveRun() {
    SinkUnderTest sink = new SinkUnderTest(cluster, DatabaseKind.POSTGRES, false);
    cluster.database.execute(
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE USER inserter PASSWORD 'pw';"
            + " GRANT INSERT ON t TO inserter");
    SharedCluster.with(sink.config, "connection.user=inserter", "connection.password=pw");

    String refusal = WORKER.api().validate(sink.config).get("offsets.table");
    assertThat(refusal).contains("delivery.guarantee=at_least_once");
    cluster.database.execute(
        refusal.substring(refusal.indexOf("CREATE TABLE"), refusal.lastIndexOf(';')));
    sink.submit();
    sendAcrossARestart();

    assertThat(sink.rows()).containsExactly("1|a", "2|b");
  }

  @Test
  @Tag("installed-servers")
  void commitWhoseReplyIsLostBehindAPoolerIsNotRepeated() {
    SinkUnderTest sink = new SinkUnderTest(cluster, DatabaseKind.POSTGRES, false);
    PgBouncer pooler = STACK.startPgBouncer(POSTGRES);
    try (FaultProxy proxy = new FaultProxy(pooler.port())) {
      sink.submit("connection.url=" + cluster.database.url(proxy.port()));
      cluster.send(0, "{'id':0,'v':'first'}");
      cluster.awaitCommitted(WORKER, 1);
      // A new connection has no prepared COMMIT, so the proxy sees the statement's text.
      proxy.cut();
      proxy.loseReplyTo("COMMIT");

      cluster.send(1, "{'id':1,'v':'a'}");
      cluster.awaitCommitted(WORKER, 2);

      assertThat(proxy.repliesLost()).isEqualTo(1);
      assertThat(sink.rows()).containsExactly("0|first", "1|a");
      WORKER.api().delete(cluster.name);
    } finally {
      pooler.kill();
    }
  }

  /** The server's zone is not UTC, and it admits this user only over TLS. */
  @Test
  @Tag("installed-servers")
  void mySqlGetsTlsAndTheSameTimesAfterARestartAndAKilledSession() {
    MySql server = STACK.startMySql("--default-time-zone=+09:00");
    try (Database target = server.createDatabase("shop")) {
      target.execute(
          "CREATE TABLE t (id int, at timestamp NULL); CREATE USER app IDENTIFIED BY 'pw' REQUIRE"
              + " SSL; GRANT ALL ON shop.* TO app");
      WORKER
          .api()
          .submit(
              cluster.name,
              cluster.sink(
                  "insert.mode=insert",
                  "connection.url=jdbc:mysql:sequential://%s:%d/shop"
                      .formatted(server.host(), server.port()),
                  "connection.user=app",
                  "connection.password=pw"));
      sendNoon(1);

      List<String> sessions =
          target.rows("SELECT id FROM information_schema.processlist WHERE user = 'app'");
      assertThat(sessions).isNotEmpty();
      sessions.forEach(id -> target.execute("KILL " + id));
      sendNoon(2);
      server.kill();
      cluster.send(3, "{'id':3,'at':'2024-03-01T12:00:00Z'}");
      TOPICS.flush();
      server.start();
      cluster.awaitCommitted(WORKER, 3);

      try (Database restarted = server.database("shop")) {
        assertThat(restarted.rows("SELECT id, unix_timestamp(at) FROM t ORDER BY id"))
            .containsExactly("1|1709294400", "2|1709294400", "3|1709294400");
      }
      assertThat(cluster.deadLetters()).isEmpty();
      WORKER.api().delete(cluster.name);
    } finally {
      server.kill();
    }
  }

  private void sendNoon(int id) {
    cluster.send(id, "{'id':" + id + ",'at':'2024-03-01T12:00:00Z'}");
    cluster.awaitCommitted(WORKER, id);
  }

  private void sendAcrossARestart() {
    cluster.send(1, "{'id':1,'v':'a'}");
    cluster.awaitCommitted(WORKER, 1);
    cluster.restart(WORKER);
    cluster.send(2, "{'id':2,'v':'b'}");
    cluster.awaitCommitted(WORKER, 2);
  }
}
