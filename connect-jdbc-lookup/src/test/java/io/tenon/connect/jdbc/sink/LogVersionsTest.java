package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Versions that come from a change event's place in its source's log. */
class LogVersionsTest {
  private static final long FILE = 1L << Integer.SIZE;

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, name text, v bigint)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"source", "source.lsn", "source.ts_ms"})
  void transactionThatWasOpenDuringTheSnapshotLandsAfterARestart(String path) {
    String snapshot = "'snapshot':'true','ts_ms':5000," + lsn(null, 800);
    sink(path).add(1, event("r", "old", snapshot)).add(2, event("r", "old", snapshot)).flush();

    sink(path)
        .seek(2)
        .add(1, event("u", "new", "'ts_ms':4990," + lsn(null, 640)))
        .add(2, event("d", null, "'ts_ms':4990," + lsn(null, 720)))
        .flush();

    assertThat(names()).containsExactly("1|new");
  }

  @Test
  void changeThatOverlapsNoSnapshotHasItsLsnForAVersion() {
    sink("source.lsn")
        .add(1, event("r", "a", "'snapshot':'last','ts_ms':1," + lsn(null, 80)))
        .add(2, event("c", "b", "'ts_ms':2," + lsn(null, 400)))
        .add(3, event("c", "c", "'ts_ms':3," + lsn(480L, 160)))
        .flush();

    assertThat(db.rows("SELECT v FROM t ORDER BY id")).containsExactly("80", "400", "160");
  }

  /** Some releases of Debezium give an incremental snapshot's rows no position at all. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'lsn':800                   | 'lsn':null        | 'lsn':880
          'file':'b.000002','pos':800 | 'file':'','pos':0 | 'file':'b.000002','pos':880
          """)
  void incrementalSnapshotFallsBetweenTheChangesAroundIt(String before, String none, String after) {
    String read = event("r", "read", "'snapshot':'incremental','ts_ms':2," + none);
    SinkRun sink = sink("source").add(1, event("u", "stale", "'ts_ms':1," + before));

    sink.add(1, read).add(2, read).flush();
    assertThat(names()).containsExactly("1|read", "2|read");

    sink.add(1, event("u", "later", "'ts_ms':3," + after)).add(1, read).flush();
    assertThat(names()).containsExactly("1|later", "2|read");
  }

  /** The time, the server or the GTID shows that the change is new, though a clock is behind. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'ts_ms':9000,'server_id':1              | 'ts_ms':10000,'server_id':1
          'ts_ms':9000,'server_id':1              | 'ts_ms':7000,'server_id':2
          'ts_ms':9000,'server_id':1,'gtid':'a:7' | 'ts_ms':9000,'server_id':1,'gtid':'a:8'
          'ts_ms':9000,'server_id':1,'gtid':'a:7' | 'ts_ms':9000,'server_id':1,'gtid':'a:7'
          """)
  void changesAfterAFailOverLandAndThoseBeforeItCannotReturn(String before, String after) {
    String old = event("u", "old", before + "," + binlog(900, 500));
    sink("source").add(1, old).add(2, old).flush();

    SinkRun sink =
        sink("source")
            .seek(2)
            .add(1, event("u", "new", after + "," + binlog(12, 4)))
            .add(2, event("d", null, after + "," + binlog(12, 90)))
            .flush();
    assertThat(names()).containsExactly("1|new");

    sink.add(1, old).add(2, old).add(1, event("u", "older", "'ts_ms':1," + binlog(12, 99))).flush();
    assertThat(names()).containsExactly("1|new");
  }

  @Test
  void earlierFileWithNoTimeStopsTheTask() {
    SinkRun sink = sink("source").add(1, event("u", "old", binlog(900, 4))).flush();

    sink.add(1, event("u", "new", binlog(12, 4)));

    assertThatThrownBy(sink::flush).hasMessageContainingAll("t-0@1", "source.ts_ms");
  }

  @Test
  void versionsThatWereStoredWithNoCursorStayInOrder() {
    db.execute(
        "INSERT INTO t SELECT id, 'stored', "
            + (900 * FILE + 500)
            + " FROM generate_series(1, 3) id");
    long now = System.currentTimeMillis();

    sink("source")
        .add(1, event("u", "replay", "'ts_ms':" + (now - 9000) + "," + binlog(900, 400)))
        .add(2, event("u", "next", "'ts_ms':" + (now - 8000) + "," + binlog(900, 600)))
        .flush();
    assertThat(names()).containsExactly("1|stored", "2|next", "3|stored");
    assertThat(db.rows("SELECT v FROM t WHERE id = 2")).containsExactly("" + (900 * FILE + 600));
  }

  @Test
  void failOverFromBeforeTheFirstCursorIsFoundFromTheTable() {
    db.execute("INSERT INTO t VALUES (1, 'stored', " + 900 * FILE + ")");
    long later = System.currentTimeMillis() + 60_000;

    sink("source").add(1, event("u", "new", "'ts_ms':" + later + "," + binlog(12, 4))).flush();

    assertThat(names()).containsExactly("1|new");
  }

  @Test
  void twoSourcesInOnePartitionKeepTheirOwnOrders() {
    SinkRun sink = sink("source");
    for (int i = 1; i <= 3; i++) {
      sink.add(1, event("u", "a" + i, "'name':'a','ts_ms':" + i + "," + binlog(900, i)));
      sink.add(2, event("u", "b" + i, "'name':'b','ts_ms':" + i + "," + binlog(12, i))).flush();
    }

    assertThat(db.rows("SELECT v FROM t ORDER BY id"))
        .containsExactly("" + (900 * FILE + 3), "" + (12 * FILE + 3));
  }

  @Test
  void pathThatDoesNotRiseIsRefused() {
    assertThat(db.problems("topics=t", "insert.mode=upsert", "version.field=source.pos"))
        .extractingByKey("version.field")
        .asString()
        .contains("version.field=source");
  }

  @Test
  void loginThatMayNotCreateTablesGetsStatementsThatWork() {
    String[] options =
        db.newUser(
            "versioner",
            "topics=t",
            "insert.mode=upsert",
            "delivery.guarantee=at_least_once",
            "version.field=source",
            "version.column=v");
    db.execute("GRANT ALL ON t TO versioner");

    String problem = db.problems(options).get("version.field");
    db.execute(problem.substring(problem.indexOf("CREATE TABLE"), problem.length() - 1));

    assertThat(db.problems(options)).isEmpty();
    db.intolerantSink(options)
        .add(1, event("d", null, "'lsn':9"))
        .add(1, event("u", "old", "'lsn':8"))
        .flush();
    assertThat(names()).isEmpty();
  }

  @Test
  void versionsOfFormatOneOpen() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("versions-format-1.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8));
    }

    SinkRun sink =
        sink("source")
            .seek(3)
            .add(1, event("u", "before the fail-over", "'ts_ms':9000," + binlog(900, 500)))
            .add(2, event("u", "before its delete", "'ts_ms':10000," + binlog(12, 50)))
            .add(3, event("c", "new", "'ts_ms':11000," + binlog(12, 200)))
            .flush();
    assertThat(db.rows("TABLE t ORDER BY id"))
        .containsExactly("1|stored|5549097746436", "3|new|5549097746632");

    db.execute("UPDATE tenon_versions SET format_version = 2");
    sink.add(3, event("u", "newer", "'ts_ms':12000," + binlog(12, 300)));
    assertThatThrownBy(sink::flush).hasMessageContaining("upgrade the sink");
  }

  /** It takes the place of the last one, as after a restart. */
  private SinkRun sink(String path) {
    db.closePlugins();
    return db.intolerantSink("insert.mode=upsert", "version.field=" + path, "version.column=v");
  }

  private static String event(String op, String name, String source) {
    return "{'op':'%s','after':%s,'source':{%s}}"
        .formatted(op, name == null ? null : "{'name':'" + name + "'}", source);
  }

  private static String lsn(Long previousCommit, long lsn) {
    return "'lsn':%d,'sequence':'[%s,\\'%d\\']'"
        .formatted(lsn, previousCommit == null ? null : "\\'" + previousCommit + "\\'", lsn);
  }

  private static String binlog(int file, int position) {
    return "'file':'binlog.%06d','pos':%d".formatted(file, position);
  }

  private List<String> names() {
    return db.rows("SELECT id, name FROM t ORDER BY id");
  }
}
