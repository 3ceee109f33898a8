package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.FaultProxy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults of a server and of the way to it. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#servers")
class ServerContractTest {
  private static final String[] SUMS = {
    "delivery.guarantee=exactly_once", "merge.functions=total:sum", "retry.backoff.ms=10"
  };

  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  ServerContractTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, total bigint)");
  }

  @Test
  void loginThatMayNotCreateTablesIsGivenTheStatementsForAnAdministrator() {
    db.execute("CREATE TABLE events (id int)");
    String user = "plain_" + engine.name().toLowerCase(Locale.ROOT);
    boolean postgres = db.client().url().startsWith("jdbc:postgresql");
    db.execute("CREATE USER " + user + (postgres ? " PASSWORD 'pw'" : " IDENTIFIED BY 'pw'"));
    db.execute("GRANT INSERT ON events TO " + user);
    String url = db.client().url();
    Map<String, String> options =
        db.options(
            "connection.url=" + url,
            "connection.user=" + user,
            "connection.password=pw",
            "topics=t",
            "table.name.format=events");

    String refusal = TestDatabase.problems(options).get("offsets.table");
    assertThat(refusal).contains("delivery.guarantee=at_least_once");
    String statements =
        refusal.substring(refusal.indexOf("CREATE TABLE"), refusal.lastIndexOf(';'));
    Stream.of(statements.split("; ")).forEach(db::execute);

    assertThat(TestDatabase.problems(options)).isEmpty();
    db.closeLater(new SinkRun(new JdbcTableSinkTask(), options, false))
        .add(null, "{'id':1}")
        .flush();
    assertThat(db.rows("SELECT next_offset FROM tenon_offsets")).containsExactly("1");
  }

  @Test
  void commitWhoseReplyIsLostIsNotAppliedTwice() {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    SinkRun sink =
        db.upsertSink(SUMS[0], SUMS[1], "connection.url=" + db.client().url(proxy.port()));
    proxy.loseReplyTo(engine.isPostgres() ? "COMMIT\0" : "\3COMMIT");

    sink.add(1, "{'total':5}").add(1, "{'total':2}").flush();

    assertThat(proxy.repliesLost()).isEqualTo(1);
    assertThat(db.rows("SELECT * FROM t")).containsExactly("1|7");
  }

  @Test
  void restartOfTheServerCostsNoRecordInTheSinkOrALookup() {
    SinkRun sink = db.upsertSink(SUMS).add(0, "{'total':1}").flush();
    Function<List<SinkRecord>, List<String>> lookup = Lookups.open(db, true, "table=t;on=key=id");
    lookup.apply(Lookups.records("{}"));
    engine.server().kill();

    sink.add(0, "{'total':1}").put();
    CompletableFuture<List<String>> joined =
        CompletableFuture.supplyAsync(() -> lookup.apply(Lookups.records("{}")));
    engine.server().start();

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT * FROM t")).containsExactly("0|2");
    assertThat(joined.join()).singleElement().asString().matches("\\{'total':[12]}");
  }

  @Test
  void wrongPasswordShowsAtSubmission() {
    assertThat(db.problems("topics=t", "connection.password=hunter2").toString())
        .contains("connection.")
        .doesNotContain("hunter2");
  }

  /** The server's side of that connection stays open, and has locked the stored offset. */
  @ParameterizedTest
  @ValueSource(strings = {"insert", "upsert"})
  void connectionThatGoesSilentInTheMiddleOfARequestLosesItsLocks(String mode) {
    db.execute("ALTER TABLE t ADD note text");
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    SinkRun sink =
        db.upsertSink(
                SUMS[0],
                SUMS[2],
                "insert.mode=" + mode,
                "query.timeout.ms=1000",
                "retry.timeout.ms=15000",
                "connection.url=" + db.client().url(proxy.port()))
            .add(0, "{'id':0,'note':'first'}")
            .flush();

    proxy.silenceAt("the last note");
    for (int id = 1; id < 2000; id++) {
      sink.add(id, "{'id':" + id + ",'note':'" + "x".repeat(60) + "'}");
    }
    sink.add(2000, "{'id':2000,'note':'the last note'}").flush();

    assertThat(proxy.silentConnections()).isEqualTo(1);
    assertThat(db.rows("SELECT count(*) FROM t")).containsExactly("2001");
  }

  @Test
  void silentConnectionMeetsItsDeadline() {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    SinkRun sink =
        db.upsertSink(
                SUMS[0],
                SUMS[1],
                "query.timeout.ms=300",
                "connection.url=" + db.client().url(proxy.port()))
            .add(1, "{'total':5}")
            .flush();

    proxy.silence();
    sink.add(1, "{'total':2}").flush();

    assertThat(db.rows("SELECT * FROM t")).containsExactly("1|7");
  }
}
