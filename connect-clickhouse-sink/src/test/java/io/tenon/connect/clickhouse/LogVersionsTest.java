package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.UPSERT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.SimulatedCapture;
import io.tenon.connect.localstack.fixture.SimulatedCapture.CapturedChange;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Versions that come from a change event's place in its source's log. */
class LogVersionsTest {
  private static final String[] OPTIONS = {UPSERT, "version.field=source", "linger.ms=0"};

  @RegisterExtension final TestServer db = new TestServer();

  @BeforeEach
  void createTable() {
    db.upsertTable("id Int32, n Int32", "ORDER BY id");
  }

  /**
   * Each task starts at an earlier offset, as after a crash, while its predecessor writes on as a
   * zombie.
   */
  @ParameterizedTest
  @EnumSource
  void tableIsTheSourcesThroughSnapshotsFailOversAndZombieTasks(SimulatedCapture.LogKind log) {
    Random random = new Random(3);
    SimulatedCapture source = new SimulatedCapture(log, random);
    List<CapturedChange> changes = source.run(200);
    SinkRun stalled = null;
    int stalledAt = 0;

    for (int next = 0; next < changes.size(); ) {
      int start = random.nextInt(Math.max(0, next - 10), next + 1);
      next = Math.min(changes.size(), next + 50);
      SinkRun sink = send(db.intolerantSink(OPTIONS), changes, start, next);
      if (stalled != null) {
        send(stalled, changes, stalledAt, Math.min(next, stalledAt + 20));
      }
      stalled = sink;
      stalledAt = next;
    }

    assertThat(db.live()).isEqualTo(source.rows());
  }

  @Test
  void failOverFromBeforeTheFirstCursorIsFoundFromTheTable() {
    db.execute("INSERT INTO t VALUES (1, 1, bitShiftLeft(toUInt64(900), 32), 0)");

    db.intolerantSink(OPTIONS)
        .add(1, update(2, System.currentTimeMillis() + 60_000, 12, 4))
        .flush();

    assertThat(db.live()).containsExactly("1|2");
  }

  @Test
  void loginThatMayNotCreateTablesGetsAStatementThatWorks() {
    String problem =
        String.join("", db.problems(UPSERT, "version.field=source", "username=inserter"));
    assertThat(problem).contains("GRANT SELECT, INSERT ON", "TO `inserter`");

    db.execute(problem.substring(problem.indexOf("run: ") + 5, problem.indexOf("; GRANT")));
    db.intolerantSink(OPTIONS).add(1, update(2, 1000, 12, 4)).flush();

    assertThat(db.rows("SELECT count() FROM tenon_versions")).containsExactly("1");
  }

  @Test
  void versionsOfFormatOneOpen() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("versions-format-1.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8).split(";\n"));
    }

    SinkRun sink =
        db.intolerantSink(OPTIONS)
            .seek(3)
            .add(1, update(0, 9000, 900, 500))
            .add(3, update(3, 11000, 12, 200))
            .flush();
    assertThat(db.rows("SELECT id, n, _version FROM t FINAL ORDER BY id"))
        .containsExactly("1|1|5549097746436", "3|3|5549097746632");

    db.execute(
        "INSERT INTO tenon_versions SELECT target, id, revision + 1, '', 2 FROM tenon_versions");
    sink.add(3, update(4, 12000, 12, 300));
    assertThatThrownBy(sink::flush).hasMessageContaining("upgrade the sink");
  }

  private static SinkRun send(SinkRun sink, List<CapturedChange> changes, int start, int end) {
    sink.seek(start);
    changes.subList(start, end).forEach(change -> sink.add(change.id(), change.json()));
    return sink.flush();
  }

  private static String update(int n, long time, int file, int position) {
    return "{'op':'u','after':{'n':%d},'source':{'ts_ms':%d,'file':'binlog.%06d','pos':%d}}"
        .formatted(n, time, file, position);
  }
}
