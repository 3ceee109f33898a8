package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Certificate;
import io.tenon.connect.localstack.process.FaultProxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** When a session has TLS. The tests' MySQL offers it, and their MariaDB does not. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
class MySqlTlsTest {
  @RegisterExtension final TestDatabase db;

  private final Engine engine;
  private final boolean offered;

  MySqlTlsTest(Engine engine) {
    this.engine = engine;
    offered = engine == Engine.MYSQL;
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTableAndUserWhoNeedsTls() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY); DROP USER IF EXISTS secure; CREATE USER secure"
            + " IDENTIFIED BY 'pw' REQUIRE SSL; GRANT ALL ON tests.* TO secure");
  }

  @ParameterizedTest
  @CsvSource({
    "'',                                  name=none,                    true",
    "?sslMode=PREFERRED,                  name=none,                    true",
    "?sslmode=preferred&useCompression=0, name=none,                    true",
    "'',                                  connection.sslMode=PREFERRED, true",
    "?sslMode=DISABLED,                   name=none,                    false",
    "?useSSL=false,                       name=none,                    false",
    "'',                                  connection.sslMode=disable,   false"
  })
  void tlsIsUsedWhereItIsOfferedUnlessItIsTurnedOff(
      String parameters, String option, boolean wanted) {
    String url = url(engine.port()) + parameters;
    String key = "connection.allowPublicKeyRetrieval=true";

    assertThat(db.problems("topics=t", url, option, key)).isEmpty();
    assertThat(
            db.problems(
                    "topics=t",
                    url,
                    option,
                    key,
                    "connection.user=secure",
                    "connection.password=pw")
                .isEmpty())
        .isEqualTo(wanted && offered);
  }

  /** A server that offers TLS lets this user in with nothing else. */
  @Test
  void sinkSourceAndLookupAllUseTlsWithNoMode() {
    String[] login =
        offered
            ? new String[] {url(engine.port()), "connection.user=secure", "connection.password=pw"}
            : new String[] {url(engine.port())};
    String settings = String.join(";", login);

    db.upsertSink(login).add(1, "{}").flush();

    assertThat(db.source(settings, "mode=bulk;table.whitelist=t").column("id", 1))
        .containsExactly(1);
    assertThat(
            Lookups.open(db, false, settings, "table=t;on=ref=id;select=id")
                .apply(List.of(Data.record("t", 0, 0, null, "{'ref':1}"))))
        .singleElement()
        .asString()
        .containsPattern("id.:1");
  }

  @Test
  void requiredTlsAndANamedCertificateAreNeverPassedOver(@TempDir Path folder) {
    Path stranger = Certificate.create(folder.resolve("other.p12"), "ip:127.0.0.1").pem();

    assertThat(db.problems("topics=t", url(engine.port()), "connection.requireSSL=true").keySet())
        .isEqualTo(offered ? Set.of() : Set.of("connection.url"));
    assertThat(db.problems("topics=t", url(engine.port()) + "?serverSslCert=" + stranger))
        .containsOnlyKeys("connection.url");
  }

  /** A server that counts too many broken logins in a row blocks the worker's host. */
  @Test
  void refusedLoginsDoNotEachAskForTls() {
    String url = url(db.closeLater(new FaultProxy(engine.port())).port());
    long before = brokenLogins();

    for (int tries = 0; tries < 5; tries++) {
      assertThat(db.problems("topics=t", url, "connection.password=hunter2")).isNotEmpty();
    }

    assertThat(brokenLogins() - before).isLessThanOrEqualTo(5 + 1);
  }

  @Test
  void silentConnectionMeetsItsDeadline() {
    FaultProxy proxy = db.closeLater(new FaultProxy(engine.port()));
    SinkRun sink = db.upsertSink(url(proxy.port()), "query.timeout.ms=500").add(1, "{}").flush();

    proxy.silence();
    sink.add(2, "{}").flush();

    assertThat(db.rows("SELECT id FROM t")).containsExactly("1", "2");
  }

  private long brokenLogins() {
    return Long.parseLong(
        db.rows("SHOW GLOBAL STATUS LIKE 'Aborted_connects'").get(0).split("\\|")[1]);
  }

  private static String url(int port) {
    return "connection.url=jdbc:mysql://127.0.0.1:" + port + "/tests";
  }
}
