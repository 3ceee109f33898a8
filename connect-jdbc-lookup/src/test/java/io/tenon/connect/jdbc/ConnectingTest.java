package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import io.tenon.connect.localstack.process.Loopback;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Faults of a connection before or after its work, where no deadline of the work holds. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConnectingTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final FaultProxy proxy = db.closeLater(new FaultProxy(TestDatabase.SERVER.port()));

  @Test
  void loginIsGivenUpWithItsCause() {
    proxy.silenceAt("tenon-connect");
    String url = "connection.url=" + db.client().url(proxy.port());

    assertThat(
            db.problems(
                "topics=t", url, "connection.sslmode=disable", "connection.socketTimeout=1"))
        .extractingByKey("connection.url")
        .asString()
        .contains("Read timed out");
  }

  @Test
  void setUpOfTheSessionIsGivenUp() {
    proxy.silenceAt("pg_backend_pid");

    assertServes(pool());
  }

  /** The session's own set-up asks for the isolation level first, and the pool asks second. */
  @Test
  void poolRecoversIfItsFirstConnectionBreaksWhileItReadsTheIsolationLevel() {
    proxy.loseReplyTo("SHOW TRANSACTION ISOLATION LEVEL", 1);

    ConnectionPool pool = pool();

    Await.until("a new connection", () -> answers(pool));
    assertThat(proxy.repliesLost()).isEqualTo(1);
    int level = pool.call(Connection::getTransactionIsolation);
    assertThat(level).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
  }

  @Test
  void rollbackAfterTheWorkIsGivenUp() {
    db.execute("CREATE TABLE t (id int)");
    ConnectionPool pool = pool();
    assertThat(answers(pool)).isTrue();
    proxy.silenceAt("ROLLBACK");

    pool.call(
        connection -> {
          connection.setAutoCommit(false);
          Queries.execute(connection, "INSERT INTO t VALUES (1)");
          return null;
        });

    assertServes(pool);
    assertThat(db.rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void secondHostOfTheUrlIsTriedWhenTheFirstIsSilent() {
    proxy.silenceAt("tenon-connect");
    String hosts = ":" + proxy.port() + ",127.0.0.1:" + TestDatabase.SERVER.port();
    String url = db.client().url(proxy.port()).replace(":" + proxy.port(), hosts);

    assertThat(
            db.problems(
                "topics=t",
                "auto.create=true",
                "connection.url=" + url,
                "connection.sslmode=disable"))
        .isEmpty();
    assertThat(proxy.silentConnections()).isEqualTo(1);
  }

  @Test
  void wrongPasswordOfOneConnectorHidesNoHostFromAnother() {
    int port = TestDatabase.SERVER.port();
    String url =
        db.client().url().replace(":" + port, ":" + Loopback.freePort() + ",127.0.0.1:" + port);

    assertThat(db.problems("topics=t", "connection.password=hunter2")).isNotEmpty();

    assertThat(db.problems("topics=t", "auto.create=true", "connection.url=" + url)).isEmpty();
  }

  @Test
  void idleConnectionThatDiesWhileLoginsHangIsAnOutage() {
    TestDatabase mariaDb = new TestDatabase(Engine.MARIADB);
    FaultProxy toMariaDb = db.closeLater(new FaultProxy(Engine.MARIADB.port()));
    ConnectionPool pool = pool(mariaDb, toMariaDb, Map.of());
    assertThat(answers(pool)).isTrue();
    toMariaDb.silenceAt("tenon-connect");
    toMariaDb.cut();
    // The pool checks only a connection that has been idle for half a second.
    Await.pause(Duration.ofMillis(600));

    assertThat(answers(pool)).isFalse();
  }

  @Test
  void wrongPasswordIsAMisconfiguration() {
    ConnectionPool pool = pool(db, proxy, Map.of("connection.password", "hunter2"));

    assertThatThrownBy(() -> answers(pool))
        .isInstanceOf(MisconfigurationException.class)
        .hasMessageContaining("connection.password");
  }

  @Test
  void workReadsWhatIsCommittedWhateverTheServerOrTheWorkBeforeHasChosen() {
    FaultProxy toMariaDb = db.closeLater(new FaultProxy(Engine.MARIADB.port()));
    ConnectionPool pool = pool(new TestDatabase(Engine.MARIADB), toMariaDb, Map.of());
    ConnectionPool.ConnectionCallback<Integer> findAndRaise =
        connection -> {
          int found = connection.getTransactionIsolation();
          connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          return found;
        };

    assertThat(List.of(pool.call(findAndRaise), pool.call(findAndRaise)))
        .containsOnly(Connection.TRANSACTION_READ_COMMITTED);
  }

  private void assertServes(ConnectionPool pool) {
    Await.until("a new connection", () -> answers(pool));
    assertThat(proxy.silentConnections()).isEqualTo(1);
  }

  private static boolean answers(ConnectionPool pool) {
    try {
      return pool.call(connection -> connection.isValid(1));
    } catch (OutageException e) {
      return false;
    }
  }

  private ConnectionPool pool() {
    return pool(db, proxy, Map.of());
  }

  private ConnectionPool pool(
      TestDatabase database, FaultProxy through, Map<String, String> changes) {
    ConfigDef definition = new ConfigDef();
    JdbcConnectionOptions.define(definition);
    Map<String, String> given = database.options();
    given.put("connection.url", database.client().url(through.port()));
    given.put("query.timeout.ms", "500");
    given.putAll(changes);
    JdbcConnectionOptions options = JdbcConnectionOptions.of(new AbstractConfig(definition, given));
    return db.closeLater(new ConnectionPool("silent", options, Dialects.of(options), 1));
  }
}
