package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.process.Await;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What could lose a row on MySQL and MariaDB. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
class SourceMySqlTest {
  private static final String BY_ID = "mode=incrementing;incrementing.column.name=id";

  @RegisterExtension final TestDatabase db;

  SourceMySqlTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute(
        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, v text, ts datetime NOT NULL DEFAULT"
            + " '2024-03-01'); INSERT INTO t (v) VALUES ('a'), ('b'), ('c')");
  }

  @AfterEach
  void resetServer() {
    db.execute("SET GLOBAL read_only = 0, GLOBAL time_zone = '-03:30', GLOBAL server_id = 1");
  }

  @Test
  void readOnlyServerIsRefusedAndIsAnOutageForARunningTask() {
    SourceRun source = db.source(BY_ID);
    source.take(3);
    db.execute("SET GLOBAL read_only = 1");

    assertThat(db.sourceProblems(BY_ID).get("open.transactions"))
        .contains("connect to the primary");
    Await.until("a retry", () -> source.metric("retries") > 0);
    db.execute("SET GLOBAL read_only = 0; INSERT INTO t (v) VALUES ('d')");
    assertThat(source.column("v", 1)).containsExactly("d");
  }

  /** The server takes another id, as the one behind its address has after a fail-over. */
  @Test
  void otherServerIsReadOnOnlyIfItHasTheLastRow() {
    SourceRun source = db.source(BY_ID);
    source.take(3);
    source.close();
    db.execute("SET GLOBAL server_id = 2; INSERT INTO t (v) VALUES ('d')");
    assertThat(source.restart().column("v", 1)).containsExactly("d");
    source.close();
    db.execute("SET GLOBAL server_id = 3; DELETE FROM t WHERE v = 'd'");

    assertThat(source.restart().failure()).contains("has lost the last row");
  }

  @Test
  void numbersThatStartAgainWithNoTruncationStopTheTask() {
    SourceRun source = db.source(BY_ID);
    source.take(3);
    source.close();
    db.execute("DELETE FROM t; ALTER TABLE t AUTO_INCREMENT = 1; INSERT INTO t (v) VALUES ('x')");

    assertThat(source.restart().failure()).contains("on.table.replaced");
  }

  @Test
  void truncationShowsThroughAViewAndAnOddName() {
    db.execute("RENAME TABLE t TO `a-t`; CREATE VIEW v AS SELECT id, v FROM `a-t`");
    SourceRun source = db.source(BY_ID, "table.types=VIEW");
    source.take(3);
    source.close();
    db.execute("TRUNCATE `a-t`; INSERT INTO `a-t` (v) VALUES ('w'), ('x'), ('y'), ('z')");

    assertThat(source.restart().failure()).contains("tests.v has other rows behind its offset");
  }

  @Test
  void serverEastOfUtcAndUserWhoMayNotCreateTheKeysTableAreRefused() {
    db.execute(
        "SET GLOBAL time_zone = '+09:00'; CREATE USER watcher@'127.0.0.1' IDENTIFIED BY 'pw';"
            + " GRANT SELECT, PROCESS ON *.* TO watcher@'127.0.0.1'");
    String byTime = "mode=timestamp;timestamp.column.name=ts";
    String reconciled =
        BY_ID + ";reconcile.interval.ms=20;connection.user=watcher;connection.password=pw";

    assertThat(db.sourceProblems(byTime).get("db.timezone")).contains("+09:00");
    assertThat(db.sourceProblems(byTime, "db.timezone=Asia/Tokyo")).isEmpty();
    assertThat(db.sourceProblems(reconciled).get("reconcile.keys.table")).contains("CREATE TABLE");
    assertThat(db.source(reconciled).failure()).contains("CREATE TABLE");
  }
}
