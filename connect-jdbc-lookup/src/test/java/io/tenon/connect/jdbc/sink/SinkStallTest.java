package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.progress.StallProbe;
import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.jdbc.connection.ConnectionPool;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.localstack.fixture.CapturedLog;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What each server tells about a writer that waits. Most tests ask the store as the monitor would,
 * and so need not wait for the monitor.
 */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#servers")
class SinkStallTest {
  private static final String SECRET = "secret-value";
  private static final AtomicInteger NAMES = new AtomicInteger();

  @RegisterExtension final TestDatabase db;
  private final Engine engine;
  private final List<Connection> holders = new ArrayList<>();
  private final String name = "stalled" + NAMES.incrementAndGet();

  SinkStallTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(20)); INSERT INTO t VALUES (1, 'a')");
  }

  @Test
  void logNamesTheLockedTableOfATransactionAndItsHolderAndThenTheProgress() throws SQLException {
    db.execute("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE z (id int PRIMARY KEY)");
    SinkRun sink = db.upsertSink("name=" + name);
    sink.route("a", 1, "{}").add(1, "{'v':'b'}").route("z", 1, "{}").flush();
    CapturedLog log = db.closeLater(new CapturedLog());
    Connection holder = lockTable();
    String session = sessionOf(holder);

    sink.route("a", 2, "{}").add(1, "{'v':'" + SECRET + "'}").route("z", 2, "{}").put();
    log.await("Task " + name + "-0 makes no progress");
    holder.close();
    log.await("Task " + name + "-0 makes progress again");

    assertThat(log.text())
        .containsPattern(
            "waiting \\d+ s for (public.t|`tests`.`t`). The reason is a .*lock.*, blocked by "
                + session
                + " \\(user \"\\w+\"")
        .doesNotContain(SECRET);
    sink.flush();
    assertThat(db.rows("SELECT v FROM t")).containsExactly(SECRET);
  }

  @Test
  void holderOfARowIsNamedWithoutItsStatement() throws SQLException {
    String session = sessionOf(lockRow());

    assertThat(awaitReason("a row lock", db.options()))
        .contains("blocked by " + session + " (user \"")
        .doesNotContain(SECRET, "UPDATE");
  }

  @Test
  void userWithNoPrivilegesLearnsOfATablesLock() throws SQLException {
    Map<String, String> login = plainLogin();
    String session = sessionOf(lockTable());

    assertThat(awaitReason(" lock", login))
        .contains(
            engine.isPostgres()
                ? List.of("a lock on public.t, blocked by " + session, "application \"PostgreSQL")
                : List.of("a table metadata lock", "GRANT SELECT ON performance_schema"));
  }

  @Test
  void userWithNoPrivilegesLearnsOfARowsLock() throws SQLException {
    Map<String, String> login = plainLogin();
    String session = sessionOf(lockRow());

    assertThat(awaitReason("a row lock", login))
        .contains(engine.isPostgres() ? "blocked by " + session : "GRANT ");
  }

  @Test
  void slowStatementIsNotCalledALock() {
    Map<String, String> options = db.options("query.timeout.ms=3000");
    String sleep = engine.isPostgres() ? "SELECT pg_sleep(2)" : "SELECT SLEEP(2)";

    assertThat(awaitReason("a slow statement", options, sleep)).doesNotContain("blocked", sleep);
  }

  @Test
  void serverThatRefusesConnectionsIsUnreachable() {
    JdbcTableStore store = db.store("connection.url=" + db.client().url(Loopback.freePort()));

    assertThat(store.explainWait(Thread.currentThread(), null).text())
        .startsWith("an unreachable server: ");
  }

  @Test
  void probeLeavesNoConnection() {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    JdbcTableStore store = db.store("connection.url=" + db.client().url(proxy.port()));

    assertThat(store.explainWait(Thread.currentThread(), null).text())
        .contains("running no statement");
    store.close();

    Await.until("the connections to close", () -> proxy.connections() == 0);
  }

  private String awaitReason(String words, Map<String, String> options) {
    return awaitReason(words, options, "UPDATE t SET v = 'b' WHERE id = 1");
  }

  /** Runs the statement on another thread, and returns the first reason that has the words. */
  private String awaitReason(String words, Map<String, String> options, String sql) {
    JdbcConnectionOptions connection = JdbcSinkOptions.of(options).connection();
    Dialect dialect = db.dialect();
    ConnectionPool pool = db.closeLater(new ConnectionPool(name, connection, dialect, 1));
    FutureTask<Boolean> statement =
        new FutureTask<>(() -> pool.call(open -> open.prepareStatement(sql).execute()));
    Thread waiter = new Thread(statement);
    waiter.start();
    StallProbe probe = new JdbcStallProbe(pool, connection, dialect);
    AtomicReference<String> reason = new AtomicReference<>();
    Await.until(
        words,
        Duration.ofSeconds(15),
        () -> {
          // InnoDB renews its list of transactions only when nobody has read it for 100 ms.
          Await.pause(Duration.ofMillis(150));
          reason.set(probe.explainWait(waiter, "public.t").text());
          return reason.get().contains(words);
        });
    // A pool that closed now would wait for its blocked statement.
    holders.forEach(holder -> Unchecked.run(holder::close));
    Unchecked.call(statement::get);
    return reason.get();
  }

  private Map<String, String> plainLogin() {
    db.execute(
        "CREATE USER " + name + (engine.isPostgres() ? " PASSWORD 'pw'" : " IDENTIFIED BY 'pw'"));
    db.execute("GRANT SELECT, UPDATE ON t TO " + name);
    return db.options(
        "connection.url=" + db.client().url(), "connection.user=" + name, "connection.password=pw");
  }

  private Connection lockTable() {
    return hold(engine.isPostgres() ? "LOCK TABLE t" : "LOCK TABLES t WRITE");
  }

  private Connection lockRow() {
    return hold("UPDATE t SET v = '" + SECRET + "' WHERE id = 1");
  }

  private Connection hold(String sql) {
    Connection holder = db.begin(sql);
    holders.add(holder);
    return holder;
  }

  private String sessionOf(Connection connection) throws SQLException {
    return Queries.queryOne(
        connection,
        engine.isPostgres()
            ? "SELECT 'process ' || pg_backend_pid()"
            : "SELECT CONCAT('connection ', CONNECTION_ID())",
        row -> row.getString(1));
  }
}
